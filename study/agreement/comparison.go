package agreement

import (
	"math"

	"example.com/qsim/models/metrics"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/results"
)

// The largest magnitudes of [Comparison.RelativeError] with which a live value agrees with the simulated one.
const (
	GoodputTolerance = 0.05 // A fraction of the capacity.
	LatencyTolerance = 0.15 // A fraction of the simulated latency.
)

const (
	// kneeWidth is the fraction of the capacity, on either side of it, within which a small change in the service
	// rate causes a large change in latency.
	kneeWidth = 0.1
	// minTailSampleCount is the number of successes above a latency quantile that make its estimate meaningful.
	minTailSampleCount = 5
)

// Status is the verdict of a [Comparison]. A greater value is worse.
type Status uint8

const (
	// Agrees means that the error is within the tolerance, or that neither side has data.
	Agrees Status = iota
	// TooFewSamples means that a latency is outside its tolerance, but too few successes lie above its quantile.
	TooFewSamples
	// NearKnee means that a latency is outside its tolerance, but an open-loop load is close to the capacity.
	NearKnee
	// Differs means that the error is outside the tolerance, for neither of those reasons.
	Differs
	// HostOverloaded means that the live value is invalid, however small the error is.
	HostOverloaded
)

var statusNames = [...]string{
	Agrees:         "agrees",
	TooFewSamples:  "too few",
	NearKnee:       "near the knee",
	Differs:        "differs",
	HostOverloaded: "machine fell behind",
}

// String returns the verdict as it appears in comparison.csv.
func (s Status) String() string { return statusNames[s] }

// Comparison holds the simulated and the live value of one metric, each as the mean over the replications.
type Comparison struct {
	Point  *experiment.Point
	Window string
	experiment.Metric
	Simulated, Live float64
	// RelativeError is Live − Simulated, divided by the capacity for goodput, and by Simulated for a latency.
	RelativeError float64
	Status        Status
}

// pointComparer makes the comparisons of one point.
type pointComparer struct {
	point           *experiment.Point
	simulated, live *results.Results
	// capacity is the result of estimateCapacity.
	capacity         float64
	isHostOverloaded bool
}

// estimateCapacity returns the total request rate of the clients that saturates the bottleneck of point, before any
// event. It is 0 if only an event adds load.
func estimateCapacity(point *experiment.Point) float64 {
	estimate := point.Capacity()
	if utilization := estimate.Bottleneck().Utilization(); utilization > 0 {
		return estimate.MaxGoodput / min(1, utilization)
	}
	return estimate.MaxGoodput
}

// compareClients compares each of ComparedColumns, for each client in each window.
func (p pointComparer) compareClients() (comparisons []Comparison) {
	clientScopes := p.point.Scopes()[:len(p.point.Clients)]
	for _, window := range p.point.WindowNames() {
		for _, scope := range clientScopes {
			for _, column := range ComparedColumns {
				metric := experiment.Metric{Scope: scope.Name, Column: column}
				comparisons = append(comparisons, p.compareMetric(window, metric))
			}
		}
	}
	return comparisons
}

func (p pointComparer) compareMetric(window string, metric experiment.Metric) Comparison {
	c := Comparison{
		Point:     p.point,
		Window:    window,
		Metric:    metric,
		Simulated: p.simulated.EstimateMetric(p.point, window, metric).Mean,
		Live:      p.live.EstimateMetric(p.point, window, metric).Mean,
	}
	scale := c.Simulated
	if metric.Column == metrics.Goodput && p.capacity != 0 {
		scale = p.capacity
	}
	if c.Live != c.Simulated { // Equal values have no error, even if scale is 0.
		c.RelativeError = (c.Live - c.Simulated) / scale
	}
	c.Status = p.classifyComparison(c)
	return c
}

// classifyComparison returns the status of c, whose other fields are set.
func (p pointComparer) classifyComparison(c Comparison) Status {
	isGoodput := c.Column == metrics.Goodput
	tolerance := LatencyTolerance
	if isGoodput {
		tolerance = GoodputTolerance
	}
	switch {
	case p.isHostOverloaded:
		return HostOverloaded
	case math.Abs(c.RelativeError) <= tolerance, math.IsNaN(c.Live) && math.IsNaN(c.Simulated):
		return Agrees
	case isGoodput:
		return Differs
	case p.countTailSamples(c) < minTailSampleCount:
		return TooFewSamples
	case p.isNearKnee(c.Window):
		return NearKnee
	default:
		return Differs
	}
}

// countTailSamples returns the mean number of successes per replication above the latency quantile of c, in the
// simulated or in the live runs, whichever have fewer.
func (p pointComparer) countTailSamples(c Comparison) float64 {
	tailFraction := 0.5
	if c.Column == metrics.LatencyP99 {
		tailFraction = 0.01
	}
	successes := experiment.Metric{Scope: c.Scope, Column: metrics.Succeeded}
	simulatedCount := p.simulated.EstimateMetric(p.point, c.Window, successes).Mean
	liveCount := p.live.EstimateMetric(p.point, c.Window, successes).Mean
	return tailFraction * min(simulatedCount, liveCount)
}

// isNearKnee reports whether all clients are open-loop, and their simulated load in window is within kneeWidth of the
// capacity.
func (p pointComparer) isNearKnee(window string) bool {
	offered := experiment.Metric{Scope: metrics.Total, Column: metrics.Offered}
	offeredRate := p.simulated.EstimateMetric(p.point, window, offered).Mean
	return math.Abs(offeredRate/p.capacity-1) <= kneeWidth && !p.point.HasClosedLoopClient()
}
