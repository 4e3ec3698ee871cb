package live

import (
	"fmt"
	"os/exec"
	"slices"

	"example.com/qsim/diag"
	"example.com/qsim/models/spec"
	"example.com/qsim/study/experiment"
)

// Limits on one run.
const (
	maxTaskCount     = 200    // in all services; each task is a server with its own port
	maxInstanceCount = 10_000 // in one client
)

const (
	unsupportedPrefix = "not supported by qsim live, because "
	unsupportedHint   = "remove it, or use qsim run"
)

// ValidatePlan returns a [diag.Diagnostics] if the load generator is not installed, or if any point has settings that
// a live run cannot reproduce.
func (c Config) ValidatePlan(plan *experiment.Plan) error {
	var diagnostics diag.Diagnostics
	if c.LoadGenerator != nil {
		if _, err := exec.LookPath(c.LoadGenerator.Name); err != nil {
			diagnostics = append(diagnostics, diag.Diagnostic{
				File:    "--load-with",
				Message: c.LoadGenerator.Name + " is not on the PATH",
				Hint:    "install it, or omit the flag",
			})
		}
	}
	for _, point := range plan.Points {
		runSpec, err := point.BuildSpec()
		if err != nil {
			return err
		}
		c.validateSpec(runSpec, func(path, message, hint string) {
			diagnostics = append(diagnostics, point.NewDiagnostic(path, message, hint))
		})
		diagnostics = diagnostics.SortAndDeduplicate()
	}
	if len(diagnostics) > 0 {
		return diagnostics
	}
	return nil
}

// validateSpec reports the settings of runSpec with which a live run would not behave as the simulator does.
func (c Config) validateSpec(runSpec *spec.Spec, report diag.Reporter) {
	for _, fault := range runSpec.Faults {
		report("event."+fault.Name, unsupportedPrefix+"it applies only the events that set a value", unsupportedHint)
	}
	for i := range runSpec.Phases {
		validatePhase(&runSpec.Phases[i], &runSpec.Phases[0], report)
	}
	if c.LoadGenerator != nil {
		c.LoadGenerator.validateSpec(runSpec, report)
	}
}

func validatePhase(phase, firstPhase *spec.Phase, report diag.Reporter) {
	for _, group := range phase.Groups {
		const message = unsupportedPrefix + "all tasks of a service have the same settings"
		report("event."+group.Name+".share", message, unsupportedHint)
	}
	taskCount := 0
	for i, service := range phase.Services {
		validateService(service, firstPhase.Services[i].Tasks, report.WithPrefix(service.Path()))
		taskCount += service.Tasks
		if taskCount > maxTaskCount {
			message := fmt.Sprintf("brings the total to %d tasks, over qsim live's limit of %d", taskCount, maxTaskCount)
			report(service.Path()+".tasks", message, "divide the tasks and the load by the same factor")
		}
	}
	for _, edge := range phase.Edges() {
		validateCaller(edge, phase.Services[phase.ServiceIndex(edge.Target)], report.WithPrefix(edge.Path))
	}
}

func validateService(service *spec.Service, initialTaskCount int, report diag.Reporter) {
	const serversAreFixed = "its servers run from the start of a run to the end"
	reportUnsupported := func(key, reason string) { report(key, unsupportedPrefix+reason, unsupportedHint) }
	if service.Crash.IsEnabled() {
		reportUnsupported("crash", serversAreFixed)
	}
	if service.Autoscale != nil {
		reportUnsupported("autoscale", serversAreFixed)
	}
	if service.Tasks != initialTaskCount {
		change := fmt.Sprintf(", but an event changes tasks from %d to %d", initialTaskCount, service.Tasks)
		reportUnsupported("tasks", serversAreFixed+change)
	}
	if service.Cores > 0 && service.Cores < float64(service.Workers) {
		comparison := fmt.Sprintf("cores (%g) is less than workers (%d)", service.Cores, service.Workers)
		reportUnsupported("cores", comparison+", and sleeping handlers do not contend for cores")
	}
	if service.Cache != nil {
		reportUnsupported("cache", "its handlers store no data")
	}
	if i := slices.IndexFunc(service.Routes, func(route *spec.Route) bool { return route.Cache != nil }); i >= 0 {
		reportUnsupported("route", fmt.Sprintf("route %q has a cache, and handlers store no data", service.Routes[i].Name))
	}
	if service.Queue.Shared {
		reportUnsupported("queue.shared", "a guard has one queue for one process")
	}
	if service.RejectCost > 0 {
		reportUnsupported("reject_cost", "a guard rejects without using a worker")
	}
	if service.RejectSilently {
		reportUnsupported("reject_silently", "a guard always responds")
	}
}

func validateCaller(edge spec.Edge, target *spec.Service, report diag.Reporter) {
	// A caller that times out disconnects, which reveals the deadline that send_deadline = false would hide.
	targetUsesDeadline := target.Traits().UsesDeadline || target.Cancel
	if edge.HasTimeout() && !edge.SendsDeadline() && targetUsesDeadline {
		reason := target.Path() + " acts on deadlines, and a guard treats a disconnect as an expired deadline"
		report("send_deadline", unsupportedPrefix+reason, unsupportedHint)
	}
	// A caller can cancel a hedge only by disconnecting, so the target must act on that in its queue and its handler.
	targetHonorsCancel := target.Queue.DropsExpired() && target.Cancel
	if edge.Hedge != nil && edge.Hedge.Cancel && !targetHonorsCancel {
		hint := fmt.Sprintf("set %[1]s.queue.drop_expired = true and %[1]s.cancel = true, or use qsim run", target.Path())
		report("hedge.cancel", unsupportedPrefix+target.Path()+" ignores canceled requests", hint)
	}
	if edge.Client != nil && edge.Client.Instances > maxInstanceCount {
		message := fmt.Sprintf("instances (%d) is over qsim live's limit of %d", edge.Client.Instances, maxInstanceCount)
		report("instances", message, "lower it, or use qsim run")
	}
}
