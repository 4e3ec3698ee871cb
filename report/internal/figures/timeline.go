package figures

import (
	"math"
	"slices"
	"time"

	"example.com/qsim/models/metrics"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/outage"
)

const (
	// MinSteps is the number of time steps below which noise is not a reason to downsample a timeline.
	MinSteps = 40
	// maxPlottedReplications limits the replications of one point that are held in memory for its timeline.
	maxPlottedReplications = 200
)

// minRequestsPerStep is, for each kind of scope, the request count below which a step shows mostly sampling noise.
var minRequestsPerStep = map[metrics.ScopeKind]float64{metrics.TotalScope: 100, metrics.ClientScope: 15}

// timeline is the metrics of one point at each time step, aggregated over its replications.
// A step is one or more consecutive intervals of a run.
type timeline struct {
	maxSteps   int
	isSelected MetricFilter

	// These are set by the first run.
	intervalsPerStep int
	stepDuration     time.Duration
	stepMidpointsNs  []float64

	// These accumulate the runs, and are released after the last one.
	replicationValues map[experiment.Metric][][]float64 // by replication, then by step
	runTotals         []outage.RunTotals

	// These are set by the last run. If the replications are bimodal, collapseMask classifies them in
	// collapseWindow, the window in which most collapsed. Otherwise it is nil, and all are in healthy.
	collapseMask       outage.CollapseMask
	collapseWindow     string
	healthy, collapsed map[experiment.Metric]aggregatedSeries
}

// aggregatedSeries is the mean, minimum and maximum of one metric at each step, over the replications that have a
// value there. low and high are nil if there is only one replication.
type aggregatedSeries struct{ mean, low, high []float64 }

func (t *timeline) addRun(run experiment.Run) {
	if t.intervalsPerStep == 0 {
		t.initializeSteps(run)
	}
	t.runTotals = append(t.runTotals, outage.ComputeRunTotals(run.Result))
	if run.Replication <= maxPlottedReplications {
		t.addValues(run)
	}
	if run.Replication == run.Point.Replications {
		t.aggregateRuns(run.Point)
	}
}

// initializeSteps chooses the steps from the first run. It combines intervals if there are more than t.maxSteps,
// or if the experiment sets no resolution and the intervals have few requests.
func (t *timeline) initializeSteps(run experiment.Run) {
	t.intervalsPerStep = (len(run.Timeline) + t.maxSteps - 1) / t.maxSteps
	intervalDuration := run.Timeline[0].To - run.Timeline[0].From
	if run.Point.Resolution == 0 {
		t.intervalsPerStep = max(t.intervalsPerStep, chooseSmoothing(run, intervalDuration))
	}
	t.stepDuration = intervalDuration * time.Duration(t.intervalsPerStep)
	for step := range slices.Chunk(run.Timeline, t.intervalsPerStep) {
		t.stepMidpointsNs = append(t.stepMidpointsNs, float64(step[0].From+step[len(step)-1].To)/2)
	}
	t.replicationValues = map[experiment.Metric][][]float64{}
}

// chooseSmoothing returns the number of intervals of run that a step needs to have minRequestsPerStep in every
// scope. It returns a smaller number, possibly 0, if that would leave fewer than MinSteps steps,
// or fewer than two steps in any event.
func chooseSmoothing(run experiment.Run, intervalDuration time.Duration) int {
	intervalCount := len(run.Timeline)
	desired := 1.0
	for scopeIndex, scope := range run.Scopes {
		requestCount := 0.0
		for _, interval := range run.Timeline {
			requestCount += interval.Rows[scopeIndex][metrics.Requests]
		}
		if requestCount > 0 {
			desired = max(desired, minRequestsPerStep[scope.Kind]*float64(intervalCount)/requestCount)
		}
	}
	limit := intervalCount / MinSteps
	for _, event := range run.Point.Events {
		if duration := event.Until - event.At; duration > 0 {
			limit = min(limit, int(duration/intervalDuration/2))
		}
	}
	return min(limit, int(math.Round(desired)))
}

// addValues stores the value of each selected metric of run at each step.
func (t *timeline) addValues(run experiment.Run) {
	for scopeIndex, scope := range run.Scopes {
		for column := range metrics.ColumnCount {
			if !column.AppliesTo(scope.Role) || !t.isSelected(scope, column) {
				continue
			}
			values := make([]float64, 0, len(t.stepMidpointsNs))
			for step := range slices.Chunk(run.Timeline, t.intervalsPerStep) {
				values = append(values, downsample(step, scopeIndex, column))
			}
			metric := experiment.Metric{Scope: scope.Name, Column: column}
			t.replicationValues[metric] = append(t.replicationValues[metric], values)
		}
	}
}

// downsample returns the mean of column over intervals, each weighted by the amount that it measured.
// A count is averaged too, so it remains a count per interval.
func downsample(intervals []metrics.Interval, scopeIndex int, column metrics.Column) float64 {
	if len(intervals) == 1 {
		return intervals[0].Rows[scopeIndex][column]
	}
	var weightedSum, totalWeight float64
	for i := range intervals {
		if value := intervals[i].Rows[scopeIndex][column]; !math.IsNaN(value) {
			weight := column.AveragingWeight(&intervals[i], scopeIndex)
			weightedSum += float64(weight * value)
			totalWeight += weight
		}
	}
	return weightedSum / totalWeight
}

// aggregateRuns reduces the stored values to t.healthy and t.collapsed, and releases them.
func (t *timeline) aggregateRuns(point *experiment.Point) {
	for _, window := range point.WindowNames() {
		mask := outage.ClassifyReplications(point, t.runTotals, window)
		if mask.CollapsedCount() > t.collapseMask.CollapsedCount() {
			t.collapseMask = mask
			t.collapseWindow = window
		}
	}
	t.healthy = map[experiment.Metric]aggregatedSeries{}
	t.collapsed = map[experiment.Metric]aggregatedSeries{}
	for metric, replications := range t.replicationValues {
		if t.collapseMask != nil {
			t.collapsed[metric] = aggregateReplications(outage.FilterByCollapse(t.collapseMask, replications, true))
			replications = outage.FilterByCollapse(t.collapseMask, replications, false)
		}
		t.healthy[metric] = aggregateReplications(replications)
	}
	t.replicationValues = nil
	t.runTotals = nil
}

// aggregateReplications combines the values of replications step by step. It ignores NaN, and gives NaN at a step
// where no replication has a value.
func aggregateReplications(replications [][]float64) aggregatedSeries {
	switch len(replications) {
	case 0:
		return aggregatedSeries{}
	case 1:
		return aggregatedSeries{mean: replications[0]}
	}
	stepCount := len(replications[0])
	nans := slices.Repeat([]float64{math.NaN()}, stepCount)
	s := aggregatedSeries{mean: nans, low: slices.Clone(nans), high: slices.Clone(nans)}
	for step := range stepCount {
		valueCount := 0.0
		for _, values := range replications {
			value := values[step]
			if math.IsNaN(value) {
				continue
			}
			valueCount++
			if valueCount == 1 {
				s.mean[step] = value
				s.low[step] = value
				s.high[step] = value
			}
			s.mean[step] += (value - s.mean[step]) / valueCount
			s.low[step] = min(s.low[step], value)
			s.high[step] = max(s.high[step], value)
		}
	}
	return s
}

// findExtremes returns the lowest and the highest mean of metric over time, or 0 and 0 if it has no values.
func (t *timeline) findExtremes(metric experiment.Metric) (low, high float64) {
	values := slices.DeleteFunc(slices.Concat(t.healthy[metric].mean, t.collapsed[metric].mean), math.IsNaN)
	if len(values) == 0 {
		return 0, 0
	}
	return slices.Min(values), slices.Max(values)
}
