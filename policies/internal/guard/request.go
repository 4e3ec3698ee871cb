package guard

import (
	"cmp"
	"context"
	"time"

	"example.com/qsim/internal/ctxtime"
	"example.com/qsim/policies"
)

// request is the state of one call to Do. It calls the policies in the same order as a simulated caller does.
type request[R any] struct {
	client     *Client
	exchange   Exchange[R]
	resendMode ResendMode

	state             policies.Request
	criticality       policies.Criticality
	inheritedDeadline time.Duration // of the request's context
	deadline          time.Duration // the earlier of inheritedDeadline and the one that the settings give
	waitsForThrottle  bool
	isOptional        bool
	previousOutcome   policies.Outcome // NoOutcome during the first attempt
}

// Do sends a request through exchange as many times as the policies of client and resendMode allow.
// It returns the response of the last attempt, or a failure if the request timed out, was canceled or was never sent.
func Do[R any](ctx context.Context, client *Client, exchange Exchange[R], resendMode ResendMode) R {
	r := request[R]{
		client:            client,
		exchange:          exchange,
		resendMode:        resendMode,
		criticality:       Criticality(ctx),
		inheritedDeadline: client.contextDeadline(ctx),
		previousOutcome:   policies.NoOutcome,
	}
	r.startRequest()
	response, outcome := r.runAttempts(ctx)
	if outcome != policies.Succeeded && r.isCanceled(ctx) {
		outcome = policies.Canceled
	}
	client.countOutcome(outcome)

	metOverload := outcome == policies.TimedOut || outcome == policies.Rejected || outcome == policies.Throttled
	if metOverload && !r.isOptional {
		if handler := findHandlerContext(ctx); handler != nil {
			handler.hasOverloadedCall.Store(true)
		}
	}
	return response
}

// startRequest records the request, and copies the settings that apply to the whole of it.
func (r *request[R]) startRequest() {
	c := r.client
	now := c.lock()
	defer c.unlock()
	c.counters.Requests++
	r.state = c.policy.StartRequest(now)
	r.deadline = c.policy.Deadline(&r.state, r.inheritedDeadline)
	r.waitsForThrottle = c.settings.WaitTurn && c.settings.Throttle != nil
	r.isOptional = c.settings.Optional
	if c.settings.Criticality != nil {
		r.criticality = *c.settings.Criticality
	}
}

// isCanceled reports whether ctx is done for a reason that says nothing about the server.
//
// The caller of a handler disconnects at the same deadline that it sent, and the handler's context may see either
// event first. So a cancellation in the last 5% of the time before the deadline is a timeout, which a breaker counts.
func (r *request[R]) isCanceled(ctx context.Context) bool {
	timeoutMargin := max(0, r.inheritedDeadline-r.state.StartTime) / 20
	return ctx.Err() != nil && r.client.now() < r.inheritedDeadline-timeoutMargin
}

// runAttempts is the retry loop. It returns the response and the outcome of the request.
func (r *request[R]) runAttempts(ctx context.Context) (R, policies.Outcome) {
	var response R
	for {
		if r.isCanceled(ctx) {
			return r.exchange.NewFailure(ctx.Err()), policies.Canceled
		}
		if ctx.Err() != nil || r.client.now() >= r.deadline {
			return r.exchange.NewFailure(context.DeadlineExceeded), policies.TimedOut
		}
		admitted := r.admitAttempt(ctx)
		if !admitted {
			return r.finishThrottledRequest(ctx, response)
		}

		var classification Classification
		response, classification = r.runAttempt(ctx)
		if !r.isRetryable(classification) || ctx.Err() != nil {
			return response, classification.Outcome
		}
		retryAt, ok := r.decideRetry(classification)
		if !ok {
			return response, classification.Outcome
		}
		response = r.exchange.BufferAndClose(response)
		r.previousOutcome = classification.Outcome
		ctxtime.Sleep(ctx, retryAt-r.client.now())
	}
}

// admitAttempt reports whether the breaker and the throttle allow the next attempt.
func (r *request[R]) admitAttempt(ctx context.Context) bool {
	if r.waitsForThrottle {
		return r.client.awaitAdmission(ctx, r.criticality, r.deadline)
	}
	wait := r.client.applyBreakerAndThrottle(r.criticality)
	return wait == 0
}

// finishThrottledRequest returns the response and the outcome of a request whose next attempt was not admitted.
func (r *request[R]) finishThrottledRequest(ctx context.Context, previousResponse R) (R, policies.Outcome) {
	switch {
	case r.isCanceled(ctx):
		return r.exchange.NewFailure(ctx.Err()), policies.Canceled
	case r.previousOutcome == policies.NoOutcome:
		return r.exchange.NewFailure(ErrThrottled), policies.Throttled
	default:
		return previousResponse, r.previousOutcome
	}
}

// isRetryable reports whether the attempt failed at the server, and both the server and resendMode allow another.
func (r *request[R]) isRetryable(classification Classification) bool {
	outcome := classification.Outcome
	failedAtServer := outcome == policies.TimedOut || outcome == policies.Rejected || outcome == policies.Errored
	return failedAtServer && !classification.Final && r.resendMode != NoResend
}

// decideRetry returns the time of the next attempt. ok is false if the retry policy or the budget allows none.
func (r *request[R]) decideRetry(failure Classification) (retryAt time.Duration, ok bool) {
	now := r.client.lock()
	defer r.client.unlock()
	wait, ok := r.client.policy.Retry(now, &r.state, r.inheritedDeadline, failure.Outcome, failure.RetryAfter)
	return now + wait, ok
}

// runAttempt makes one attempt, with its hedges. The timeout covers both the wait for the pool and the response.
func (r *request[R]) runAttempt(parent context.Context) (response R, classification Classification) {
	c := r.client
	startTime := c.lock()
	timeoutAt := c.policy.StartAttempt(startTime, &r.state, r.inheritedDeadline)
	isHedged := r.resendMode == RetryAndHedge && c.settings.Hedge != nil
	c.unlock()

	// The outcome stays Canceled if the exchange panics, so the slot is freed and the policies record no failure.
	result := policies.AttemptResult{
		Outcome:         policies.Canceled,
		PreviousOutcome: r.previousOutcome,
		Criticality:     r.criticality,
		SendTime:        startTime,
	}
	ctx, cancel := c.withDeadline(parent, timeoutAt)
	defer func() {
		c.observeAttempt(result)
		if result.Outcome == policies.Canceled {
			cancel()
		}
	}()

	result.Unsent = !c.acquireSlot(ctx, timeoutAt)
	switch {
	case result.Unsent:
		response, classification = r.newTimeoutFailure(ctx)
		cancel()
	case isHedged:
		cancel() // Each hedged attempt has its own context.
		result.SendTime = c.now()
		response, classification = r.runHedgeGroup(parent, timeoutAt)
	default:
		result.SendTime = c.now()
		attempt := r.recordSend(timeoutAt, false)
		response, classification = r.exchange.Send(ctx, cancel, attempt)
	}

	// A failure that arrives after the timeout or the cancellation is replaced by it.
	if classification.Outcome != policies.Succeeded && (parent.Err() != nil || c.now() >= timeoutAt) {
		r.exchange.BufferAndClose(response)
		response, classification = r.newTimeoutFailure(parent)
		if r.isCanceled(parent) {
			classification.Outcome = policies.Canceled
		}
	}
	result.Outcome = classification.Outcome
	result.QueueDelay = classification.QueueDelay
	return response, classification
}

// newTimeoutFailure returns the failure of an attempt that ran out of time. Its error is that of ctx, if ctx is done.
func (r *request[R]) newTimeoutFailure(ctx context.Context) (R, Classification) {
	err := cmp.Or(ctx.Err(), context.DeadlineExceeded)
	return r.exchange.NewFailure(err), Classification{Outcome: policies.TimedOut}
}

// recordSend counts an attempt that is about to be sent, and returns its metadata.
func (r *request[R]) recordSend(timeoutAt time.Duration, isHedge bool) Attempt {
	c := r.client
	now := c.lock()
	defer c.unlock()
	c.counters.Attempts++
	if isHedge {
		c.counters.Hedges++
	} else if r.previousOutcome != policies.NoOutcome {
		c.counters.Retries++
	}
	return Attempt{
		RemainingTime:      max(1, c.policy.RemainingTime(now, timeoutAt)),
		Criticality:        r.criticality,
		RequestsQueueDelay: c.policy.UsesQueueDelay(),
	}
}
