package outage

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"time"

	"example.com/qsim/models/metrics"
	"example.com/qsim/models/spec"
	"example.com/qsim/policies"
	"example.com/qsim/study/experiment"
)

// Outage describes the system during an interval in which one run was collapsed or backlogged.
type Outage struct {
	// From and To bound the interval. To is the end of the run unless Recovered.
	From, To  time.Duration
	Recovered bool
	// Client names the affected client. It is empty if the total over all clients was affected.
	Client string
	// Total has the mean of each column of that client, or of the total, in the steady state of the outage.
	Total metrics.Row
	// Services has each service that the affected requests reach. Saturated services come first, earliest first.
	Services []ServiceState
	// Calls has each call that those services make.
	Calls []ScopeState
}

// ScopeState has the mean of each column of a scope, in the steady state of an outage.
type ScopeState struct {
	metrics.Scope
	metrics.Row
}

// NeverSaturated is the SaturatedAt of a service that did not saturate. It sorts after every other time.
const NeverSaturated time.Duration = math.MaxInt64

// ServiceState is the state of a service during an outage.
type ServiceState struct {
	ScopeState
	// SaturatedAt is the time at which the service ran out of workers or cores, or NeverSaturated.
	SaturatedAt time.Duration

	blockedRatioAtSaturation float64
}

// IsSaturated reports whether the service ran out of workers or cores.
func (s *ServiceState) IsSaturated() bool { return s.SaturatedAt != NeverSaturated }

// ListMonitoredScopes returns the indexes of the scopes of point whose collapse is an outage. The first is the total.
// If several clients are active, those of the highest criticality follow, because a small critical client can fail
// while the total looks healthy.
func ListMonitoredScopes(point *experiment.Point) []int {
	scopeIndexes := []int{point.TotalScopeIndex()}
	clients := point.ActiveClients()
	if len(clients) < 2 {
		return scopeIndexes
	}
	byRank := func(a, b *spec.Client) int { return cmp.Compare(criticalityRank(a), criticalityRank(b)) }
	highestRank := criticalityRank(slices.MinFunc(clients, byRank))
	for _, client := range clients {
		if criticalityRank(client) == highestRank {
			scopeIndexes = append(scopeIndexes, point.ClientIndex(client.Name))
		}
	}
	return scopeIndexes
}

// criticalityRank is lower for a more critical client.
func criticalityRank(client *spec.Client) int {
	if client.Criticality == nil {
		return policies.Default.Rank()
	}
	return client.Criticality.Rank()
}

// stepRange is the half-open range [start, end) of indexes in a timeline.
type stepRange struct{ start, end int }

func (r stepRange) length() int   { return r.end - r.start }
func (r stepRange) midpoint() int { return (r.start + r.end) / 2 }

// Diagnose describes the longest interval in which the goodput of a scope was at most half of both its offered load
// and the most that it could achieve. It uses the first of [ListMonitoredScopes] for which that interval is at least
// a tenth of the run, and returns nil if there is none. The steady state is the second half of the interval.
func Diagnose(run experiment.Run) *Outage {
	for _, scopeIndex := range ListMonitoredScopes(run.Point) {
		steps := findLongestCollapse(run, scopeIndex)
		if steps.length() > 0 && outageLengthDivisor*steps.length() >= len(run.Timeline) {
			return describeOutage(run, scopeIndex, steps, steps.midpoint())
		}
	}
	return nil
}

// DiagnoseRange describes the steps [startStep, endStep) of run as an outage of the scope at scopeIndex, which must
// be a client or the total. The whole range is taken as the steady state.
func DiagnoseRange(run experiment.Run, scopeIndex, startStep, endStep int) *Outage {
	return describeOutage(run, scopeIndex, stepRange{start: startStep, end: endStep}, startStep)
}

// findLongestCollapse returns the longest sequence of blocks that are not healthy, or an empty range.
func findLongestCollapse(run experiment.Run, scopeIndex int) stepRange {
	stepsPerBlock := (len(run.Timeline) + diagnosisBlockCount - 1) / diagnosisBlockCount
	// The analytic estimate is slow, and most runs never need it.
	referenceGoodput := sync.OnceValue(func() float64 {
		peakGoodput := 0.0
		for block := range slices.Chunk(run.Timeline, stepsPerBlock) {
			peakGoodput = max(peakGoodput, AverageColumn(block, scopeIndex, metrics.Goodput))
		}
		return max(peakGoodput, estimateIdealGoodput(run.Point, scopeIndex))
	})
	var longest, current stepRange
	var requestCount float64 // in current
	for block := range slices.Chunk(run.Timeline, stepsPerBlock) {
		current.end += len(block)
		requestCount += float64(AverageColumn(block, scopeIndex, metrics.Requests) * float64(len(block)))
		if isBlockHealthy(block, scopeIndex, referenceGoodput) {
			current.start = current.end
			requestCount = 0
		} else if current.length() > longest.length() && requestCount >= minOutageRequests {
			longest = current
		}
	}
	return longest
}

// estimateIdealGoodput returns the scope's part of the analytic maximum goodput, in proportion to its offered load.
func estimateIdealGoodput(point *experiment.Point, scopeIndex int) float64 {
	estimate := point.Capacity()
	offered := estimate.OfferedRates[scopeIndex]
	if totalOffered := estimate.OfferedRates[point.TotalScopeIndex()]; offered < totalOffered {
		return estimate.MaxGoodput * offered / totalOffered
	}
	return estimate.MaxGoodput
}

// describeOutage describes steps as an outage of the scope at scopeIndex, with means taken from steadyStart on.
func describeOutage(run experiment.Run, scopeIndex int, steps stepRange, steadyStart int) *Outage {
	point := run.Point
	steadySteps := run.Timeline[steadyStart:steps.end]
	averageScope := func(index int) ScopeState {
		return ScopeState{Scope: run.Scopes[index], Row: averageRow(steadySteps, index)}
	}
	outage := &Outage{
		From:      run.Timeline[steps.start].From,
		To:        run.Timeline[steps.end-1].To,
		Recovered: steps.end < len(run.Timeline),
		Total:     averageRow(steadySteps, scopeIndex),
	}
	clients := point.Clients
	if scopeIndex != point.TotalScopeIndex() {
		outage.Client = clients[scopeIndex].Name
		clients = clients[scopeIndex : scopeIndex+1]
	}

	isReachable := point.ReachableServices(clients, func(*spec.Call) bool { return true })
	firstServiceScope := point.TotalScopeIndex() + 1
	for i := range point.Services {
		if isReachable[i] {
			state := ServiceState{ScopeState: averageScope(firstServiceScope + i)}
			state.locateSaturation(run.Timeline, firstServiceScope+i, steps)
			outage.Services = append(outage.Services, state)
		}
	}
	// Of the services that saturate in the same step, one that is blocked on its calls is not the cause.
	slices.SortStableFunc(outage.Services, func(a, b ServiceState) int {
		return cmp.Or(
			cmp.Compare(a.SaturatedAt, b.SaturatedAt),
			cmp.Compare(a.blockedRatioAtSaturation, b.blockedRatioAtSaturation),
		)
	})

	firstCallScope := firstServiceScope + len(point.Services)
	for i, call := range point.Edges()[len(point.Clients):] {
		if isReachable[point.ServiceIndex(call.From.Name)] {
			outage.Calls = append(outage.Calls, averageScope(firstCallScope+i))
		}
	}
	return outage
}

// locateSaturation sets s.SaturatedAt to the start of the saturation that led to the outage in outageSteps.
// It ignores the brief saturations that a busy service has at random and recovers from.
func (s *ServiceState) locateSaturation(timeline []metrics.Interval, scopeIndex int, outageSteps stepRange) {
	const (
		busyUtilization = 0.9
		minDownRatio    = 0.1
	)
	// The saturation must last minStepCount steps, and be in progress at some step from earliest to latest.
	earliest := outageSteps.start
	latest := outageSteps.midpoint()
	minStepCount := 2
	switch {
	case s.Row[metrics.DownRatio] >= minDownRatio: // A crash ends the saturation that caused it.
		earliest = max(0, outageSteps.start-len(timeline)/10)
	case !hasUtilization(&s.Row, busyUtilization): // Only a long saturation at the start can be the trigger.
		minStepCount = max(minStepCount, len(timeline)/20)
		latest = outageSteps.start + minStepCount
	}
	s.SaturatedAt = NeverSaturated
	steps := timeline[:min(latest+1, outageSteps.end)]
	if onset := findSaturationOnset(steps, scopeIndex, earliest, minStepCount); onset >= 0 {
		s.SaturatedAt = steps[onset].From
		s.blockedRatioAtSaturation = steps[onset].Rows[scopeIndex][metrics.BlockedRatio]
	}
}

// findSaturationOnset returns the index at which the first sequence of saturated steps starts that has minStepCount
// steps, or all of steps, and extends to the index earliest or beyond. It returns -1 if there is none.
func findSaturationOnset(steps []metrics.Interval, scopeIndex, earliest, minStepCount int) int {
	const saturatedUtilization = 0.98
	onset := 0
	for i, step := range steps {
		if !hasUtilization(&step.Rows[scopeIndex], saturatedUtilization) {
			onset = i + 1
		} else if i >= earliest && i+1-onset >= min(minStepCount, len(steps)) {
			return onset
		}
	}
	return -1
}

// hasUtilization reports whether the utilization of the workers or of the cores in row is at least threshold.
func hasUtilization(row *metrics.Row, threshold float64) bool {
	return row[metrics.Utilization] >= threshold || row[metrics.CPUUtilization] >= threshold
}
