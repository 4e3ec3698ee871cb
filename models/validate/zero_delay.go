package validate

import (
	"fmt"
	"math"
	"slices"
	"time"

	"example.com/qsim/diag"
	"example.com/qsim/models/spec"
	"example.com/qsim/policies"
)

// zeroDelayCauses holds, for each outcome, a clause that says how an attempt can reach it in zero simulated time,
// such as "service.api can respond". The clause is empty if it cannot.
type zeroDelayCauses [policies.Succeeded + 1]string

func (c zeroDelayCauses) canSucceed() bool { return c[policies.Succeeded] != "" }

func (c zeroDelayCauses) canFail() bool {
	return slices.ContainsFunc(c[:policies.Succeeded], func(cause string) bool { return cause != "" })
}

// validateNoZeroDelayLoop reports the retry loops and the closed loops that could repeat forever in one instant.
func validateNoZeroDelayLoop(runSpec *spec.Spec, system *spec.System, report diag.Reporter) {
	edges := slices.DeleteFunc(system.Edges(), func(edge spec.Edge) bool {
		return !retriesWithoutBackoff(edge) && !hasZeroThinkTime(edge)
	})
	if len(edges) == 0 {
		return
	}
	analyzer := zeroDelayAnalyzer{runSpec: runSpec, graph: system.Graph(), causesByPath: map[string]zeroDelayCauses{}}
	for _, edge := range edges {
		for outcome, cause := range analyzer.findCauses(edge) {
			if cause != "" {
				reportLoop(edge, analyzer.graph.TargetService(edge), policies.Outcome(outcome), cause, report)
			}
		}
	}
}

// reportLoop reports edge if it would send again without delay after outcome, which cause produces without delay.
func reportLoop(edge spec.Edge, target *spec.Service, outcome policies.Outcome, cause string, report diag.Reporter) {
	// A budget can deny the retry, and the request then ends without any wait.
	alwaysRetries := edge.Retry.ShouldRetry(outcome) && edge.Budget == nil
	obeysRetryAfter := outcome == policies.Rejected && target.RetryAfter > 0 && !edge.Retry.IgnoreRetryAfter
	if alwaysRetries && (obeysRetryAfter || edge.Retry.Backoff > 0) {
		return
	}
	consequence := cause + " with zero delay, so simulated time cannot advance"
	switch {
	case alwaysRetries && retriesWithoutBackoff(edge):
		report(edge.Path+".retry.backoff", "backoff is 0 with attempts = inf, and "+consequence,
			fmt.Sprintf(`set backoff (such as "10ms"), a finite attempts, or %s.network`, target.Path()))
	case hasZeroThinkTime(edge):
		report(edge.Path+".think", "think is 0, and "+consequence, `set think (such as "1ms")`)
	}
}

// retriesWithoutBackoff reports whether edge has unlimited attempts and no backoff.
func retriesWithoutBackoff(edge spec.Edge) bool {
	return edge.Retry.Attempts == math.MaxInt && edge.Retry.Backoff == 0
}

func hasZeroThinkTime(edge spec.Edge) bool {
	return edge.Client != nil && edge.Client.IsClosedLoop() && isZeroDelay(edge.Client.Think)
}

// isZeroDelay reports whether the mean of d is below one nanosecond, the resolution of the clock.
func isZeroDelay(d *spec.Distribution) bool { return d.Build().Mean() < 1 }

// zeroDelayAnalyzer finds the outcomes that the attempts of an edge can reach in zero simulated time.
type zeroDelayAnalyzer struct {
	runSpec      *spec.Spec
	graph        *spec.Graph
	causesByPath map[string]zeroDelayCauses // memoizes findCauses
}

func (a zeroDelayAnalyzer) findCauses(edge spec.Edge) zeroDelayCauses {
	causes, isCached := a.causesByPath[edge.Path]
	if isCached {
		return causes
	}
	if target := a.graph.TargetService(edge); isZeroDelay(&target.Network) {
		causes = a.findServiceCauses(edge, target)
	}
	for _, policy := range edge.Policies() {
		// A call does not wait for a policy that only delays: it fails at once.
		if policy.RejectsOnArrival && (!policy.DelaysOnly || edge.Client == nil) {
			causes[policies.Throttled] = fmt.Sprintf("%s.%s can throttle a request", edge.Path, policy.Key)
		}
	}
	a.causesByPath[edge.Path] = causes
	return causes
}

// findServiceCauses returns the causes at service, the target of edge, ignoring its network delay.
func (a zeroDelayAnalyzer) findServiceCauses(edge spec.Edge, service *spec.Service) (causes zeroDelayCauses) {
	path := service.Path()
	if key := a.findRejectingKey(edge, service); key != "" && service.RejectCost == 0 && !service.RejectSilently {
		causes[policies.Rejected] = path + "." + key + " rejects"
	}
	if a.runSpec.CanCrash(service) && !service.Queue.Shared {
		causes[policies.Errored] = path + " can be down and fail an attempt"
	}
	endpoint := a.graph.TargetEndpoint(edge)
	degradedWork := service.DegradedWork()
	hasZeroWork := isZeroDelay(service.WorkOf(endpoint)) || (degradedWork != nil && isZeroDelay(degradedWork))
	if !hasZeroWork {
		return causes
	}

	canPassAllCalls := true
	for _, callEdge := range a.graph.Outgoing[service] {
		call := callEdge.Call
		if !slices.Contains(endpoint.Calls, call) || call.Count == 0 {
			continue
		}
		downstream := a.findCauses(callEdge)
		// A degraded attempt skips its optional calls.
		canOmit := call.Optional && (downstream.canFail() || service.Degrade != nil)
		if !downstream.canSucceed() && !canOmit {
			canPassAllCalls = false
		}
		if downstream.canFail() && !call.Optional {
			causes[policies.Errored] = path + " can fail an attempt because of a failed call"
			if call.PassFailure {
				causes[policies.Rejected] = path + " can propagate a rejection"
			}
		}
	}
	if canPassAllCalls || endpoint.Cache != nil {
		causes[policies.Succeeded] = path + " can respond"
		if service.ErrorRateOf(endpoint) > 0 {
			causes[policies.Errored] = path + " can fail an attempt"
		}
	}
	return causes
}

// findRejectingKey returns the first key of service that can reject an attempt of edge on arrival, or "".
func (a zeroDelayAnalyzer) findRejectingKey(edge spec.Edge, service *spec.Service) string {
	for _, policy := range service.Policies() {
		if policy.RejectsOnArrival {
			return policy.Key
		}
	}
	queue := service.Queue
	switch {
	case queue.IsBounded() && queue.WhenFull != policies.Block && a.canOverflow(service):
		if queue.Limit == nil {
			return "queue.max_delay"
		}
		return "queue.limit"
	case queue.MinBudget != nil && canArriveWithin(edge, *queue.MinBudget):
		return "queue.min_budget"
	default:
		return ""
	}
}

// canArriveWithin reports whether an attempt of edge can carry a remaining time of at most minBudget.
func canArriveWithin(edge spec.Edge, minBudget time.Duration) bool {
	if !edge.HasTimeout() || !edge.SendsDeadline() {
		return false
	}
	canRetryNearDeadline := edge.Deadline > 0 && edge.Retry.Attempts > 1
	return canRetryNearDeadline || edge.EffectiveTimeout() <= minBudget
}

// canOverflow reports whether the callers of service can fill the bounded queue of one task. Their number of attempts
// is bounded only if all are closed loops that never abandon an attempt and never hedge.
func (a zeroDelayAnalyzer) canOverflow(service *spec.Service) bool {
	if service.Queue.MaxDelay > 0 {
		return true
	}
	freeSlots := float64(service.Workers) + float64(*service.Queue.Limit)
	for _, edge := range a.graph.Incoming[service] {
		if edge.Client == nil || !edge.Client.IsClosedLoop() || edge.HasTimeout() || edge.Hedge != nil {
			return true
		}
		freeSlots -= edge.Client.RateOrUsers(a.graph.Load)
	}
	return freeSlots < 0
}
