package live

import (
	"context"
	"time"

	"example.com/qsim/integrations/live/internal/driver"
	"example.com/qsim/internal/ctxtime"
	"example.com/qsim/policies"
)

// serverAttempt is the state of an attempt at a task. The context carries it through the guard.
type serverAttempt struct {
	*driver.Attempt
	endpointIndex int
	requestID     uint64
	connectionCtx context.Context // done when the caller disconnects
	deadlineSkew  time.Duration   // by which the handler's deadline is later than the caller's
	isAdmitted    bool
}

type serverAttemptKey struct{}

// receiveAttempt is the middleware outside the guard. It adds the network delay in both directions, and records
// the attempts that the guard rejects. serveGuarded must pass its context through the guard to handleAttempt.
func (t *task) receiveAttempt(ctx context.Context, origin attemptOrigin, serveGuarded func(context.Context)) {
	run := t.run
	run.monitor.openCount.Add(1)
	defer run.monitor.openCount.Add(-1)
	run.awaitStart()
	if run.ctx.Err() != nil || !t.hasCaller(origin.callerIndex) {
		return
	}
	attempt := &serverAttempt{
		endpointIndex: run.callers[origin.callerIndex].endpointIndex,
		requestID:     origin.requestID,
		connectionCtx: ctx,
	}
	inboundDelay := run.driver.SampleNetworkDelay(t.service.index)
	// In gRPC, ctx already has the deadline. In HTTP, the guard computes it from the headers after inboundDelay.
	if _, hasDeadline := ctx.Deadline(); !hasDeadline {
		attempt.deadlineSkew = inboundDelay
	}
	ctxtime.Sleep(run.ctx, inboundDelay)

	attempt.Attempt = run.driver.RecordArrival(t.service.index, t.index, attempt.endpointIndex)
	serveGuarded(context.WithValue(ctx, serverAttemptKey{}, attempt))
	if !attempt.isAdmitted {
		isExpired := t.claimExpiry()
		attempt.RecordRejection(isExpired)
	}

	outboundDelay := run.driver.SampleNetworkDelay(t.service.index)
	ctxtime.Sleep(run.ctx, outboundDelay)
}

// hasCaller reports whether callerIndex is that of a caller whose target is the service of t.
func (t *task) hasCaller(callerIndex uint64) bool {
	callers := t.run.callers
	return callerIndex < uint64(len(callers)) && callers[callerIndex].target == t.service
}

// handleAttempt is the handler inside the guard. It sleeps for the sampled work, and then makes the endpoint's calls.
// It returns early if the run ends, or if ctx is done and the service has cancel = true.
func (t *task) handleAttempt(ctx context.Context, isDegraded bool) response {
	attempt, _ := ctx.Value(serverAttemptKey{}).(*serverAttempt)
	attempt.isAdmitted = true
	deadline, _ := ctx.Deadline()
	if !t.service.currentSpec().Cancel {
		ctx = context.WithoutCancel(ctx)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	unregister := context.AfterFunc(t.run.ctx, cancel)
	defer unregister()

	result := response{Outcome: policies.Succeeded, isDegraded: isDegraded}
	workTime := attempt.StartWork(isDegraded)
	completed := t.service.sleeper.sleep(ctx, workTime)
	if completed && len(t.service.callersByEndpoint[attempt.endpointIndex]) > 0 {
		recordUnblocked := attempt.RecordBlocked()
		result = t.makeCalls(ctx, deadline, attempt.endpointIndex, isDegraded)
		recordUnblocked()
	}
	if ctx.Err() != nil {
		attempt.RecordAborted()
		return response{Outcome: policies.TimedOut}
	}

	remainingTime := policies.Never
	if !deadline.IsZero() {
		remainingTime = time.Until(deadline) - attempt.deadlineSkew
	}
	result.Outcome = attempt.RecordCompletion(result.Outcome, t.isCallerWaiting(attempt), remainingTime)
	return result
}

// isCallerWaiting reports whether the caller can still use the response to attempt. A losing hedge that was not
// canceled is still connected, so its request must also be open. A load generator's requests are not tracked.
func (t *task) isCallerWaiting(attempt *serverAttempt) bool {
	_, isRequestOpen := t.run.openRequestIDs.Load(attempt.requestID)
	return attempt.connectionCtx.Err() == nil && (isRequestOpen || t.run.config.LoadGenerator != nil)
}
