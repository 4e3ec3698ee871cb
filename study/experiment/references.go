package experiment

import (
	"fmt"

	"example.com/qsim/diag"
	"example.com/qsim/internal/config"
	"example.com/qsim/models/spec"
	"example.com/qsim/models/validate"
)

// validateReferences checks that every client and call of system, which was decoded from tree, targets a service
// and route that can serve it, and that the calls form no cycle. It reports whether it found no error.
func (p *planner) validateReferences(tree *config.Node, system *spec.System) bool {
	errorCount := len(p.diagnostics)
	for _, service := range system.Services {
		if path := service.Path() + ".workers"; service.HasCalls() && tree.At(path).IsUnset() {
			p.report(tree, path, "is missing, and is required because a worker stays busy during downstream calls",
				"add workers = 100, or the number of requests that one task serves concurrently")
		}
	}
	allTargetsExist := true
	for _, edge := range system.Edges() {
		if i := system.ServiceIndex(edge.Target); i >= 0 {
			p.validateRoute(tree, edge, system.Services[i])
		} else {
			allTargetsExist = false
			p.validateName(tree, edge.Path+".target", "service", edge.Target)
		}
	}
	if allTargetsExist {
		validate.NoCycle(system, p.newReporter(tree))
	}
	return allTargetsExist && len(p.diagnostics) == errorCount
}

// validateRoute reports an edge that names no route of target, or that omits the route when target requires one.
func (p *planner) validateRoute(tree *config.Node, edge spec.Edge, target *spec.Service) {
	routes := tree.At(target.Path() + ".route").Keys()
	switch {
	case target.EndpointIndex(edge.Route) < 0:
		message := fmt.Sprintf("%s has no route named %q", target.Name, edge.Route)
		p.report(tree, edge.Path+".route", message, diag.Suggest(edge.Route, routes))
	case edge.Route == "" && target.Work == nil && len(routes) > 0:
		message := fmt.Sprintf("is missing, and %s has work only in its routes", target.Name)
		p.report(tree, edge.Path+".route", message, diag.Suggest("", routes))
	}
}

// validateFaultTargets reports each fault of event whose target does not exist in system or cannot be affected.
func (p *planner) validateFaultTargets(event *eventTable, tree *config.Node, system *spec.System) {
	path := "event." + event.Name
	p.validateName(tree, path+".kill", "service", event.Kill)
	p.validateName(tree, path+".pause", "service", event.Pause)
	p.validateName(tree, path+".flush", "service", event.Flush)
	p.validateName(tree, path+".wake", "client", event.Wake)
	if i := system.ClientIndex(event.Wake); i >= 0 && !system.Clients[i].IsClosedLoop() {
		p.report(tree, path+".wake", event.Wake+" has no users to wake", "give the client users and think instead of rate")
	}
}

// validateName reports an error at path unless name is empty or is a key of the top-level table group.
// It ignores an empty group, which is reported as missing.
func (p *planner) validateName(tree *config.Node, path, group, name string) {
	if names := tree.At(group).Keys(); name != "" && len(names) > 0 && indexFold(names, name) < 0 {
		p.report(tree, path, fmt.Sprintf("there is no %s named %q", group, name), diag.Suggest(name, names))
	}
}
