package policies

import (
	"cmp"
	"time"
)

// Caller decides when one process sends an attempt, times it out and retries it.
//
// Call StartRequest for each request. For each attempt call Admit, StartAttempt, Acquire, Observe and, if it failed,
// Retry. An inheritedDeadline is the deadline of the request being served, or Never.
// A Caller is not safe for concurrent use.
type Caller struct {
	timeout, deadline time.Duration
	sendsDeadline     bool
	hasStatefulPolicy bool
	inFlight          int
	retry             retrier

	breaker  *breaker
	throttle policySlot[Throttle]
	limiter  *limiter
	budget   policySlot[RetryBudget]
	hedger   *hedger
	random   Random

	responseTime rtoEstimator // of the attempts that went through the pool
}

// Request is the state that a Caller keeps for one request between its attempts.
type Request struct {
	StartTime    time.Duration
	attemptCount uint32
	lastWaitNs   float32 // Only DecorrelatedJitter reads it. It is small because millions of requests may be open.
}

// AttemptCount returns the number of attempts started so far.
func (r *Request) AttemptCount() int { return int(r.attemptCount) }

// NewCaller resolves config and returns a Caller with its policies. It panics if config is invalid.
func NewCaller(config CallerConfig, random Random) *Caller {
	c := &Caller{}
	c.Init(mustResolve(config.Resolve()), random)
	return c
}

// Init overwrites c with a new Caller. config must be zero or resolved; see [CallerConfig.Resolve].
func (c *Caller) Init(config CallerConfig, random Random) {
	*c = Caller{random: random}
	c.Configure(config)
}

// Configure changes the settings. config must be zero or resolved, and must not be modified afterwards.
func (c *Caller) Configure(config CallerConfig) {
	c.timeout = cmp.Or(config.Timeout, Never)
	c.deadline = cmp.Or(config.Deadline, Never)
	c.sendsDeadline = config.SendsDeadline()
	c.retry = newRetrier(config.Retry)
	c.breaker = reconfigure(c.breaker, config.Breaker)
	c.throttle.reconfigure(config.Throttle.selectSettings())
	c.limiter = reconfigure(c.limiter, config.Concurrency)
	c.budget.reconfigure(config.Budget.selectSettings())
	c.hedger = reconfigure(c.hedger, config.Hedge)
	c.hasStatefulPolicy = c.breaker != nil || c.throttle.policy != nil || c.limiter != nil ||
		c.budget.policy != nil || c.hedger != nil
}

// StartRequest records a new request, and returns its state.
func (c *Caller) StartRequest(now time.Duration) Request {
	if c.budget.policy != nil {
		c.budget.policy.StartRequest(now)
	}
	return Request{StartTime: now}
}

// Deadline returns the time at which the whole request times out, or Never.
func (c *Caller) Deadline(request *Request, inheritedDeadline time.Duration) time.Duration {
	return min(inheritedDeadline, addSaturating(request.StartTime, c.deadline))
}

// Admit applies the breaker and the throttle. It returns zero if an attempt may be sent now. Otherwise it returns
// the wait after which to call Admit again, or Never if the attempt should fail without waiting.
func (c *Caller) Admit(now time.Duration, criticality Criticality) (wait time.Duration) {
	if c.breaker == nil && c.throttle.policy == nil { // This test is inlined; the rest is not.
		return 0
	}
	return c.applyBreakerAndThrottle(now, criticality)
}

func (c *Caller) applyBreakerAndThrottle(now time.Duration, criticality Criticality) (wait time.Duration) {
	hasNoTimeout := min(c.timeout, c.deadline) == Never
	if c.breaker != nil && !c.breaker.allow(now, hasNoTimeout) {
		return Never
	}
	if c.throttle.policy != nil {
		wait = c.throttle.policy.Admit(now, criticality, c.random)
		if wait != Never {
			wait = min(max(wait, 0), maxWait)
		}
	}
	if c.breaker != nil && wait == 0 {
		c.breaker.recordProbe(now)
	}
	return wait
}

// StartAttempt counts an attempt of request, and returns the time at which it times out, or Never.
func (c *Caller) StartAttempt(now time.Duration, request *Request, inheritedDeadline time.Duration) time.Duration {
	request.attemptCount++
	timeoutAt := min(addSaturating(now, c.timeout), c.Deadline(request, inheritedDeadline))
	if c.limiter != nil {
		c.limiter.observeDeadline(now, timeoutAt)
	}
	return timeoutAt
}

// RemainingTime returns the remaining time that an attempt sent at now carries to the server, or Never.
func (c *Caller) RemainingTime(now, timeoutAt time.Duration) time.Duration {
	if !c.sendsDeadline || timeoutAt == Never {
		return Never
	}
	return timeoutAt - now
}

// UsesQueueDelay reports whether any policy may read [AttemptResult.QueueDelay].
func (c *Caller) UsesQueueDelay() bool { return c.throttle.policy != nil }

// Observe records an attempt that has ended, and frees its slot in the pool.
func (c *Caller) Observe(now time.Duration, result AttemptResult) {
	if !result.Unsent {
		c.inFlight--
	}
	if c.hasStatefulPolicy {
		c.updatePolicies(now, result)
	}
}

func (c *Caller) updatePolicies(now time.Duration, result AttemptResult) {
	if c.breaker != nil {
		c.breaker.observe(now, result)
	}
	if result.Unsent || result.Outcome.isInconclusive() {
		return
	}
	if c.throttle.policy != nil {
		c.throttle.policy.Observe(now, result)
	}
	if c.limiter != nil && result.Outcome != Errored { // A fast error does not indicate spare capacity.
		c.observePoolLatency(float64(now-result.SendTime), result.Outcome)
	}
	if c.budget.policy != nil && (result.Outcome == Succeeded || c.retry.retriesOn[result.Outcome] || c.hedger != nil) {
		c.budget.policy.Observe(result)
	}
	if c.hedger != nil {
		c.hedger.observe(now, result)
	}
}

// Retry reports whether a failed attempt is followed by another, and after what wait. retryAfter is the server's
// hint, or zero. There is no retry if the wait would reach the request's deadline.
func (c *Caller) Retry(
	now time.Duration, request *Request, inheritedDeadline time.Duration, outcome Outcome, retryAfter time.Duration,
) (wait time.Duration, ok bool) {
	if !c.retry.shouldRetry(request, outcome) {
		return 0, false
	}
	wait = c.retry.nextWait(request, retryAfter, c.random)
	if now+wait >= c.Deadline(request, inheritedDeadline) {
		return wait, false
	}
	return wait, c.budget.policy == nil || c.budget.policy.Spend(now, outcome)
}
