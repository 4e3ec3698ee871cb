// Package validate finds the errors and the unused settings that involve more than one table or phase of a
// [spec.Spec]. The Validate methods of package spec cover each table alone, and must pass first.
//
// All reported paths are absolute, such as service.api.restart.
package validate

import (
	"fmt"
	"strings"

	"example.com/qsim/diag"
	"example.com/qsim/models/spec"
)

// maxInstanceCount limits the tasks, their calls and the client instances, so that their state fits in a few gigabytes.
const maxInstanceCount = 3_000_000

// NoCycle reports the first cycle in the call graph of system. The target of every client and call must exist.
func NoCycle(system *spec.System, report diag.Reporter) {
	cycle := system.Graph().Cycle
	if cycle == nil {
		return
	}
	var names []string
	for _, edge := range cycle {
		names = append(names, edge.From.Name)
	}
	names = append(names, names[0])
	report(cycle[len(cycle)-1].Path, "closes a cycle: "+strings.Join(names, " → "),
		"remove one of these calls, or split a service in two")
}

// Phases reports the errors in each phase as a whole, and those between consecutive phases.
// Every target and route must exist, and every phase must pass NoCycle.
func Phases(runSpec *spec.Spec, report func(phaseIndex int, path, message, hint string)) {
	for i := range runSpec.Phases {
		system := &runSpec.Phases[i].System
		reportInPhase := func(path, message, hint string) { report(i, path, message, hint) }
		validateRestarts(runSpec, i, reportInPhase)
		validateClientLoads(system, reportInPhase)
		validateInstanceCount(system, reportInPhase)
		validateNoZeroDelayLoop(runSpec, system, reportInPhase)
	}
}

// validateRestarts reports the services that have no restart time, but whose tasks an event adds or kills.
func validateRestarts(runSpec *spec.Spec, phaseIndex int, report diag.Reporter) {
	for i, service := range runSpec.Phases[phaseIndex].Services {
		if phaseIndex > 0 && service.Tasks > runSpec.Phases[phaseIndex-1].Services[i].Tasks {
			service.RequireRestart("a task is added during the run", report.WithPrefix(service.Path()))
		}
		if runSpec.Kills(service) {
			service.RequireRestart("a task is killed", report.WithPrefix(service.Path()))
		}
	}
}

func validateClientLoads(system *spec.System, report diag.Reporter) {
	for _, client := range system.Clients {
		rateOrUsers := client.RateOrUsers(system.Load)
		switch {
		case client.IsClosedLoop() && rateOrUsers > spec.MaxUsers:
			message := fmt.Sprintf("users × load is %.3g, over the limit of 20 million", rateOrUsers)
			report(client.Path()+".users", message, "lower users or load")
		case rateOrUsers > spec.MaxRate:
			message := fmt.Sprintf("rate × load is %.3g, over the limit of one request per nanosecond", rateOrUsers)
			report(client.Path()+".rate", message, "lower rate or load")
		}
	}
}

// validateInstanceCount reports the first setting at which the running total exceeds maxInstanceCount.
func validateInstanceCount(system *spec.System, report diag.Reporter) {
	total := 0
	addInstances := func(path string, count int) {
		wasWithinLimit := total <= maxInstanceCount
		total += count
		if wasWithinLimit && total > maxInstanceCount {
			message := fmt.Sprintf("brings the total of tasks, their calls and client instances to %d, "+
				"over the limit of 3 million", total)
			report(path, message, "lower tasks or instances")
		}
	}
	for _, client := range system.Clients {
		addInstances(client.Path()+".instances", client.Instances)
	}
	for _, service := range system.Services {
		maxTasks := service.Tasks
		if service.Autoscale != nil {
			maxTasks = max(maxTasks, service.Autoscale.Max)
		}
		path := service.Path() + ".tasks"
		addInstances(path, maxTasks)
		for _, endpoint := range service.Endpoints() {
			addInstances(path, maxTasks*len(endpoint.Calls))
		}
	}
}
