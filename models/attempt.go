package models

import (
	"time"

	"example.com/qsim/internal/slab"
	"example.com/qsim/policies"
	"example.com/qsim/sim"
)

// attempt is one attempt of a request, and carries the request's state to the next attempt.
// Millions can wait at once, so it is small and contains no pointers.
//
// The record has one holder at a time, which frees it or passes it on. A caller that times out cannot take it back from
// the service, which is not notified. It marks the record as abandoned and continues with a copy; see detachAttempt.
type attempt struct {
	request  policies.Request
	sendTime time.Duration
	// timer is the timeout or the backoff. For a hedged attempt that lost, it is the arrival of the cancellation.
	timer sim.TimerID
	// locationID is the attemptLocation of an attempt that can be removed from its service, and otherwise 0.
	// In stateHedged the attempt is not at the service, and the field holds the ID of its hedgeGroup instead.
	locationID slab.ID
	// ownerID is the ID of the parent attempt if isHedged is true. Otherwise it is the ID of the childRequest of a call,
	// or the index of the user of a closed loop.
	ownerID       uint32
	instanceIndex uint32 // in simulator.callerInstances

	state           attemptState
	previousOutcome policies.Outcome // NoOutcome for a first attempt
	criticality     policies.Criticality
	isHedged        bool // a member of a hedgeGroup
	isAbandoned     bool
}

type attemptState uint8

const (
	// In these states only the caller refers to the record.
	stateBackoff attemptState = iota
	stateHedged               // the parent of a hedgeGroup, whose members are sent instead
	stateDropped              // rejected silently

	// In these states a wait queue, the network or the service holds the record.
	stateThrottleWait
	statePoolWait
	stateSent
)

func (s attemptState) isHeldByCaller() bool { return s < stateThrottleWait }

// response is the result of an attempt or a request.
type response struct {
	outcome    policies.Outcome
	degraded   bool
	retryAfter time.Duration
	queueDelay time.Duration // 0 unless the caller's policies use it
}

// attemptLocation locates an attempt at its service: in a job if jobID is not 0, and otherwise in a queue.
// Only blocked and hedged attempts have one, because no others are ever removed.
type attemptLocation struct {
	queueIndex uint32
	handle     policies.QueueHandle
	jobID      slab.ID
}

func (s *simulator) instanceOf(a *attempt) *callerInstance { return s.callerInstances[a.instanceIndex] }

// scheduleTimeout sets a.timer, unless timeoutAt is Never or the timer was set while the attempt waited for the pool.
func (s *simulator) scheduleTimeout(timeoutAt time.Duration, id slab.ID, a *attempt) {
	if timeoutAt != policies.Never && a.timer == 0 {
		a.timer = s.scheduleEvent(timeoutAt, eventAttemptTimeout, uint32(id))
	}
}

// timeoutAt returns the time at which the caller stops waiting for a, or Never. a must not be abandoned.
func (s *simulator) timeoutAt(a *attempt) time.Duration {
	if a.isHedged {
		a = s.attempts.At(slab.ID(a.ownerID))
	}
	if a.timer == 0 {
		return policies.Never
	}
	return s.events.ScheduledTime(a.timer)
}

// detachAttempt stops the caller's wait for a, and returns a record that only the caller refers to.
// If something else holds a, that record is a copy and a is abandoned.
func (s *simulator) detachAttempt(id slab.ID, a *attempt) (slab.ID, *attempt) {
	s.events.Cancel(&a.timer)
	if a.state == stateHedged {
		s.closeHedgeGroup(a, false)
	}
	if a.state.isHeldByCaller() {
		return id, a
	}
	detachedID, detached := s.attempts.New()
	*detached = *a
	detached.locationID = 0
	if s.instanceOf(a).call != nil {
		s.childRequestOf(a).attemptID = detachedID
	}
	s.abandonAttempt(id, a)
	return detachedID, detached
}

// abandonAttempt marks a as abandoned. The service still processes it, unless it is blocked on a full queue,
// in which case it is removed and counted as expired.
func (s *simulator) abandonAttempt(id slab.ID, a *attempt) {
	a.isAbandoned = true
	if a.locationID == 0 {
		return
	}
	location := s.locations.At(a.locationID)
	if location.jobID != 0 {
		return
	}
	q := s.queues[location.queueIndex]
	wasBlocked := q.RemoveIfBlocked(s.now, location.handle, id)
	if wasBlocked {
		q.service.stats.Waiting.Add(s.now, -1)
		q.service.stats.RecordExpiry()
		s.freeAbandoned(id, a)
	}
}

func (s *simulator) freeLocation(a *attempt) {
	if a.locationID != 0 {
		s.locations.Free(a.locationID)
		a.locationID = 0
	}
}

// freeAbandoned frees an abandoned attempt, with its location and its timer.
func (s *simulator) freeAbandoned(id slab.ID, a *attempt) {
	s.freeLocation(a)
	s.events.Cancel(&a.timer)
	s.attempts.Free(id)
}
