package guard

import (
	"context"
	"math/rand/v2"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/policies"
)

var noDeadlineArrival = Arrival{RemainingTime: policies.Never}

func newTestServer(t *testing.T, settings ServerSettings) *Server {
	t.Helper()
	server, err := NewServer(settings)
	require.NoError(t, err)
	return server
}

// runAttempt makes one attempt with no service time.
func runAttempt(ctx context.Context, server *Server, arrival Arrival) RejectReason {
	permit, reason := server.Acquire(ctx, arrival)
	if reason == NotRejected {
		permit.Release()
	}
	return reason
}

// startAttempt calls runAttempt in a new goroutine, and returns once the attempt is waiting or has ended.
func startAttempt(ctx context.Context, server *Server) <-chan RejectReason {
	result := make(chan RejectReason, 1)
	go func() { result <- runAttempt(ctx, server, noDeadlineArrival) }()
	synctest.Wait()
	return result
}

func TestServerTreatsDisconnectAsExpiry(t *testing.T) {
	for name, c := range map[string]struct {
		queue                    policies.QueueConfig
		isRemovedAtOnce          bool
		isEvictedByLaterAttempts bool
		expected                 RejectReason
	}{
		"no policy":    {expected: NotRejected},
		"drop_expired": {queue: policies.QueueConfig{DropExpired: true}, expected: Expired},
		"evict_expired": {
			queue:                    policies.QueueConfig{Limit: new(1), WhenFull: policies.EvictExpired},
			isEvictedByLaterAttempts: true,
			expected:                 Expired,
		},
		"block, blocked": {
			queue:           policies.QueueConfig{Limit: new(0), WhenFull: policies.Block},
			isRemovedAtOnce: true,
			expected:        Expired,
		},
		"block, queued": {queue: policies.QueueConfig{Limit: new(1), WhenFull: policies.Block}, expected: NotRejected},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				server := newTestServer(t, ServerSettings{Queue: c.queue})
				first, _ := server.Acquire(t.Context(), noDeadlineArrival)
				ctx, disconnect := context.WithCancel(t.Context())
				second := startAttempt(ctx, server)
				disconnect()
				synctest.Wait()
				assert.Equal(t, c.isRemovedAtOnce, len(second) == 1)
				third := startAttempt(t.Context(), server)
				assert.Equal(t, c.isRemovedAtOnce || c.isEvictedByLaterAttempts, len(second) == 1)
				first.Release()
				assert.Equal(t, c.expected, <-second)
				assert.Equal(t, NotRejected, <-third)
			})
		})
	}
}

func TestServerExpiresDisconnectedAttemptThatMovedFromBlockedToQueued(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		settings := ServerSettings{Queue: policies.QueueConfig{Limit: new(0), WhenFull: policies.Block, DropExpired: true}}
		server := newTestServer(t, settings)
		first, _ := server.Acquire(t.Context(), noDeadlineArrival)
		ctx, disconnect := context.WithCancel(t.Context())
		second := startAttempt(ctx, server)
		settings.Queue.Limit = new(5)
		require.NoError(t, server.Configure(settings))
		disconnect()
		synctest.Wait()
		first.Release()
		assert.Equal(t, Expired, <-second)
	})
}

func TestCloseRejectsQueuedAndLaterAttempts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue := policies.QueueConfig{CoDel: &policies.CoDelConfig{Kind: policies.Facebook}}
		server := newTestServer(t, ServerSettings{Queue: queue})
		first, _ := server.Acquire(t.Context(), noDeadlineArrival)
		second := startAttempt(t.Context(), server)
		server.Close()
		assert.Equal(t, Overloaded, <-second)
		assert.Equal(t, Overloaded, <-startAttempt(t.Context(), server))
		assert.Equal(t, 1, server.Snapshot().Busy)
		first.Release()
		assert.Equal(t, ServerSnapshot{Arrived: 3, Started: 1, Rejected: 2}, server.Snapshot())
	})
}

// Six attempts wait for one worker whose service time is 250ms.
func TestSnapshotReportsQueueDelayInSeconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newTestServer(t, ServerSettings{})
		permit, _ := server.Acquire(t.Context(), noDeadlineArrival)
		time.Sleep(250 * time.Millisecond)
		permit.Release()
		permit, _ = server.Acquire(t.Context(), noDeadlineArrival)
		for range 6 {
			startAttempt(t.Context(), server)
		}
		expected := ServerSnapshot{Arrived: 8, Started: 2, Busy: 1, Waiting: 6, QueueDelaySeconds: 1.5}
		assert.Equal(t, expected, server.Snapshot())
		permit.Release()
	})
}

func TestServerEvictsQuotaOfLeastRecentCaller(t *testing.T) {
	server := newTestServer(t, ServerSettings{Quota: &policies.QuotaConfig{Burst: new(1)}})
	sendAs := func(caller string) RejectReason {
		return runAttempt(t.Context(), server, Arrival{RemainingTime: policies.Never, Caller: caller})
	}
	require.Equal(t, NotRejected, sendAs("frequent"))
	require.Equal(t, NotRejected, sendAs("rare"))
	for i := range maxCallerCount + 1000 {
		sendAs(strconv.Itoa(i))
		if i%1000 == 0 {
			require.Equal(t, OverQuota, sendAs("frequent"))
		}
	}
	assert.Equal(t, maxCallerCount, server.recentCallers.Len())
	if rare := hashCaller("rare"); !server.recentCallers.Contains(rare) { // A hash collision can keep it recent.
		assert.False(t, server.policy.IsOverQuota(server.now(), rare), "the bucket of an evicted caller must be deleted")
	}
}

func TestAcquireAllocatesNothingForKnownCallers(t *testing.T) {
	server := newTestServer(t, ServerSettings{Quota: &policies.QuotaConfig{Rate: 1e9}})
	ctx := t.Context()
	allocationCount := testing.AllocsPerRun(100, func() {
		runAttempt(ctx, server, Arrival{RemainingTime: policies.Never, Caller: "first"})
		runAttempt(ctx, server, Arrival{RemainingTime: policies.Never, Caller: "second"})
	})
	assert.Zero(t, allocationCount)
	assert.Zero(t, server.Snapshot().OverQuota)
}

func newRandomSettings(random *rand.Rand, workerCount int) ServerSettings {
	queue := policies.QueueConfig{
		Order:       policies.Order(random.IntN(4)),
		Limit:       new(random.IntN(8)),
		WhenFull:    policies.WhenFull(random.IntN(4)),
		DropExpired: random.IntN(2) == 0,
	}
	if kind := random.IntN(5); kind < 3 {
		queue.CoDel = &policies.CoDelConfig{Kind: policies.CoDelKind(kind)}
	}
	return ServerSettings{Workers: workerCount, Queue: queue}
}

// With random settings, disconnects, a Configure and a Close, each attempt must end exactly once,
// and no worker may be leaked or assigned twice.
func TestServerAccountsForEveryAttempt(t *testing.T) {
	const workerCount, attemptCount = 3, 100
	for seed := range uint64(100) {
		synctest.Test(t, func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			sampleDuration := func(maxTicks int) time.Duration {
				return time.Duration(random.IntN(maxTicks)) * 10 * time.Millisecond
			}
			server := newTestServer(t, newRandomSettings(random, workerCount))
			var attempts sync.WaitGroup
			var runningCount atomic.Int32
			for i := range attemptCount {
				ctx, disconnect := context.WithCancel(t.Context())
				disconnectTimer := time.AfterFunc(sampleDuration(20), disconnect)
				defer disconnectTimer.Stop()
				arrival := Arrival{RemainingTime: sampleDuration(30), Criticality: policies.Criticality(random.IntN(3))}
				serviceTime := sampleDuration(10)
				attempts.Go(func() {
					permit, reason := server.Acquire(ctx, arrival)
					if reason != NotRejected {
						return
					}
					assert.LessOrEqual(t, runningCount.Add(1), int32(workerCount), "seed %d", seed)
					time.Sleep(serviceTime)
					runningCount.Add(-1)
					permit.Release()
				})
				time.Sleep(sampleDuration(2))
				if i == 50 {
					require.NoError(t, server.Configure(newRandomSettings(random, workerCount)), "seed %d", seed)
				} else if i == 90 && seed%2 == 0 {
					server.Close()
				}
			}
			attempts.Wait()
			snapshot := server.Snapshot()
			assert.EqualValues(t, attemptCount, snapshot.Arrived, "seed %d", seed)
			assert.EqualValues(t, attemptCount, snapshot.Started+snapshot.Rejected+snapshot.Expired, "seed %d", seed)
			assert.Zero(t, snapshot.Busy+snapshot.Waiting, "seed %d", seed)
		})
	}
}
