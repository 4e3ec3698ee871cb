// Package runner simulates batches of runs in parallel, within limits on concurrency and memory.
//
// A [Pool] holds the limits. Sweeps, cliffs, searches and fits all submit their runs to one as a [Batch] of [Job]s,
// and receive the results in the order of the jobs, so no output depends on the number of processors.
package runner

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"example.com/qsim/models"
	"example.com/qsim/models/metrics"
	"example.com/qsim/models/spec"
	"example.com/qsim/study/experiment"
)

// maxBufferedRunsPerWorker bounds the finished runs that wait for an earlier run of their batch.
const maxBufferedRunsPerWorker = 16

// Pool runs batches. It is safe for concurrent use, and concurrent batches share its limits.
// It has no goroutines between batches, and needs no closing.
type Pool struct {
	workerCount int
	maxMemory   int64 // bytes
	workerSlots *semaphore.Weighted
	memory      *models.MemoryBudget
}

// NewPool returns a Pool with the limits options.Jobs and options.MaxMemory. It ignores the other options.
func NewPool(options Options) *Pool {
	options = options.WithDefaults()
	return &Pool{
		workerCount: options.Jobs,
		maxMemory:   options.MaxMemory,
		workerSlots: semaphore.NewWeighted(int64(options.Jobs)),
		memory:      models.NewMemoryBudget(options.MaxMemory, options.Jobs),
	}
}

// Batch is a list of independent jobs, and the receivers of their results. Only Jobs is required.
type Batch struct {
	Jobs []Job
	// Progress receives each increment of progress as a fraction of the batch. It is called concurrently.
	Progress func(increment float64)
	// Store supplies the runs of a prefix of Jobs, which are then not simulated.
	Store Store
	// Observers receive each run, whether loaded or simulated.
	Observers []Observer
}

// Run simulates the jobs of batch in parallel, and passes each run to the observers in the order of the jobs.
// It keeps only a bounded number of runs in memory.
//
// Run stops at the first error. Of several jobs that fail, it returns the error of the earliest. That error is
// [diag.Diagnostics] if the run reached a limit.
func (p *Pool) Run(ctx context.Context, batch Batch) error {
	workerCount := min(p.workerCount, len(batch.Jobs))
	e := &execution{
		Batch:      batch,
		pool:       p,
		toSimulate: make(chan *pendingRun, workerCount),
		toObserve:  make(chan *pendingRun, p.computeBufferSize(batch.Jobs, workerCount)),
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return e.enqueueRuns(ctx) })
	group.Go(e.observeRuns)
	for range workerCount {
		group.Go(func() error {
			for pending := range e.toSimulate {
				pending.done <- e.simulateRun(ctx, pending) // observeRuns returns the errors, in order.
			}
			return nil
		})
	}
	return group.Wait()
}

// Collect runs jobs as one batch, and returns their runs in the same order.
func (p *Pool) Collect(ctx context.Context, jobs []Job) ([]experiment.Run, error) {
	runs := make([]experiment.Run, 0, len(jobs))
	appendRun := func(run experiment.Run) error {
		runs = append(runs, run)
		return nil
	}
	if err := p.Run(ctx, Batch{Jobs: jobs, Observers: []Observer{appendRun}}); err != nil {
		return nil, err
	}
	return runs, nil
}

// computeBufferSize returns how many runs may be queued behind the earliest unobserved one. Their timelines get up to
// an eighth of the memory limit, or up to half if that is needed to keep workerCount workers busy.
func (p *Pool) computeBufferSize(jobs []Job, workerCount int) int {
	maxTimelineBytes := int64(1)
	for _, job := range jobs {
		maxTimelineBytes = max(maxTimelineBytes, metrics.TimelineBytes(job.Point.StepCount(), len(job.Point.Scopes())))
	}
	timelineCapacity := p.maxMemory / maxTimelineBytes
	minSize := min(timelineCapacity/2, int64(workerCount))
	preferredSize := min(timelineCapacity/8, int64(maxBufferedRunsPerWorker*workerCount))
	return int(max(minSize, preferredSize))
}

// execution is the state of one call of Pool.Run.
type execution struct {
	Batch
	pool       *Pool
	toSimulate chan *pendingRun // the jobs that the store does not have
	toObserve  chan *pendingRun // all jobs, in order
}

// pendingRun is a job whose result is valid once done has received nil.
type pendingRun struct {
	*Job
	buildSpec func() (*spec.Spec, error)
	result    *metrics.Result
	done      chan error
}

func (p *pendingRun) toRun() experiment.Run {
	return experiment.Run{Point: p.Point, Replication: p.Replication, Result: p.result}
}

// enqueueRuns sends every job to e.toObserve, and each that it cannot load from the store to e.toSimulate.
func (e *execution) enqueueRuns(ctx context.Context) error {
	defer close(e.toObserve)
	defer close(e.toSimulate)
	isLoading := e.Store != nil
	var buildSpec func() (*spec.Spec, error)
	for i := range e.Jobs {
		job := &e.Jobs[i]
		// A Spec with ramps is expensive to build, so consecutive jobs of one point share it.
		if i == 0 || job.Point != e.Jobs[i-1].Point {
			buildSpec = sync.OnceValues(job.Point.BuildSpec)
		}
		pending := &pendingRun{Job: job, buildSpec: buildSpec, done: make(chan error, 1)}
		if isLoading {
			pending.result = newEmptyResult(job.Point)
			found, err := e.Store.LoadRun(pending.toRun())
			if err != nil {
				return err
			}
			isLoading = found
		}
		select {
		case e.toObserve <- pending:
		case <-ctx.Done():
			return ctx.Err()
		}
		if isLoading {
			e.reportProgress(1)
			pending.done <- nil
		} else {
			e.toSimulate <- pending
		}
	}
	return nil
}

// simulateRun waits for one of the pool's worker slots, and then sets pending.result.
func (e *execution) simulateRun(ctx context.Context, pending *pendingRun) (err error) {
	if err := e.pool.workerSlots.Acquire(ctx, 1); err != nil {
		return err
	}
	defer e.pool.workerSlots.Release(1)

	runSpec := pending.Spec
	if runSpec == nil {
		runSpec, err = pending.buildSpec()
		if err != nil {
			return err
		}
	}
	var reportedTime time.Duration
	reportTime := func(now time.Duration) {
		e.reportProgress(float64(now-reportedTime) / float64(runSpec.Duration))
		reportedTime = now
	}
	options := models.Options{OnProgress: reportTime, MemoryBudget: e.pool.memory, ShouldStop: pending.ShouldStop}
	pending.result, err = pending.simulate(ctx, runSpec, options)
	if err != nil {
		return err
	}
	reportTime(runSpec.Duration)
	return nil
}

// reportProgress reports that runFraction of one run has been completed.
func (e *execution) reportProgress(runFraction float64) {
	if e.Progress != nil {
		e.Progress(runFraction / float64(len(e.Jobs)))
	}
}

// observeRuns waits for each run in order, and passes it to the observers.
func (e *execution) observeRuns() error {
	for pending := range e.toObserve {
		if err := <-pending.done; err != nil {
			return err
		}
		for _, observe := range e.Observers {
			if err := observe(pending.toRun()); err != nil {
				return err
			}
		}
	}
	return nil
}
