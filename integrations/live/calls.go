package live

import (
	"context"
	"maps"
	"slices"
	"time"

	"example.com/qsim/internal/ctxtime"
	"example.com/qsim/models/spec"
	"example.com/qsim/policies"
)

// callResult is the response to one request of a call.
type callResult struct {
	call     *spec.Call
	response response
}

// makeCalls makes the calls of an endpoint as the simulator does: the stages in ascending order, and the calls of
// one stage concurrently. It starts no further stage after a failure. deadline is zero if the attempt has none.
func (t *task) makeCalls(ctx context.Context, deadline time.Time, endpointIndex int, isDegraded bool) response {
	calls := t.service.currentSpec().Endpoints()[endpointIndex].Calls
	callers := t.service.callersByEndpoint[endpointIndex]
	result := response{Outcome: policies.Succeeded, isDegraded: isDegraded}
	for _, callIndexes := range groupCallsByStage(calls, isDegraded) {
		if result.Outcome != policies.Succeeded || ctx.Err() != nil {
			break
		}
		finished := make(chan callResult)
		for _, i := range callIndexes {
			go func() {
				callCtx, cancel := newCallContext(ctx, deadline, calls[i])
				defer cancel()
				callResponse := callers[i].sendRequest(callCtx, t.index)
				finished <- callResult{call: calls[i], response: callResponse}
			}()
		}
		for range callIndexes {
			result = mergeCallResult(result, <-finished)
		}
	}
	return result
}

// groupCallsByStage returns, for each stage in ascending order, the index in calls of each request to send.
// A degraded attempt skips its optional calls.
func groupCallsByStage(calls []*spec.Call, isDegraded bool) (stages [][]int) {
	indexesByStage := map[int][]int{}
	for i, call := range calls {
		if !call.Optional || !isDegraded {
			indexesByStage[call.Stage] = append(indexesByStage[call.Stage], slices.Repeat([]int{i}, call.Count)...)
		}
	}
	for _, stage := range slices.Sorted(maps.Keys(indexesByStage)) {
		stages = append(stages, indexesByStage[stage])
	}
	return stages
}

// newCallContext returns a context that is done when ctx is, and that has deadline only if call inherits it.
func newCallContext(ctx context.Context, deadline time.Time, call *spec.Call) (context.Context, context.CancelFunc) {
	ctx = ctxtime.WithoutDeadline(ctx)
	if call.InheritDeadline && !deadline.IsZero() {
		return context.WithDeadline(ctx, deadline)
	}
	return context.WithCancel(ctx)
}

// mergeCallResult returns the response of an attempt, given its response so far and one more call that has ended.
func mergeCallResult(current response, result callResult) response {
	callFailed := result.response.Outcome != policies.Succeeded
	switch {
	case current.Outcome != policies.Succeeded: // The first failure determines the response.
		return current
	case !callFailed || result.call.Optional:
		current.isDegraded = current.isDegraded || result.response.isDegraded || callFailed
		return current
	case !result.call.PassFailure:
		return response{Outcome: policies.Errored}
	case result.response.Outcome == policies.Throttled: // No status means throttled, so the caller sees a rejection.
		return response{Outcome: policies.Rejected}
	}
	return result.response
}
