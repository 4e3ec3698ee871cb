package runner_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/diag"
	"example.com/qsim/models/metrics"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/internal/studytest"
	"example.com/qsim/study/runner"
)

// planJobs returns the jobs of studytest.DeterministicTOML, which sends 10 requests per second for 120 s.
func planJobs(t *testing.T, overrides ...string) []runner.Job {
	t.Helper()
	return runner.NewJobs(studytest.MustPlan(t, studytest.DeterministicTOML, overrides...).Points...)
}

func countRequests(run experiment.Run) float64 { return run.Windows[0].Rows[0][metrics.Requests] }

func TestCollectReturnsRunsInJobOrder(t *testing.T) {
	jobs := planJobs(t, "sweep.load=[200, 1, 3]", "replications=2") // The first jobs finish last.
	runs, err := runner.NewPool(runner.Options{Jobs: 4}).Collect(t.Context(), jobs)
	require.NoError(t, err)
	require.Len(t, runs, 6)
	for i, load := range []float64{200, 200, 1, 1, 3, 3} {
		assert.Same(t, jobs[i].Point, runs[i].Point)
		assert.Equal(t, i%2+1, runs[i].Replication)
		assert.InDelta(t, 1200*load, countRequests(runs[i]), 1)
	}
}

func TestCollectAcceptsEmptyBatch(t *testing.T) {
	runs, err := runner.NewPool(runner.Options{}).Collect(t.Context(), nil)
	require.NoError(t, err)
	assert.Empty(t, runs)
}

func TestJobShouldStopEndsOnlyItsOwnRun(t *testing.T) {
	jobs := planJobs(t, "replications=2", "resolution=1s")
	jobs[0].ShouldStop = func(timeline []metrics.Interval, _ []int) bool { return len(timeline) == 7 }
	runs, err := runner.NewPool(runner.Options{}).Collect(t.Context(), jobs)
	require.NoError(t, err)
	assert.Len(t, runs[0].Timeline, 7)
	assert.Len(t, runs[1].Timeline, 120)
}

func TestJobSpecReplacesSpecOfPoint(t *testing.T) {
	jobs := planJobs(t, "replications=2")
	doubledSpec, err := planJobs(t, "load=2")[0].Point.BuildSpec()
	require.NoError(t, err)
	jobs[0].Spec = doubledSpec
	runs, err := runner.NewPool(runner.Options{}).Collect(t.Context(), jobs)
	require.NoError(t, err)
	assert.InDelta(t, 2400, countRequests(runs[0]), 1)
	assert.InDelta(t, 1200, countRequests(runs[1]), 1)
}

func TestPoolLimitsConcurrencyAcrossBatches(t *testing.T) {
	const maxConcurrentRuns, batchCount = 2, 3
	pool := runner.NewPool(runner.Options{Jobs: maxConcurrentRuns})
	var activeCount atomic.Int64
	var group sync.WaitGroup
	for range batchCount {
		jobs := planJobs(t, "replications=4")
		for i := range jobs {
			jobs[i].ShouldStop = func([]metrics.Interval, []int) bool {
				assert.LessOrEqual(t, activeCount.Add(1), int64(maxConcurrentRuns))
				time.Sleep(5 * time.Millisecond) // Lets runs overlap, even on one processor.
				activeCount.Add(-1)
				return true
			}
		}
		group.Go(func() { assert.NoError(t, pool.Run(t.Context(), runner.Batch{Jobs: jobs})) })
	}
	group.Wait()
}

// Each run ends with 100,000 queued attempts, which take about 9 MB.
func TestPoolMemoryLimitIsIndependentOfConcurrency(t *testing.T) {
	plan := studytest.MustPlan(t, studytest.MinimalTOML,
		"client.web.rate=10100", "client.web.timeout=1h", "replications=4", "resolution=10s")
	collectRuns := func(options runner.Options) ([]experiment.Run, error) {
		return runner.NewPool(options).Collect(t.Context(), runner.NewJobs(plan.Points...))
	}
	expected, err := collectRuns(runner.Options{})
	require.NoError(t, err)
	actual, err := collectRuns(runner.Options{Jobs: 4, MaxMemory: 12e6})
	require.NoError(t, err)
	for i := range expected {
		// Rows are compared as text, so that NaN equals NaN.
		assert.Equal(t, fmt.Sprint(expected[i].Windows[0].Rows), fmt.Sprint(actual[i].Windows[0].Rows))
	}

	_, serialErr := collectRuns(runner.Options{Jobs: 1, MaxMemory: 6e6})
	_, parallelErr := collectRuns(runner.Options{Jobs: 4, MaxMemory: 6e6})
	require.ErrorContains(t, serialErr, "memory limit of 6.0 MB")
	assert.Equal(t, serialErr, parallelErr)
}

// With an unbounded queue, both points reach the memory limit. The second does so much sooner.
func TestRunReturnsErrorOfEarliestJob(t *testing.T) {
	jobs := planJobs(t, "service.api.queue=false", "duration=10h", "sweep.load=[3, 10000]")
	err := runner.NewPool(runner.Options{Jobs: 2, MaxMemory: 4e6}).Run(t.Context(), runner.Batch{Jobs: jobs})
	require.ErrorAs(t, err, &diag.Diagnostics{})
	assert.ErrorContains(t, err, "(in baseline, load = 3)")
}

func TestRunStopsAtObserverError(t *testing.T) {
	errDiskFull := errors.New("disk full")
	observedCount := 0
	failSecondRun := func(experiment.Run) error {
		observedCount++
		if observedCount == 2 {
			return errDiskFull
		}
		return nil
	}
	batch := runner.Batch{Jobs: planJobs(t, "replications=1000"), Observers: []runner.Observer{failSecondRun}}
	require.ErrorIs(t, runner.NewPool(runner.Options{}).Run(t.Context(), batch), errDiskFull)
	assert.Equal(t, 2, observedCount)
}

func TestRunReturnsContextError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	err := runner.NewPool(runner.Options{}).Run(ctx, runner.Batch{Jobs: planJobs(t, "replications=100")})
	assert.ErrorIs(t, err, context.Canceled)
}

// gappedStore has every replication except missingReplication. Its runs have storedRequestCount requests.
type gappedStore struct {
	runner.Store       // A batch calls only LoadRun.
	missingReplication int
}

const storedRequestCount = 7

func (s gappedStore) LoadRun(run experiment.Run) (bool, error) {
	run.Windows[0].Rows[0][metrics.Requests] = storedRequestCount
	return run.Replication != s.missingReplication, nil
}

func TestRunLoadsPrefixFromStoreAndReportsAllProgress(t *testing.T) {
	var requestCounts []float64
	recordRequests := func(run experiment.Run) error {
		requestCounts = append(requestCounts, countRequests(run))
		return nil
	}
	var mutex sync.Mutex
	progress := 0.0
	err := runner.NewPool(runner.Options{}).Run(t.Context(), runner.Batch{
		Jobs:      planJobs(t, "replications=4"),
		Store:     gappedStore{missingReplication: 3},
		Observers: []runner.Observer{recordRequests},
		Progress: func(increment float64) {
			mutex.Lock()
			defer mutex.Unlock()
			progress += increment
		},
	})
	require.NoError(t, err)
	assert.InDeltaSlice(t, []float64{storedRequestCount, storedRequestCount, 1200, 1200}, requestCounts, 1)
	assert.InDelta(t, 1, progress, 1e-9)
}
