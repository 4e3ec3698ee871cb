package validate

import (
	"fmt"
	"slices"

	"example.com/qsim/diag"
	"example.com/qsim/models/spec"
	"example.com/qsim/policies"
)

const (
	noDeadlineReason = "no attempt carries a deadline"
	noDeadlineHint   = "set a timeout on a caller, and leave its send_deadline true"
)

// FindUnusedSettings reports the settings that can have no effect during one phase, whether or not they are set.
// The message is a clause that gives the reason, and the hint says what would make the setting effective.
func FindUnusedSettings(runSpec *spec.Spec, phaseIndex int, report diag.Reporter) {
	f := unusedFinder{
		runSpec:           runSpec,
		graph:             runSpec.Phases[phaseIndex].Graph(),
		receivesDeadlines: map[*spec.Service]bool{},
		report:            report,
	}
	for _, service := range f.graph.TopologicalOrder {
		f.receivesDeadlines[service] = slices.ContainsFunc(f.graph.Incoming[service], func(edge spec.Edge) bool {
			return f.canTimeOut(edge) && edge.SendsDeadline()
		})
	}
	for _, edge := range f.graph.Edges() {
		f.findInCaller(edge)
		if edge.Client != nil {
			f.findInClient(edge.Client)
		} else {
			f.findInCall(edge)
		}
	}
	for i, service := range f.graph.Services {
		if len(f.graph.Incoming[service]) == 0 {
			report(service.Path(), "nothing calls it", "name it as the target of a client or a call")
			continue
		}
		f.findInFleet(i, service)
		f.findInQueue(service)
		f.findInRejections(service)
		f.findInEndpoints(service)
	}
}

// unusedFinder applies the rules for unused settings to one phase.
type unusedFinder struct {
	runSpec           *spec.Spec
	graph             *spec.Graph
	receivesDeadlines map[*spec.Service]bool
	report            diag.Reporter
}

// reportKeys reports each of keys in the table at tablePath.
func (f unusedFinder) reportKeys(tablePath, reason, hint string, keys ...string) {
	for _, key := range keys {
		f.report(tablePath+"."+key, reason, hint)
	}
}

// canTimeOut reports whether edge has a timeout or a deadline, of its own or inherited.
func (f unusedFinder) canTimeOut(edge spec.Edge) bool {
	inheritsDeadline := edge.Call != nil && edge.Call.InheritDeadline && f.receivesDeadlines[edge.From]
	return edge.HasTimeout() || inheritsDeadline
}

func (f unusedFinder) findInCaller(edge spec.Edge) {
	const attemptsHint = "set retry.attempts to 2 or more"
	path := edge.Path
	retry := edge.Retry
	if !f.canTimeOut(edge) {
		f.reportKeys(path, "the caller has no timeout or deadline", "add one", "send_deadline")
	}
	if edge.Deadline > 0 && edge.Timeout >= edge.Deadline {
		reason := fmt.Sprintf("timeout (%v) is not shorter than deadline (%v)", edge.Timeout, edge.Deadline)
		f.reportKeys(path, reason, "shorten timeout", "timeout")
	}
	if retry.Attempts <= 1 {
		f.reportKeys(path, "there is only one attempt", attemptsHint,
			"retry.backoff", "retry.multiplier", "retry.max_backoff", "retry.jitter", "retry.on", "retry.ignore_retry_after")
	}
	if retry.Backoff == 0 {
		f.reportKeys(path, "there is no backoff", "set retry.backoff",
			"retry.multiplier", "retry.max_backoff", "retry.jitter")
	}
	if retry.Jitter == policies.DecorrelatedJitter {
		f.reportKeys(path, "decorrelated jitter uses no multiplier", "choose another jitter", "retry.multiplier")
	}
	if retry.Attempts <= 1 && edge.Hedge == nil {
		f.reportKeys(path, "there are no retries or hedges", attemptsHint, "budget")
	}
	if edge.Hedge != nil && edge.Timeout > 0 && edge.Hedge.After >= edge.Timeout {
		reason := fmt.Sprintf("hedge.after (%v) is not shorter than timeout (%v)", edge.Hedge.After, edge.Timeout)
		f.reportKeys(path, reason, "shorten hedge.after", "hedge")
	}
}

func (f unusedFinder) findInClient(client *spec.Client) {
	if client.IsClosedLoop() {
		f.reportKeys(client.Path(), "the client is a closed loop", "replace users and think with rate", "arrivals")
	}
	if !client.Traits().Stateful {
		f.reportKeys(client.Path(), "no policy of the client keeps any state",
			"add a stateful policy, such as a budget or a breaker", "instances")
	}
}

func (f unusedFinder) findInCall(edge spec.Edge) {
	if !f.receivesDeadlines[edge.From] {
		f.reportKeys(edge.Path, noDeadlineReason, noDeadlineHint, "inherit_deadline")
	}
	if edge.Call.Optional {
		f.reportKeys(edge.Path, "an optional call cannot fail the attempt", "remove optional or pass_failure",
			"pass_failure")
	}
}

// findInFleet covers the settings that depend on the number of tasks, or on tasks starting and crashing.
func (f unusedFinder) findInFleet(serviceIndex int, service *spec.Service) {
	path := service.Path()
	hasOtherTaskCount := func(phase spec.Phase) bool { return phase.Services[serviceIndex].Tasks != service.Tasks }
	canResize := service.Autoscale != nil || slices.ContainsFunc(f.runSpec.Phases, hasOtherTaskCount)
	canCrash := f.runSpec.CanCrash(service)
	if !canCrash && !canResize {
		f.reportKeys(path, "no task ever goes down or is added", "add crash, or an event with kill",
			"restart", "cold", "slow_start")
	}
	if !canCrash {
		f.reportKeys(path, "no task ever crashes", "add crash.probe or crash.max_in_flight", "crash.backoff")
	}
	if service.Tasks == 1 && !canResize {
		f.reportKeys(path, "there is one task", "raise tasks", "balancer", "slow_start")
	}
}

func (f unusedFinder) findInQueue(service *spec.Service) {
	path := service.Path()
	queue := service.Queue
	if !queue.IsBounded() {
		f.reportKeys(path, "the queue is never full", "set queue.limit or queue.max_delay", "queue.when_full")
	}
	if queue.Limit != nil && *queue.Limit == 0 {
		f.reportKeys(path, "queue.limit is 0", "raise queue.limit", "queue.order", "queue.max_delay")
	}
	if f.receivesDeadlines[service] {
		return
	}
	f.reportKeys(path, noDeadlineReason, noDeadlineHint, "queue.drop_expired", "queue.min_budget", "cancel")
	if queue.WhenFull == policies.EvictExpired {
		f.reportKeys(path, noDeadlineReason, noDeadlineHint, "queue.when_full")
	}
}

func (f unusedFinder) findInRejections(service *spec.Service) {
	if traits := service.Traits(); !traits.RejectsOnArrival && !traits.RejectsQueued {
		f.reportKeys(service.Path(), "the service rejects nothing", "add a policy that rejects, such as queue.limit",
			"reject_cost", "retry_after", "reject_silently")
	}
	if service.RejectSilently {
		f.reportKeys(service.Path(), "a silent rejection carries no hint", "remove reject_silently or retry_after",
			"retry_after")
	}
}

func (f unusedFinder) findInEndpoints(service *spec.Service) {
	for i, endpoint := range service.Endpoints() {
		path := service.EndpointPath(i)
		targetsEndpoint := func(edge spec.Edge) bool { return f.graph.TargetEndpoint(edge) == endpoint }
		isRoute := i > 0
		if isRoute && !slices.ContainsFunc(f.graph.Incoming[service], targetsEndpoint) {
			f.report(path, "nothing calls it", "name it as the route of a client or a call")
		}
		if len(endpoint.Calls) == 0 {
			f.reportKeys(path, "there are no calls for a hit to skip", "add a call", "cache")
		}
	}
}
