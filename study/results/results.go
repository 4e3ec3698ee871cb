// Package results aggregates the replications of a plan into estimates, and evaluates its checks.
package results

import (
	"fmt"
	"slices"
	"strings"

	"example.com/qsim/models/metrics"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/outage"
)

// Results holds what the runs of a plan measured. Call [Results.AddRun] for every run, and then
// [Results.EvaluateChecks]. After that it is safe for concurrent use.
type Results struct {
	*experiment.Plan
	// CheckResults has one element for each of the plan's Checks.
	CheckResults []CheckResult

	byPoint map[*experiment.Point]*pointResults
}

// pointResults is what Results keeps of the runs of one point.
type pointResults struct {
	values      *windowValues
	totals      []outage.RunTotals // by replication
	firstOutage *ReplicationOutage
}

// ReplicationOutage is the outage of one replication.
type ReplicationOutage struct {
	Replication int
	*outage.Outage
}

// New returns Results for plan that have no runs yet.
func New(plan *experiment.Plan) *Results {
	return &Results{Plan: plan, byPoint: map[*experiment.Point]*pointResults{}}
}

// AddRun records the next replication of run.Point, which is a point of the plan or is derived from one.
// It keeps the values of the windows but not the timeline, so that a long sweep takes little memory.
func (r *Results) AddRun(run experiment.Run) {
	point := r.byPoint[run.Point]
	if point == nil {
		point = &pointResults{values: newWindowValues(run)}
		r.byPoint[run.Point] = point
	}
	point.values.addRun(run)
	point.totals = append(point.totals, outage.ComputeRunTotals(run.Result))
	if point.firstOutage != nil {
		return
	}
	if diagnosis := outage.Diagnose(run); diagnosis != nil {
		point.firstOutage = &ReplicationOutage{Replication: run.Replication, Outage: diagnosis}
	}
}

// Values returns a new slice with the value of metric over window in each replication of point.
// A value is NaN if the run has no data for it, or if point lacks the window or the scope.
func (r *Results) Values(point *experiment.Point, window string, metric experiment.Metric) []float64 {
	return r.byPoint[point].values.extractMetric(window, metric)
}

// Estimate summarizes a metric, such as "client.web.goodput", over the replications of point.
// It fails if point has no such window or metric.
func (r *Results) Estimate(point *experiment.Point, window, metric string) (Estimate, error) {
	parsed, err := experiment.ParseMetric(metric, point.Scopes())
	if err != nil {
		return Estimate{}, err
	}
	if point.WindowIndex(window) < 0 {
		names := strings.Join(point.WindowNames(), ", ")
		return Estimate{}, fmt.Errorf("there is no window %q; use one of: %s", window, names)
	}
	return r.EstimateMetric(point, window, parsed), nil
}

// EstimateMetric summarizes [Results.Values].
func (r *Results) EstimateMetric(point *experiment.Point, window string, metric experiment.Metric) Estimate {
	return Summarize(r.Values(point, window, metric))
}

// EstimateTotal summarizes one column of the total over all clients.
func (r *Results) EstimateTotal(point *experiment.Point, window string, column metrics.Column) Estimate {
	return r.EstimateMetric(point, window, experiment.Metric{Scope: metrics.Total, Column: column})
}

// EstimateDifference summarizes metric at point minus metric at the baseline's point with the same swept values.
// The plan must satisfy [experiment.Plan.HasBaselineComparison]. See [SummarizeDifference] for the method.
func (r *Results) EstimateDifference(point *experiment.Point, window string, metric experiment.Metric) Estimate {
	baseline := r.Counterpart(point, experiment.Baseline)
	return SummarizeDifference(r.Values(point, window, metric), r.Values(baseline, window, metric))
}

// FirstOutage returns the outage of the first replication of point that had one, or nil.
func (r *Results) FirstOutage(point *experiment.Point) *ReplicationOutage {
	return r.byPoint[point].firstOutage
}

// CollapseMask returns [outage.ClassifyReplications] for the replications of point.
func (r *Results) CollapseMask(point *experiment.Point, window string) outage.CollapseMask {
	return outage.ClassifyReplications(point, r.byPoint[point].totals, window)
}

// HasFailedCheck reports whether any of r.CheckResults has the status [Failed].
func (r *Results) HasFailedCheck() bool {
	return slices.ContainsFunc(r.CheckResults, func(result CheckResult) bool { return result.Status == Failed })
}
