package models

import (
	"time"

	"example.com/qsim/internal/slab"
	"example.com/qsim/models/metrics"
	"example.com/qsim/policies"
)

// This file follows a request from start to finish. Its functions are in the order in which they run:
//
//	at the caller    startRequest
//	                 admitAttempt      deadline, breaker, throttle  <───────┐
//	                 startAttempt      timeout, connection pool             │
//	                 sendAttempt       hedging                              │
//	                 deliverAttempt    network                              │
//	at the service   receiveAttempt    load balancer, admission             │
//	                 dispatchQueue     queue                                │
//	                 startJob          worker, cores                        │ retry,
//	                 finishWork        cache, calls                         │ after a backoff
//	                 finishJob         error rate, accounting               │
//	                 sendResponse      network                              │
//	at the caller    timeOutAttempt    if no response arrives in time       │
//	                 finishAttempt     feedback to the policies  ───────────┘
//	                 finishRequest
//
// The optional steps are in caller.go (waiting for a throttle or a pool), hedge.go, network.go, rejection.go and
// fan_out.go. Each call of a fan-out is a request of its own.
//
// A step can complete synchronously: a rejection with no network delay reaches finishAttempt before deliverAttempt
// returns. The result isPending is false in that case, and the attempt's record may already be freed or reused.

// startRequest starts a request from a caller instance. ownerID is stored in the attempt; see [attempt.ownerID].
// criticality applies unless the caller has one of its own.
func (s *simulator) startRequest(from *callerInstance, ownerID uint32, criticality policies.Criticality) {
	from.stats.RecordRequestStart()
	if from.settings.Criticality != nil {
		criticality = *from.settings.Criticality
	}
	id, a := s.attempts.New()
	*a = attempt{previousOutcome: policies.NoOutcome} // See startJob for why the other fields are set separately.
	a.request = from.policy.StartRequest(s.now)
	a.ownerID = ownerID
	a.instanceIndex = from.index
	a.criticality = criticality
	if from.call != nil {
		s.childRequestOf(a).attemptID = id
	}
	s.admitAttempt(from, id, a)
}

// admitAttempt starts an attempt if the deadline, the breaker and the throttle allow it.
// Otherwise the request waits for the throttle, or ends.
func (s *simulator) admitAttempt(from *callerInstance, id slab.ID, a *attempt) {
	inheritedDeadline := s.inheritedDeadline(from, a)
	if s.now >= from.policy.Deadline(&a.request, inheritedDeadline) {
		s.finishRequest(from, id, a, response{outcome: policies.TimedOut})
		return
	}
	wait := time.Nanosecond // Any positive wait puts the attempt behind those that are already throttled.
	if from.throttleQueue.Len() == 0 {
		wait = from.policy.Admit(s.now, a.criticality)
	}
	switch {
	case wait == 0:
		s.startAttempt(from, id, a, inheritedDeadline)
	case wait != policies.Never && from.isClosedLoop: // Only a user blocks when it is throttled.
		s.enqueueThrottled(from, id, a)
	default:
		s.finishThrottledRequest(from, id, a)
	}
}

// startAttempt starts the attempt's timeout, which includes any wait for a slot in the connection pool.
func (s *simulator) startAttempt(from *callerInstance, id slab.ID, a *attempt, inheritedDeadline time.Duration) {
	timeoutAt := from.policy.StartAttempt(s.now, &a.request, inheritedDeadline)
	hasSlot := false
	if from.poolQueue.Len() == 0 {
		hasSlot = from.policy.Acquire()
	}
	if hasSlot {
		s.sendAttempt(from, id, a, timeoutAt)
	} else {
		s.enqueueForPool(from, id, a, timeoutAt)
	}
}

// sendAttempt sends an attempt that has a slot in the pool, and schedules its timeout.
func (s *simulator) sendAttempt(from *callerInstance, id slab.ID, a *attempt, timeoutAt time.Duration) {
	if a.previousOutcome != policies.NoOutcome {
		from.stats.RecordRetries(1)
	}
	if from.settings.Hedge != nil {
		s.startHedgeGroup(from, id, a, timeoutAt)
		return
	}
	isPending := s.deliverAttempt(from, id, a, timeoutAt)
	if isPending {
		s.scheduleTimeout(timeoutAt, id, a)
	}
}

// deliverAttempt passes an attempt to its service: over the network, or directly if there is no network delay.
func (s *simulator) deliverAttempt(
	from *callerInstance, id slab.ID, a *attempt, timeoutAt time.Duration,
) (isPending bool) {
	from.stats.RecordAttempt()
	a.state = stateSent
	a.sendTime = s.now
	remainingTime := from.policy.RemainingTime(s.now, timeoutAt)
	if svc := from.target.service; svc.network.HasDelay() {
		s.sendMessage(svc, eventAttemptArrival, message{attemptID: id, remainingTime: remainingTime})
		return true
	}
	return s.receiveAttempt(from.caller, id, a, remainingTime)
}

// receiveAttempt selects a queue for an attempt that reaches its service, and starts, enqueues or rejects it.
func (s *simulator) receiveAttempt(from *caller, id slab.ID, a *attempt, remainingTime time.Duration) (isPending bool) {
	svc := from.target.service
	svc.stats.RecordArrival()
	q := s.selectQueue(svc, id, a)
	if q == nil {
		return s.sendResponse(svc, nil, id, response{outcome: policies.Errored})
	}
	// An attempt carries its remaining time and not a timestamp, so the server's deadline is late by the network delay.
	deadline := s.now + min(remainingTime, policies.Never-s.now)
	admission := q.Admit(s.now, id, policies.Arrival{Deadline: deadline, Caller: from.index, Criticality: a.criticality})
	if admission.Decision == policies.Blocked || a.isHedged {
		var location *attemptLocation
		a.locationID, location = s.locations.New()
		*location = attemptLocation{queueIndex: q.index, handle: admission.Handle}
	}
	switch admission.Decision {
	case policies.Start, policies.StartDegraded:
		s.startJob(q, id, admission.Decision, s.now, deadline)
	case policies.Queued, policies.Blocked:
		svc.stats.Waiting.Add(s.now, 1)
		if a.isAbandoned { // The caller timed out while the attempt was on the network.
			s.abandonAttempt(id, a)
		}
	default:
		isPending = s.rejectAttempt(q, id, admission.Decision)
		s.dispatchAfterArrival(q)
		return isPending
	}
	if admission.EvictedAs != policies.None {
		svc.stats.Waiting.Add(s.now, -1)
		s.rejectAttempt(q, admission.Evicted, admission.EvictedAs)
	}
	if q.settings.Crash.MaxInFlight > 0 && q.task != nil {
		s.checkTaskMemory(q.task)
	}
	s.dispatchAfterArrival(q)
	return true
}

// dispatchQueue starts or rejects the entries of q for as long as its policies return any.
func (s *simulator) dispatchQueue(q *serverQueue) {
	for q.CanDequeue(s.now) {
		entry, decision := q.Dequeue(s.now)
		switch decision {
		case policies.ProbePassed:
			s.passProbe(q.task, entry.Item)
		case policies.StartBypass:
			s.startJob(q, entry.Item, decision, s.now, policies.Never)
		case policies.Start, policies.StartDegraded:
			q.service.stats.Waiting.Add(s.now, -1)
			s.startJob(q, entry.Item, decision, entry.ArrivalTime, entry.Deadline)
		default:
			q.service.stats.Waiting.Add(s.now, -1)
			s.rejectAttempt(q, entry.Item, decision)
		}
	}
	if q.needsDispatchOnArrival {
		s.scheduleQueueTimeout(q)
	}
}

// startJob gives an attempt a worker and starts its work. If decision is StartBypass, the work is the cost of
// rejecting the attempt.
func (s *simulator) startJob(
	q *serverQueue, id slab.ID, decision policies.Decision, arrivalTime, deadline time.Duration,
) {
	svc := q.service
	a := s.attempts.At(id)
	t := q.task
	if t == nil {
		t = s.assignWorker(svc, id, a)
	}

	// A literal with more fields would be built on the stack and then copied, which stalls store forwarding.
	jobID, j := s.jobs.New()
	*j = job{workEndTime: policies.Never}
	j.attemptID = id
	j.taskIndex = t.index
	j.indexInTask = uint32(len(t.jobIDs))
	j.decision = decision
	j.arrivalTime = arrivalTime
	j.startTime = s.now
	j.deadline = deadline

	t.jobIDs = append(t.jobIDs, jobID)
	svc.stats.Busy.Add(s.now, 1)
	if a.locationID != 0 {
		s.locations.At(a.locationID).jobID = jobID
	}
	if t.settings.Cancel && deadline != policies.Never {
		j.deadlineTimer = s.scheduleEvent(max(s.now, deadline), eventJobDeadline, uint32(jobID))
	}
	work := q.settings.RejectCost
	if decision != policies.StartBypass {
		svc.stats.RecordWait(s.now - arrivalTime)
		j.endpointIndex = s.instanceOf(a).target.index
		work = svc.streams.Work.Sample(t.profile.WorkDistribution(j.endpointIndex, j.isDegraded()))
		if t.settings.Cold != nil {
			work = t.applyColdStart(s.now, j, work)
		}
	}
	s.startComputing(t, jobID, j, work)
}

// finishWork ends the job's own work. The job then makes its calls, unless it has none or its cache has the key.
func (s *simulator) finishWork(jobID slab.ID, j *job) {
	t := s.tasks[j.taskIndex]
	j.timer = 0
	j.isComputing = false
	t.computingCount--
	if j.decision == policies.StartBypass {
		s.finishRejectionJob(t, jobID, j)
		return
	}
	e := t.service.endpoints[j.endpointIndex]
	needsFanOut := len(e.calls) > 0
	var cacheKey uint32
	if e.cache != nil {
		var isHit bool
		cacheKey, isHit = e.cache.lookUp(s.now)
		t.service.stats.RecordCacheLookup(isHit)
		needsFanOut = !isHit
	}
	if needsFanOut {
		s.startFanOut(t, jobID, j, cacheKey)
	} else {
		s.finishJob(t, jobID, j, response{outcome: policies.Succeeded, degraded: j.isDegraded()})
	}
}

// finishJob applies the error rate to result, frees the job's worker, and responds.
func (s *simulator) finishJob(t *task, jobID slab.ID, j *job, result response) {
	svc := t.service
	id := j.attemptID
	hasError := t.profile.SampleError(svc.streams.Errors, j.endpointIndex)
	if hasError && result.outcome == policies.Succeeded {
		result = response{outcome: policies.Errored}
	}
	isOverloaded := s.now >= j.deadline
	if j.fanOutID != 0 {
		isOverloaded = isOverloaded || s.fanOuts.At(j.fanOutID).isOverloaded
		result = s.finishFanOut(svc.endpoints[j.endpointIndex], j, result)
	}

	delivery := metrics.DeliveryInTime
	if a := s.attempts.At(id); a.isAbandoned {
		delivery = metrics.DeliveryAbandoned
	} else if svc.network.HasDelay() && s.now+svc.network.PeekDelay() >= s.timeoutAt(a) {
		delivery = metrics.DeliveryLate
	}
	svc.stats.RecordCompletion(s.now, j.timing(), result.outcome == policies.Succeeded, delivery)

	s.releaseJob(t, jobID, j, isOverloaded)
	s.sendResponse(svc, t.inboundQueue(), id, result)
	s.dispatchToTask(t)
}

// sendResponse ends the service's part in an attempt. q is nil if the attempt failed because its task was down.
func (s *simulator) sendResponse(svc *service, q *serverQueue, id slab.ID, result response) (isPending bool) {
	a := s.attempts.At(id)
	if a.isAbandoned {
		s.freeAbandoned(id, a)
		return false
	}
	s.freeLocation(a)
	from := s.instanceOf(a)
	if from.policy.UsesQueueDelay() && q != nil {
		result.queueDelay = q.QueueDelay(s.now)
	}
	if svc.network.HasDelay() {
		s.sendMessage(svc, eventResponseArrival, message{attemptID: id, response: result})
		return true
	}
	s.finishAttempt(from, id, a, result)
	return false
}

// timeOutAttempt stops the caller's wait for an attempt. The service is not notified.
func (s *simulator) timeOutAttempt(id slab.ID) {
	a := s.attempts.At(id)
	a.timer = 0
	id, a = s.detachAttempt(id, a)
	if a.state == stateThrottleWait {
		s.finishThrottledRequest(s.instanceOf(a), id, a)
	} else {
		s.finishAttempt(s.instanceOf(a), id, a, response{outcome: policies.TimedOut})
	}
}

// finishAttempt reports result to the caller's policies, and then either schedules a retry or ends the request.
func (s *simulator) finishAttempt(from *callerInstance, id slab.ID, a *attempt, result response) {
	if a.isHedged {
		id, a = s.finishHedgedAttempt(from, id, a, result.outcome)
		if a == nil {
			return
		}
	}
	s.events.Cancel(&a.timer)
	s.observeAttempt(from, a, result)
	if result.outcome != policies.Succeeded {
		inheritedDeadline := s.inheritedDeadline(from, a)
		backoff, shouldRetry := from.policy.Retry(s.now, &a.request, inheritedDeadline, result.outcome, result.retryAfter)
		if shouldRetry {
			a.state = stateBackoff
			a.previousOutcome = result.outcome
			a.timer = s.scheduleEvent(s.now+backoff, eventBackoffDone, uint32(id))
			return
		}
	}
	s.finishRequest(from, id, a, result)
}

// finishRequest records the outcome of a request, frees its attempt, and notifies the job or the user that made it.
func (s *simulator) finishRequest(from *callerInstance, id slab.ID, a *attempt, result response) {
	from.stats.RecordRequestEnd(result.outcome, result.degraded, s.now-a.request.StartTime, from.settings.SLO)
	s.attempts.Free(id)
	if from.call != nil {
		s.finishChildRequest(from.call, s.childRequestOf(a), result)
	} else if from.isClosedLoop {
		s.generator.StartThinking(s.now, int(from.caller.index), a.ownerID)
	}
}
