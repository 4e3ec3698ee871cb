package policies

import (
	"time"

	"example.com/qsim/internal/deque"
)

// Server decides which attempts get the workers of one task, and when. T identifies an attempt to its user.
//
// Call Admit for each attempt, and Done for each one that started. After any call other than Admit, and at the time
// that NextQueueTimeout returns, call Dequeue while CanDequeue is true. A Server is not safe for concurrent use.
type Server[T comparable] struct {
	// The fields that every attempt reads come first, to reduce cache misses in a large fleet.
	workers           int
	busyWorkers       int
	bypassWorkers     int // the busy workers that serve bypass items
	paused            bool
	tracksLoad        bool // whether any policy needs updateLoadSignals
	serviceTimeNs     ewma
	deadlineFilter    deadlineFilter
	admissionPolicies []AdmissionPolicy // in the order that they apply
	codel             codel
	limiter           *limiter
	degrader          *degrader
	queue             queue[T]
	bypassQueue       deque.Deque[T]

	firstStartTime time.Duration // valid until serviceTimeNs has a sample
	maxQueueLength int
	maxQueueDelay  time.Duration
	quota          *quota
	shedder        *shedder
	admissionSlots []policySlot[AdmissionPolicy] // one for each of config.Admission
	config         ServerConfig
	random         Random
}

// NewServer resolves config and returns a Server with its policies. It panics if config is invalid.
func NewServer[T comparable](config ServerConfig, random Random) *Server[T] {
	s := &Server[T]{}
	s.Init(mustResolve(config.Resolve()), random)
	return s
}

// Init overwrites s with a new Server. config must be zero or resolved; see [ServerConfig.Resolve].
func (s *Server[T]) Init(config ServerConfig, random Random) {
	*s = Server[T]{random: random}
	s.Configure(0, config)
}

// Configure changes the settings. config must be zero or resolved, and must not be modified afterwards.
// Attempts that are already queued stay in the queue.
func (s *Server[T]) Configure(now time.Duration, config ServerConfig) {
	s.updateLoadSignals(now)
	s.config = config
	s.workers = max(1, config.Workers)
	s.deadlineFilter = newDeadlineFilter(config.Queue)
	s.configureAdmission(config)
	s.codel = reconfigureCoDel(s.codel, config.Queue.CoDel)
	s.degrader = reconfigure(s.degrader, config.Degrade)
	s.queue.configure(config.Queue, s.codel)
	s.maxQueueLength = s.queue.limit
	s.maxQueueDelay = config.Queue.MaxDelay
	s.tracksLoad = s.shedder != nil || s.degrader != nil || s.maxQueueDelay > 0
	s.updateLoadSignals(now)
	s.queue.admitBlocked(now)
}

func (s *Server[T]) configureAdmission(config ServerConfig) {
	s.quota = reconfigure(s.quota, config.Quota)
	s.shedder = reconfigure(s.shedder, config.Shed)
	s.limiter = reconfigure(s.limiter, config.Concurrency)

	s.admissionPolicies = s.admissionPolicies[:0]
	if s.quota != nil {
		s.admissionPolicies = append(s.admissionPolicies, s.quota)
	}
	if s.shedder != nil {
		s.admissionPolicies = append(s.admissionPolicies, s.shedder)
	}
	if s.limiter != nil {
		s.admissionPolicies = append(s.admissionPolicies, s.limiter)
	}
	s.admissionSlots = reconfigureAdmission(s.admissionSlots, config.Admission)
	for _, slot := range s.admissionSlots {
		s.admissionPolicies = append(s.admissionPolicies, slot.policy)
	}
}

// SetWorkers changes the number of workers, which may be zero.
func (s *Server[T]) SetWorkers(now time.Duration, workers int) {
	s.updateLoadSignals(now)
	s.workers = workers
}

// SetPaused stops attempts from starting, or lets them start again.
func (s *Server[T]) SetPaused(paused bool) { s.paused = paused }

// Admit decides what happens to a new attempt. It applies the deadline filter, then the admission policies,
// and then starts the attempt or offers it to the queue.
func (s *Server[T]) Admit(now time.Duration, item T, arrival Arrival) Admission[T] {
	s.updateLoadSignals(now)
	if s.deadlineFilter.isExpired(now, arrival.Deadline) {
		return Admission[T]{Decision: Expire}
	}
	for _, policy := range s.admissionPolicies {
		if !policy.Admit(now, arrival, s.currentLoad(now), s.random) {
			return Admission[T]{Decision: Reject}
		}
	}
	if s.HasFreeWorker() && s.queue.isEmpty() && s.bypassQueue.Len() == 0 {
		if s.codel != nil {
			s.codel.shouldDrop(now, 0, 0) // CoDel must also see the attempts that do not wait.
		}
		return Admission[T]{Decision: s.startAttempt(now)}
	}
	admission := s.queue.offer(Attempt[T]{
		Item: item, Criticality: arrival.Criticality, ArrivalTime: now, Deadline: arrival.Deadline,
	})
	if s.limiter != nil && (admission.Decision == Reject || admission.EvictedAs != None) {
		s.limiter.observe(limitSample{dropped: true})
	}
	return admission
}

// CanDequeue reports whether Dequeue has something to return.
func (s *Server[T]) CanDequeue(now time.Duration) bool {
	return s.HasFreeWorker() && (!s.queue.isEmpty() || s.bypassQueue.Len() > 0) || s.NextQueueTimeout() <= now
}

// NextQueueTimeout returns the time at which an attempt next times out of the queue, or Never.
func (s *Server[T]) NextQueueTimeout() time.Duration {
	if s.queue.timeouts == nil {
		return Never
	}
	timeoutAt, _ := s.queue.nextTimeout()
	return timeoutAt
}

// Dequeue removes the next entry from the queue. CanDequeue must be true.
// The decision is Start, StartDegraded, StartBypass, ProbePassed, Expire or Reject.
func (s *Server[T]) Dequeue(now time.Duration) (attempt Attempt[T], decision Decision) {
	s.updateLoadSignals(now)
	switch {
	case s.NextQueueTimeout() <= now:
		_, subqueueIndex := s.queue.nextTimeout()
		attempt = s.queue.pop(subqueueIndex, popOldest)
		decision = Reject
	case s.bypassQueue.Len() > 0:
		s.busyWorkers++
		s.bypassWorkers++
		return Attempt[T]{Item: s.bypassQueue.PopFront(), ArrivalTime: now, Deadline: Never}, StartBypass
	default:
		attempt, decision = s.queue.popNext(now)
	}
	s.queue.admitBlocked(now)
	switch {
	case decision == ProbePassed:
		return attempt, decision
	case decision != Start: // The queue has already dropped it.
	case s.deadlineFilter.isExpired(now, attempt.Deadline):
		decision = Expire
	case s.codel != nil && s.codel.shouldDrop(now, now-attempt.ArrivalTime, s.WaitingCount()):
		decision = Reject
	default:
		return attempt, s.startAttempt(now)
	}
	if s.limiter != nil {
		s.limiter.observe(limitSample{dropped: true})
	}
	return attempt, decision
}

func (s *Server[T]) startAttempt(now time.Duration) Decision {
	s.busyWorkers++
	if s.serviceTimeNs.sampleCount == 0 && s.busyWorkers == s.bypassWorkers+1 {
		s.firstStartTime = now
	}
	if s.degrader != nil && s.degrader.shouldDegrade() {
		return StartDegraded
	}
	return Start
}

// Done frees the worker of an attempt. dropped is true if the attempt failed because of overload:
// it finished after its deadline, or one of its own calls was shed.
func (s *Server[T]) Done(now, arrivalTime, startTime time.Duration, dropped bool) {
	s.updateLoadSignals(now)
	if s.limiter != nil {
		s.limiter.observe(limitSample{
			latencyNs: max(1, float64(now-arrivalTime)),
			inFlight:  s.ResidentCount() + s.queue.blockedCount(),
			dropped:   dropped,
		})
	}
	s.busyWorkers--
	s.serviceTimeNs.observe(float64(now - startTime))
}

// EnqueueProbe adds a health check to the queue. No limit counts it, and no policy drops it.
func (s *Server[T]) EnqueueProbe(now time.Duration, item T) {
	s.queue.probes.Push(Attempt[T]{Item: item, ArrivalTime: now, Deadline: Never})
}

// EnqueueBypass requests a worker ahead of the queue and of every policy, as the work of sending a rejection does.
func (s *Server[T]) EnqueueBypass(item T) { s.bypassQueue.Push(item) }

// BypassDone frees the worker of an item that was dequeued with StartBypass.
func (s *Server[T]) BypassDone(now time.Duration) {
	s.updateLoadSignals(now)
	s.busyWorkers--
	s.bypassWorkers--
}

// RemoveIfBlocked removes item if it is still blocked, and reports whether it did.
// An item that has since entered the queue stays there.
func (s *Server[T]) RemoveIfBlocked(now time.Duration, handle QueueHandle, item T) bool {
	s.updateLoadSignals(now)
	return s.queue.removeIfBlocked(handle, item)
}

// Remove removes item whether it is queued or blocked, and reports whether it was found.
func (s *Server[T]) Remove(now time.Duration, handle QueueHandle, item T) bool {
	s.updateLoadSignals(now)
	found := s.queue.remove(handle, item)
	s.queue.admitBlocked(now)
	return found
}

// MarkExpired moves the deadline of a waiting item to now, because its caller has disconnected.
// The item keeps its position, and the policies that read deadlines treat it as expired.
func (s *Server[T]) MarkExpired(now time.Duration, handle QueueHandle, item T) {
	if current, found := s.queue.locate(handle, item); found {
		attempt := s.queue.subqueues[current.subqueueIndex].entries.At(current.position)
		attempt.Deadline = min(attempt.Deadline, now)
	}
}

// Reset discards all state, as a crash does. It calls onDiscard for each waiting attempt, bypass item and probe, with
// the state Queued, StartBypass or ProbePassed. Done must not be called for the attempts that were in service.
func (s *Server[T]) Reset(now time.Duration, onDiscard func(item T, state Decision)) {
	for s.bypassQueue.Len() > 0 {
		onDiscard(s.bypassQueue.PopFront(), StartBypass)
	}
	for !s.queue.isEmpty() {
		if attempt, decision := s.queue.popNext(now); decision == ProbePassed {
			onDiscard(attempt.Item, ProbePassed)
		} else {
			onDiscard(attempt.Item, Queued)
		}
	}
	s.busyWorkers = 0
	s.bypassWorkers = 0
	s.serviceTimeNs = ewma{}
	config := s.config
	s.Configure(now, ServerConfig{}) // Disabling a policy discards its state.
	s.Configure(now, config)
}
