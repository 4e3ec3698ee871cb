package guard

import (
	"context"
	"time"

	"example.com/qsim/policies"
)

// Arrival is what a protocol knows about an attempt, in addition to its context.
type Arrival struct {
	// RemainingTime is how long the caller will wait for the response, or Never if the caller did not send it.
	RemainingTime time.Duration
	Criticality   policies.Criticality
	// Caller identifies the caller. It is read only if [Server.UsesCaller] is true.
	Caller string
}

// RejectReason is why an attempt did not get a worker.
type RejectReason uint8

const (
	// NotRejected means that the attempt got a worker.
	NotRejected RejectReason = iota
	// Overloaded means that the queue or any policy but the quota rejected the attempt, or that the Server is closed.
	Overloaded
	// OverQuota means that the caller's token bucket was empty.
	OverQuota
	// Expired means that too little time remained before the deadline, or that the caller disconnected.
	Expired
)

// String returns the message that the caller receives.
func (r RejectReason) String() string {
	return [...]string{
		NotRejected: "the request was admitted",
		Overloaded:  "the server is overloaded",
		OverQuota:   "the caller is over its quota",
		Expired:     "too little time remains before the request's deadline",
	}[r]
}

// Permit is the right to use one worker, from [Server.Acquire] until [Permit.Release].
type Permit struct {
	server  *Server
	parent  context.Context
	handler *handlerContext // nil if the handler can use parent unchanged

	arrivalTime, startTime, deadline time.Duration
}

// Acquire blocks until the attempt gets a worker or is rejected. The Permit is valid, and must be released,
// only if the reason is NotRejected. A queued attempt keeps waiting after ctx is done, unless a policy drops it.
func (s *Server) Acquire(ctx context.Context, arrival Arrival) (Permit, RejectReason) {
	parentDeadline := s.contextDeadline(ctx)
	if ctx.Err() != nil {
		parentDeadline = 0
	}
	permit := Permit{server: s, parent: ctx, deadline: parentDeadline}
	decision, w, isOverQuota := s.admitAttempt(&permit, arrival)
	if isOverQuota {
		return permit, OverQuota
	}

	// A handlerContext is an allocation, so it is created only if it would differ from ctx, or if an adaptive limit
	// must learn whether the handler's calls met overload.
	hasEarlierDeadline := permit.deadline < parentDeadline
	if hasEarlierDeadline || arrival.Criticality != Criticality(ctx) || s.settings.Load().hasAdaptiveLimit {
		permit.handler = &handlerContext{Context: ctx, criticality: arrival.Criticality}
		if hasEarlierDeadline {
			permit.handler.deadline = s.epoch.Add(permit.deadline)
		}
	}

	if w != nil {
		// Only a blocked attempt needs a timer for its deadline. The policies read the deadline of a queued one.
		if decision == policies.Blocked {
			ctx, _ = permit.Context()
		}
		s.awaitDecision(ctx, w)
		decision = w.decision
		permit.startTime = w.decisionTime
	}
	reason := permit.applyDecision(decision, arrival.Criticality)
	return permit, reason
}

// admitAttempt offers the attempt to the policies, and sets the times of permit. It returns a waiter only if
// the decision is Queued or Blocked.
func (s *Server) admitAttempt(permit *Permit, arrival Arrival) (_ policies.Decision, w *waiter, isOverQuota bool) {
	now := s.lock()
	defer s.unlock()
	permit.arrivalTime = now
	permit.startTime = now
	if arrival.RemainingTime != policies.Never {
		permit.deadline = min(permit.deadline, now+arrival.RemainingTime)
	}

	policyArrival := policies.Arrival{Deadline: permit.deadline, Criticality: arrival.Criticality}
	settings := s.settings.Load()
	if settings.usesCaller {
		policyArrival.Caller = hashCaller(arrival.Caller)
	}
	hasEmptyBucket := false
	if settings.hasQuota {
		s.recentCallers.Add(policyArrival.Caller, struct{}{})
		hasEmptyBucket = s.policy.IsOverQuota(now, policyArrival.Caller)
	}
	if s.spareWaiter == nil {
		s.spareWaiter = &waiter{decided: make(chan struct{})}
	}
	admission := policies.Admission[*waiter]{Decision: policies.Reject}
	if !s.isClosed {
		admission = s.policy.Admit(now, s.spareWaiter, policyArrival)
	}

	s.counters.Arrived++
	isOverQuota = hasEmptyBucket && admission.Decision == policies.Reject
	switch {
	case isOverQuota:
		s.counters.OverQuota++
	case admission.Decision == policies.Queued || admission.Decision == policies.Blocked:
		w = s.spareWaiter
		w.handle = admission.Handle
		s.spareWaiter = nil
	default:
		s.countDecision(admission.Decision)
	}
	if admission.EvictedAs != policies.None {
		s.wakeWaiter(now, admission.Evicted, admission.EvictedAs)
	}
	s.dispatchQueue(now)
	return admission.Decision, w, isOverQuota
}

// applyDecision prepares the handler's context if the attempt starts, and frees it otherwise.
func (p *Permit) applyDecision(decision policies.Decision, criticality policies.Criticality) RejectReason {
	if decision == policies.Start {
		return NotRejected
	}
	if decision == policies.StartDegraded {
		if p.handler == nil {
			p.handler = &handlerContext{Context: p.parent, criticality: criticality}
		}
		p.handler.isDegraded = true
		return NotRejected
	}
	if p.handler != nil {
		p.handler.stopTimer()
	}
	if decision == policies.Expire {
		return Expired
	}
	return Overloaded
}

// Context returns the context for the handler, which has the attempt's deadline, criticality and degradation.
// isDerived is false if it is the context that was passed to Acquire.
func (p *Permit) Context() (ctx context.Context, isDerived bool) {
	if p.handler == nil {
		return p.parent, false
	}
	return p.handler, true
}

// Release frees the worker. It returns the queue delay at that instant, before the next attempt starts.
func (p *Permit) Release() (queueDelay time.Duration) {
	dropped := p.parent.Err() != nil
	if p.handler != nil {
		p.handler.stopTimer()
		dropped = dropped || p.handler.hasOverloadedCall.Load()
	}
	s := p.server
	now := s.lock()
	defer s.unlock()
	s.counters.Busy--
	if s.isClosed { // Close has reset the policies, which no longer count this attempt.
		return 0
	}
	s.policy.Done(now, p.arrivalTime, p.startTime, dropped || now >= p.deadline)
	queueDelay = s.policy.QueueDelay(now)
	s.dispatchQueue(now)
	return queueDelay
}
