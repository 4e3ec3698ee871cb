package experiment

import (
	"example.com/qsim/diag"
	"example.com/qsim/internal/config"
	"example.com/qsim/models/spec"
	"example.com/qsim/models/validate"
)

// unusedSettings finds the settings that have no effect in any phase of any point. The zero value is ready to use.
type unusedSettings struct {
	candidates map[location]diag.Diagnostic // had no effect in at least one phase
	used       map[location]bool            // had an effect in at least one phase
}

// location identifies where a setting was written.
type location struct{ file, path string }

func locateNode(node *config.Node) location {
	if node.Origin == nil {
		return location{}
	}
	return location{file: node.Origin.File, path: node.Origin.Path}
}

// recordPoint classifies the settings of point's events, and those of each phase of runSpec.
func (u *unusedSettings) recordPoint(point *Point, runSpec *spec.Spec, phaseTrees []*config.Node) {
	if u.candidates == nil {
		u.candidates = map[location]diag.Diagnostic{}
		u.used = map[location]bool{}
	}
	for phaseIndex, tree := range phaseTrees {
		u.recordTree(tree, func(report diag.Reporter) { validate.FindUnusedSettings(runSpec, phaseIndex, report) })
	}
	eventTree, _ := point.tree.Split("event")
	u.recordTree(eventTree, func(report diag.Reporter) {
		for _, event := range point.eventTables {
			event.findUnusedSettings(&point.Settings, report.WithPrefix("event."+event.Name))
		}
	})
}

// recordTree adds the paths that findUnused reports to u.candidates, and the rest of tree to u.used.
func (u *unusedSettings) recordTree(tree *config.Node, findUnused func(diag.Reporter)) {
	unusedNodes := map[*config.Node]bool{}
	findUnused(func(path, reason, hint string) {
		if node := tree.At(path); !node.IsUnset() && !unusedNodes[node] {
			unusedNodes[node] = true
			u.candidates[locateNode(node)] = node.NewDiagnostic("", "has no effect, since "+reason, hint)
		}
	})
	u.markUsed(tree, unusedNodes)
}

// markUsed adds the descendants of table to u.used, except the subtrees in unusedNodes.
func (u *unusedSettings) markUsed(table *config.Node, unusedNodes map[*config.Node]bool) {
	for _, field := range table.Fields {
		// The values in an event's set are classified in the phases that they apply to.
		if !unusedNodes[field.Value] && field.Key != "set" {
			u.used[locateNode(field.Value)] = true
			u.markUsed(field.Value, unusedNodes)
		}
	}
}

// listWarnings returns a warning for each candidate that was never used, in no particular order.
func (u *unusedSettings) listWarnings() diag.Diagnostics {
	var warnings diag.Diagnostics
	for location, warning := range u.candidates {
		if !u.used[location] {
			warnings = append(warnings, warning)
		}
	}
	return warnings
}
