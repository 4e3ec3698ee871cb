package policies_test

import (
	"math/rand/v2"
	"time"

	"example.com/qsim/policies"
)

const ms = time.Millisecond

// constantRandom returns the same number from every call to Float64.
type constantRandom float64

func (r constantRandom) Float64() float64 { return float64(r) }
func (r constantRandom) IntN(n int) int   { return int(float64(r) * float64(n)) }

const midpointRandom = constantRandom(0.5)

func newRandom() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// sendAttempt makes a first attempt that ends immediately with outcome, and reports whether the caller admitted it.
func sendAttempt(caller *policies.Caller, now time.Duration, outcome policies.Outcome) bool {
	if caller.Admit(now, policies.Default) != 0 {
		return false
	}
	caller.Acquire()
	caller.Observe(now, policies.AttemptResult{Outcome: outcome, PreviousOutcome: policies.NoOutcome, SendTime: now})
	return true
}

// testServer is a Server whose items are integers.
type testServer struct{ *policies.Server[int] }

func newTestServer(config policies.ServerConfig) testServer {
	return testServer{Server: policies.NewServer[int](config, newRandom())}
}

// newBusyServer returns a server whose only worker is busy from time 0.
func newBusyServer(queue policies.QueueConfig) testServer {
	server := newTestServer(policies.ServerConfig{Queue: queue})
	server.admitItem(0, -1)
	return server
}

// admitItem submits an attempt that has no deadline.
func (s testServer) admitItem(now time.Duration, item int) policies.Decision {
	return s.Admit(now, item, policies.Arrival{Deadline: policies.Never}).Decision
}

// serveNext frees a worker, and returns the item that starts next and those that are dropped before it.
func (s testServer) serveNext(now time.Duration) (started int, dropped []int) {
	s.Done(now, now, now, false)
	for s.CanDequeue(now) {
		if attempt, decision := s.Dequeue(now); decision == policies.Start {
			started = attempt.Item
		} else {
			dropped = append(dropped, attempt.Item)
		}
	}
	return started, dropped
}
