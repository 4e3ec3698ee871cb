package models

import (
	"time"

	"example.com/qsim/internal/deque"
	"example.com/qsim/internal/slab"
	"example.com/qsim/models/metrics"
	"example.com/qsim/models/spec"
	"example.com/qsim/models/workload"
	"example.com/qsim/policies"
	"example.com/qsim/sim"
)

// caller is a client or a call: the settings and the measurements that its instances share.
type caller struct {
	index        uint32 // in simulator.callers
	path         string
	settings     *spec.Caller
	target       *endpoint
	policyStream *sim.Stream

	call         *call // nil for a client
	isClosedLoop bool

	// instances has one element per instance of a client, or per task of the service that makes a call.
	instances []*callerInstance
	stats     metrics.CallerStats
}

// callerInstance is one process of a caller, with its own policy state.
type callerInstance struct {
	*caller
	index  uint32 // in simulator.callerInstances
	policy policies.Caller

	// Attempts wait in FIFO order for the throttle, and then for a slot in the connection pool.
	// An attempt that times out stays in its queue, abandoned, until it reaches the front.
	throttleQueue, poolQueue deque.Deque[slab.ID]
	throttleTimer, poolTimer sim.TimerID
}

// addCaller adds an edge of system, whose services must already be added. A call gets its instances in addTask.
func (s *simulator) addCaller(system *spec.System, edge spec.Edge) *caller {
	targetIndex := system.ServiceIndex(edge.Target)
	endpointIndex := system.Services[targetIndex].EndpointIndex(edge.Route)
	c := &caller{
		index:        uint32(len(s.callers)),
		path:         edge.Path,
		settings:     edge.Caller,
		target:       s.services[targetIndex].endpoints[endpointIndex],
		policyStream: workload.NewCallerStream(s.seed, edge),
	}
	s.callers = append(s.callers, c)
	if edge.Client == nil {
		s.services[system.ServiceIndex(edge.From.Name)].addCall(edge, c)
		return c
	}
	c.isClosedLoop = edge.Client.IsClosedLoop()
	for range edge.Client.InstanceCount() {
		s.addCallerInstance(c)
	}
	return c
}

func (s *simulator) addCallerInstance(c *caller) {
	instance := &callerInstance{caller: c, index: uint32(len(s.callerInstances))}
	instance.resetPolicies()
	c.instances = append(c.instances, instance)
	s.callerInstances = append(s.callerInstances, instance)
}

func (c *callerInstance) resetPolicies() { c.policy.Init(c.settings.CallerConfig, c.policyStream) }

// configureCaller applies new settings, and wakes the waiting attempts, which those settings may admit.
func (s *simulator) configureCaller(c *caller, settings *spec.Caller) {
	if c.settings == settings {
		return
	}
	c.settings = settings
	for _, instance := range c.instances {
		instance.policy.Configure(settings.CallerConfig)
		if instance.throttleQueue.Len() > 0 {
			s.scheduleThrottleReady(instance, s.now)
		}
		s.notifyPoolWaiters(instance)
	}
}

// observeAttempt reports the end of an attempt to the caller's policies, which frees its slot in the pool.
func (s *simulator) observeAttempt(from *callerInstance, a *attempt, result response) {
	from.policy.Observe(s.now, policies.AttemptResult{
		Outcome:         result.outcome,
		PreviousOutcome: a.previousOutcome,
		Criticality:     a.criticality,
		Unsent:          a.state == statePoolWait,
		SendTime:        a.sendTime,
		QueueDelay:      result.queueDelay,
	})
	s.notifyPoolWaiters(from)
}

// finishThrottledRequest ends a request whose next attempt the breaker or the throttle did not allow.
// Its outcome is that of its previous attempt, or Throttled if it had none.
func (s *simulator) finishThrottledRequest(from *callerInstance, id slab.ID, a *attempt) {
	outcome := a.previousOutcome
	if outcome == policies.NoOutcome {
		outcome = policies.Throttled
	}
	s.finishRequest(from, id, a, response{outcome: outcome})
}

// enqueueThrottled makes an attempt of a closed loop wait for the throttle, at most until the request's deadline.
func (s *simulator) enqueueThrottled(from *callerInstance, id slab.ID, a *attempt) {
	a.state = stateThrottleWait
	s.scheduleTimeout(from.policy.Deadline(&a.request, policies.Never), id, a)
	from.throttleQueue.Push(id)
	if from.throttleTimer == 0 {
		s.scheduleThrottleReady(from, s.now)
	}
}

func (s *simulator) scheduleThrottleReady(from *callerInstance, at time.Duration) {
	s.events.Cancel(&from.throttleTimer)
	from.throttleTimer = s.scheduleEvent(at, eventThrottleReady, from.index)
}

// drainThrottleQueue starts or fails the throttled attempts in order, until the throttle makes one wait again.
func (s *simulator) drainThrottleQueue(from *callerInstance) {
	from.throttleTimer = 0
	for from.throttleQueue.Len() > 0 {
		id := *from.throttleQueue.Front()
		a := s.attempts.At(id)
		wait := policies.Never
		if !a.isAbandoned && s.now < from.policy.Deadline(&a.request, policies.Never) {
			wait = from.policy.Admit(s.now, a.criticality)
		}
		if wait > 0 && wait != policies.Never {
			s.scheduleThrottleReady(from, s.now+wait)
			return
		}
		from.throttleQueue.PopFront()
		s.events.Cancel(&a.timer)
		switch {
		case a.isAbandoned:
			s.freeAbandoned(id, a)
		case wait == 0:
			s.startAttempt(from, id, a, policies.Never)
		default:
			s.finishThrottledRequest(from, id, a)
		}
	}
}

// enqueueForPool makes an attempt wait for a slot in the connection pool, at most until timeoutAt.
func (s *simulator) enqueueForPool(from *callerInstance, id slab.ID, a *attempt, timeoutAt time.Duration) {
	a.state = statePoolWait
	a.sendTime = s.now
	s.scheduleTimeout(timeoutAt, id, a)
	from.poolQueue.Push(id)
}

// notifyPoolWaiters schedules drainPoolQueue for this instant if any attempt waits for the pool.
func (s *simulator) notifyPoolWaiters(from *callerInstance) {
	if from.poolQueue.Len() > 0 && from.poolTimer == 0 {
		from.poolTimer = s.scheduleEvent(s.now, eventPoolAvailable, from.index)
	}
}

// drainPoolQueue sends or expires the waiting attempts in order, until the pool has no free slot.
func (s *simulator) drainPoolQueue(from *callerInstance) {
	from.poolTimer = 0
	for from.poolQueue.Len() > 0 {
		id := *from.poolQueue.Front()
		a := s.attempts.At(id)
		switch {
		case a.isAbandoned:
			from.poolQueue.PopFront()
			s.freeAbandoned(id, a)
		case from.policy.ShouldExpireUnsent(s.now, s.timeoutAt(a)):
			from.poolQueue.PopFront()
			s.finishAttempt(from, id, a, response{outcome: policies.TimedOut})
		default:
			hasSlot := from.policy.Acquire()
			if !hasSlot {
				return
			}
			from.poolQueue.PopFront()
			s.sendAttempt(from, id, a, s.timeoutAt(a))
		}
	}
}
