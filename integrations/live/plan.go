package live

import (
	"context"
	"errors"
	"fmt"
	"math"

	"golang.org/x/sync/errgroup"

	"example.com/qsim/diag"
	"example.com/qsim/models/metrics"
	"example.com/qsim/sim"
	"example.com/qsim/study/agreement"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/results"
)

const (
	// safeAttemptRate is the attempts per second that a small host serves with spare capacity. It is a guess.
	safeAttemptRate    = 1000
	maxDefaultJobCount = 32
)

// DefaultJobCount returns the number of concurrent live runs that a small host can sustain, from 1 to 32.
// It assumes that every run has the attempt rate of the busiest simulated point.
func DefaultJobCount(simulated *results.Results) int {
	maxAttemptRate := 1.0
	for _, point := range simulated.Points {
		attemptRate := 0.0
		for _, service := range point.Services {
			metric := experiment.Metric{Scope: service.Path(), Column: metrics.AttemptRate}
			attemptRate += simulated.EstimateMetric(point, experiment.AllWindow, metric).Mean
		}
		maxAttemptRate = max(maxAttemptRate, attemptRate)
	}
	return max(1, min(maxDefaultJobCount, int(safeAttemptRate/maxAttemptRate)))
}

// EstimateDurationSeconds returns the approximate wall time of [Config.RunPlan] with jobCount concurrent runs.
func EstimateDurationSeconds(plan *experiment.Plan, jobCount int) float64 {
	totalSeconds := 0.0
	for _, point := range plan.Points {
		totalSeconds += point.Duration.Seconds() * float64(point.Replications)
	}
	runCount := float64(plan.RunCount())
	batchCount := math.Ceil(runCount / float64(jobCount))
	return totalSeconds / runCount * batchCount
}

// RunPlan runs every replication of every point in real time, jobCount at once, and returns the runs in the order of
// the plan. plan must have passed [Config.ValidatePlan].
//
// A run during which the host was overloaded has a HostOverload. If the host is so overloaded that a run is aborted,
// RunPlan stops all runs and returns the error of [NewHostOverloadError].
func (c Config) RunPlan(ctx context.Context, plan *experiment.Plan, jobCount int) ([]agreement.LiveRun, error) {
	runs := make([]agreement.LiveRun, 0, plan.RunCount())
	for _, point := range plan.Points {
		for i := range point.Replications {
			runs = append(runs, agreement.LiveRun{Point: point, Replication: i + 1})
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(jobCount)
	for i := range runs {
		group.Go(func() error { return c.executeRun(ctx, &runs[i]) })
	}
	err := group.Wait()
	return runs, err
}

// executeRun sets the Result and the HostOverload of run.
func (c Config) executeRun(ctx context.Context, run *agreement.LiveRun) error {
	runSpec, err := run.Point.BuildSpec()
	if err != nil || ctx.Err() != nil {
		return errors.Join(err, ctx.Err())
	}
	seed := sim.Seed{Experiment: run.Point.Seed, Replication: run.Replication}
	result, lag, err := c.runReplication(ctx, runSpec, seed)
	if overload, ok := errors.AsType[hostOverloadError](err); ok {
		run.HostOverload = overload.Error()
		return NewHostOverloadError(*run)
	}
	run.Result = result
	run.HostOverload = lag.describe()
	return err
}

// NewHostOverloadError returns a [diag.Diagnostics] that reports run.HostOverload, with the point and the replication.
func NewHostOverloadError(run agreement.LiveRun) error {
	message := fmt.Sprintf(
		"the host is overloaded: %s (in %s, replication %d)", run.HostOverload, run.Point, run.Replication,
	)
	const hint = "divide the rates and multiply the durations by one factor, lower --jobs, or stop other programs"
	diagnostic := run.Point.NewDiagnostic("", message, hint)
	diagnostic.Line = 0 // No line of the file is at fault.
	return diag.Diagnostics{diagnostic}
}
