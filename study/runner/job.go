package runner

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"example.com/qsim/diag"
	"example.com/qsim/models"
	"example.com/qsim/models/metrics"
	"example.com/qsim/models/spec"
	"example.com/qsim/sim"
	"example.com/qsim/study/experiment"
)

// Job requests one run.
type Job struct {
	Point *experiment.Point
	// Replication selects the random streams, together with the point's Seed.
	Replication int
	// Spec, if not nil, is simulated instead of the point's own. It is for input that no setting can express,
	// such as an arrival trace in memory. The point still supplies the seed and the locations of errors.
	Spec *spec.Spec
	// ShouldStop, if not nil, can end the run early; see the field of the same name in [models.Options].
	// A run restarts if other runs hold the memory that it needs, so the timeline can shrink between calls.
	ShouldStop func(timeline []metrics.Interval, waitingCounts []int) bool
}

// NewJobs returns a job for each replication of each of points, ordered by point and then by replication.
func NewJobs(points ...*experiment.Point) []Job {
	var jobs []Job
	for _, point := range points {
		for i := range point.Replications {
			jobs = append(jobs, Job{Point: point, Replication: i + 1})
		}
	}
	return jobs
}

// simulate runs runSpec with the seed of j. If the run reaches a limit, the error is diag.Diagnostics located in the
// experiment file. A panic becomes an error that identifies the run, so that it can be reproduced.
func (j *Job) simulate(ctx context.Context, runSpec *spec.Spec, options models.Options) (_ *metrics.Result, err error) {
	point := j.Point
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("qsim or a custom policy panicked in %s, seed %d, replication %d: %v\n%s",
				point, point.Seed, j.Replication, cause, debug.Stack())
		}
	}()
	result, err := models.Run(ctx, runSpec, sim.Seed{Experiment: point.Seed, Replication: j.Replication}, options)
	if limit, ok := errors.AsType[*models.LimitError](err); ok {
		return nil, diag.Diagnostics{point.NewDiagnostic(limit.Path, limit.Message+" (in "+point.String()+")", limit.Hint)}
	}
	return result, err
}

// newEmptyResult allocates a Result with the scopes, windows and steps that a run of point has, and zeros in its rows.
func newEmptyResult(point *experiment.Point) *metrics.Result {
	result := &metrics.Result{Scopes: point.Scopes(), Timeline: make([]metrics.Interval, point.StepCount())}
	scopeCount := len(result.Scopes)
	for _, window := range point.Windows() {
		result.Windows = append(result.Windows, metrics.Interval{Window: window, Rows: make([]metrics.Row, scopeCount)})
	}
	stepDuration := point.StepDuration()
	rows := make([]metrics.Row, scopeCount*len(result.Timeline))
	for i := range result.Timeline {
		step := &result.Timeline[i]
		step.From = time.Duration(i) * stepDuration
		step.To = min(step.From+stepDuration, point.Duration)
		step.Rows = rows[:scopeCount:scopeCount]
		rows = rows[scopeCount:]
	}
	return result
}
