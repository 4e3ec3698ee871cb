package guard

import (
	"context"
	"sync/atomic"
	"time"

	"example.com/qsim/policies"
)

// Server assigns the workers of one process to attempts. It starts no goroutine, so it need not be closed.
type Server struct {
	settings      atomic.Pointer[activeSettings]
	policy        *policies.Server[*waiter]
	recentCallers *callerLRU
	spareWaiter   *waiter // reused until an attempt has to wait, so that the others allocate nothing
	isClosed      bool
	lockedClock
	counters ServerSnapshot // follows the mutex in memory, because every request writes both

	queueTimer   *time.Timer   // enforces the queue's own timeouts; nil until the first one
	queueTimerAt time.Duration // when queueTimer fires, or Never
}

// activeSettings is what the request path reads from the settings. It is immutable, so it needs no lock.
type activeSettings struct {
	retryAfter       time.Duration
	usesCaller       bool
	hasQuota         bool
	hasAdaptiveLimit bool
}

func newActiveSettings(resolved ServerSettings) *activeSettings {
	return &activeSettings{
		retryAfter:       resolved.RetryAfter,
		usesCaller:       resolved.Traits().UsesCaller,
		hasQuota:         resolved.Quota != nil,
		hasAdaptiveLimit: resolved.Concurrency != nil && resolved.Concurrency.IsAdaptive(),
	}
}

// ServerSnapshot is the state of a server guard at one instant. The counters never decrease, and
// Arrived = Started + Rejected + OverQuota + Expired + Waiting.
type ServerSnapshot struct {
	// Arrived counts every attempt.
	Arrived uint64
	// Started counts the attempts that got a worker, and Degraded those of them that were degraded.
	Started, Degraded uint64
	// Rejected counts the attempts that were rejected for overload or after Close.
	Rejected uint64
	// OverQuota counts the attempts that were rejected by the quota.
	OverQuota uint64
	// Expired counts the attempts that were dropped because too little time remained, or their caller disconnected.
	Expired uint64
	// Busy is the number of attempts that have a worker, and Waiting the number that are queued or blocked.
	Busy, Waiting int
	// QueueDelaySeconds is the estimated time to drain the queue.
	QueueDelaySeconds float64
}

// NewServer returns a Server with the given settings, or the error of [ServerSettings.Validate].
func NewServer(settings ServerSettings) (*Server, error) {
	resolved, err := settings.resolveSettings()
	if err != nil {
		return nil, err
	}
	policy := &policies.Server[*waiter]{}
	policy.Init(resolved.ServerConfig, randomOrDefault(resolved.Random))
	s := &Server{
		policy:        policy,
		recentCallers: newCallerLRU(policy.DeleteQuota),
		epoch:         time.Now(),
		queueTimerAt:  policies.Never,
	}
	s.settings.Store(newActiveSettings(resolved))
	return s, nil
}

// Configure replaces the settings. Waiting attempts keep their positions, and policies keep their state.
// If settings is invalid, Configure changes nothing and returns the error of [ServerSettings.Validate].
func (s *Server) Configure(settings ServerSettings) error {
	resolved, err := settings.resolveSettings()
	if err != nil {
		return err
	}
	now := s.lock()
	defer s.unlock()
	s.settings.Store(newActiveSettings(resolved))
	s.policy.Configure(now, resolved.ServerConfig)
	s.dispatchQueue(now)
	return nil
}

// UsesCaller reports whether any policy reads [Arrival.Caller].
func (s *Server) UsesCaller() bool { return s.settings.Load().usesCaller }

// RetryAfter returns the current [ServerSettings.RetryAfter].
func (s *Server) RetryAfter() time.Duration { return s.settings.Load().retryAfter }

// Close rejects the waiting attempts and all later ones. Attempts that have a worker continue.
func (s *Server) Close() {
	now := s.lock()
	defer s.unlock()
	s.isClosed = true
	s.policy.Reset(now, func(w *waiter, _ policies.Decision) { s.wakeWaiter(now, w, policies.Reject) })
	if s.queueTimer != nil {
		s.queueTimer.Stop()
	}
}

// Snapshot returns the current counters and gauges.
func (s *Server) Snapshot() ServerSnapshot {
	now := s.lock()
	defer s.unlock()
	snapshot := s.counters
	snapshot.Waiting = s.policy.WaitingCount()
	snapshot.QueueDelaySeconds = s.policy.QueueDelay(now).Seconds()
	return snapshot
}

// QueueDelay returns the estimated time to drain the queue, which is the value of QueueDelayHeader.
func (s *Server) QueueDelay() time.Duration {
	now := s.lock()
	defer s.unlock()
	return s.policy.QueueDelay(now)
}

// waiter represents the goroutine of a queued or blocked attempt.
type waiter struct {
	handle       policies.QueueHandle
	decided      chan struct{}     // closed once decision and decisionTime are set
	decision     policies.Decision // None while the attempt waits
	decisionTime time.Duration
}

// awaitDecision blocks until w has a decision. If ctx is done first, a blocked attempt expires at once,
// while a queued attempt keeps its position and is marked as expired.
func (s *Server) awaitDecision(ctx context.Context, w *waiter) {
	select {
	case <-w.decided:
	case <-ctx.Done():
		s.expireWaiter(w)
		<-w.decided
	}
}

func (s *Server) expireWaiter(w *waiter) {
	now := s.lock()
	defer s.unlock()
	if w.decision != policies.None {
		return
	}
	wasBlocked := s.policy.RemoveIfBlocked(now, w.handle, w)
	if wasBlocked {
		s.wakeWaiter(now, w, policies.Expire)
	} else {
		s.policy.MarkExpired(now, w.handle, w)
	}
}

// wakeWaiter delivers decision to w. The lock must be held.
func (s *Server) wakeWaiter(now time.Duration, w *waiter, decision policies.Decision) {
	s.countDecision(decision)
	w.decision = decision
	w.decisionTime = now
	close(w.decided)
}

// countDecision updates the counters for the final decision on one attempt. The lock must be held.
func (s *Server) countDecision(decision policies.Decision) {
	switch decision {
	case policies.StartDegraded:
		s.counters.Degraded++
		fallthrough
	case policies.Start:
		s.counters.Started++
		s.counters.Busy++
	case policies.Reject:
		s.counters.Rejected++
	case policies.Expire:
		s.counters.Expired++
	default:
	}
}

// dispatchQueue wakes every attempt that can start or that the queue drops. The lock must be held.
func (s *Server) dispatchQueue(now time.Duration) {
	for s.policy.CanDequeue(now) {
		attempt, decision := s.policy.Dequeue(now)
		s.wakeWaiter(now, attempt.Item, decision)
	}
	// The timer only moves earlier: a spurious wakeup is cheaper than resetting it on every dequeue.
	if timeoutAt := s.policy.NextQueueTimeout(); timeoutAt < s.queueTimerAt {
		s.scheduleQueueTimeout(now, timeoutAt)
	}
}

func (s *Server) scheduleQueueTimeout(now, timeoutAt time.Duration) {
	s.queueTimerAt = timeoutAt
	if s.queueTimer == nil {
		s.queueTimer = time.AfterFunc(timeoutAt-now, s.onQueueTimeout)
	} else {
		s.queueTimer.Reset(timeoutAt - now)
	}
}

func (s *Server) onQueueTimeout() {
	now := s.lock()
	defer s.unlock()
	s.queueTimerAt = policies.Never
	s.dispatchQueue(now)
}
