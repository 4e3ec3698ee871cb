package cliff

import (
	"context"
	"time"

	"example.com/qsim/models/spec"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/outage"
	"example.com/qsim/study/runner"
)

// loadRunner simulates one variant at any load. The collapse search and the recovery search share it.
type loadRunner struct {
	loadScale
	// triggerEvent is nil if the trigger is a load spike.
	triggerEvent *experiment.Event
	// monitoredScopes has the scope index of the total, and then those of the most critical clients.
	monitoredScopes []int
	// isRequiredService has, for each service, whether a request reaches it through calls that are not optional.
	isRequiredService []bool
	stepDuration      time.Duration

	pool     *runner.Pool
	runCount int
	// progress may be nil. unreportedProgress is the fraction that has not yet been passed to it.
	progress           func(increment float64)
	unreportedProgress float64
}

func newLoadRunner(point *experiment.Point, event string, pool *runner.Pool, progress func(float64)) *loadRunner {
	scale := newLoadScale(point)
	isRequiredCall := func(call *spec.Call) bool { return !call.Optional }
	return &loadRunner{
		loadScale:          scale,
		triggerEvent:       findEvent(point, event),
		monitoredScopes:    outage.ListMonitoredScopes(point),
		isRequiredService:  point.ReachableServices(point.Clients, isRequiredCall),
		stepDuration:       max(1, chooseHorizon(scale)/horizonStepCount),
		pool:               pool,
		progress:           progress,
		unreportedProgress: 1,
	}
}

func (r *loadRunner) toDuration(stepCount int) time.Duration {
	return time.Duration(stepCount) * r.stepDuration
}

func (r *loadRunner) horizon() time.Duration { return r.toDuration(horizonStepCount) }

// estimateRequestCount returns the number of requests of all clients in one horizon at load.
func (r *loadRunner) estimateRequestCount(load float64) float64 {
	return r.estimateOfferedRate(load) * r.horizon().Seconds()
}

// halveLoad returns half of load, rounded. It returns 0 if that is far below referenceLoad, or gives too few requests
// to classify a run.
func (r *loadRunner) halveLoad(load, referenceLoad float64) float64 {
	const minRequestCount, maxReductionFactor = 20, 256
	half := r.roundLoad(load / 2)
	if half < load && half >= referenceLoad/maxReductionFactor && r.estimateRequestCount(half) >= minRequestCount {
		return half
	}
	return 0
}

// simulateRuns simulates runs concurrently, and stores the result in each.
func (r *loadRunner) simulateRuns(ctx context.Context, runs []*trialRun) error {
	jobs := make([]runner.Job, len(runs))
	for i, run := range runs {
		jobs[i] = runner.Job{Point: run.Point, Replication: run.Replication, ShouldStop: run.observeStep}
	}
	finishedRuns, err := r.pool.Collect(ctx, jobs)
	if err != nil {
		return err
	}
	for i, finished := range finishedRuns {
		runs[i].Run = finished
	}
	r.runCount += len(runs)
	r.reportProgress()
	return nil
}

// reportProgress reports a tenth of the unreported progress, because the number of remaining batches is unknown.
func (r *loadRunner) reportProgress() {
	if r.progress == nil {
		return
	}
	increment := r.unreportedProgress / 10
	r.unreportedProgress -= increment
	r.progress(increment)
}
