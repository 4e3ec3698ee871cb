package experiment

import (
	"fmt"
	"slices"
	"strings"

	"example.com/qsim/diag"
	"example.com/qsim/internal/config"
	"example.com/qsim/models/capacity"
	"example.com/qsim/models/spec"
	"example.com/qsim/policies"
)

// environment is what all points of a plan, and the points derived from them, need in order to be decoded.
type environment struct {
	registry *policies.Registry
	inputs   *inputCache
	// baseSystem is the file's system before any variant, swept value or override. Its load determines the number
	// of keys of a cache that is given by hit ratio. It is nil if the file alone is not a valid system.
	baseSystem *spec.System
}

func (e *environment) newDecoder() *config.Decoder {
	return &config.Decoder{Kinds: e.registry, AfterDecode: e.inputs.attachData}
}

// planner builds points, and accumulates the errors that it finds so that they can be returned together.
type planner struct {
	*environment
	diagnostics diag.Diagnostics
	unused      unusedSettings

	// The trees are nil in a planner that only rebuilds one point.
	base      *config.Node // the file, without the global tables
	overrides *config.Node // the overrides, without the global tables
	global    *config.Node // the global tables, with the overrides applied
}

func newPlanner(e *Experiment) *planner {
	p := &planner{
		environment: &environment{registry: e.registry, inputs: e.sharedInputs},
		diagnostics: slices.Clone(e.diagnostics),
	}
	if p.inputs == nil {
		p.inputs = newInputCache(e.directory, e.storedInputs)
	}
	var globalOverrides *config.Node
	globalOverrides, p.overrides = e.overrides.Split(globalTables...)
	p.global, p.base = e.root.Split(globalTables...)
	p.global = p.applyPatch(p.global, globalOverrides)

	systemTree, _ := p.base.Split(systemKeys...)
	if system := new(spec.System); p.newDecoder().Decode(systemTree, system) {
		p.baseSystem = system
	}
	return p
}

// report records an error at path under node.
func (p *planner) report(node *config.Node, path, message, hint string) {
	p.diagnostics = append(p.diagnostics, node.NewDiagnostic(path, message, hint))
}

// newReporter returns a Reporter that records errors at paths under tree.
func (p *planner) newReporter(tree *config.Node) diag.Reporter {
	return func(path, message, hint string) { p.report(tree, path, message, hint) }
}

// appendToMessages appends note to the message of each of diagnostics, in place.
func appendToMessages(diagnostics diag.Diagnostics, note string) {
	for i := range diagnostics {
		diagnostics[i].Message += " " + note
	}
}

// decode fills *target from table, records any errors, and reports whether there were none.
func (p *planner) decode[T any](table *config.Node, target *T) bool {
	decoder := p.newDecoder()
	ok := decoder.Decode(table, target)
	p.diagnostics = append(p.diagnostics, decoder.Diagnostics...)
	return ok
}

// applyPatch merges patch over base, and records an error for each misspelled table name in patch.
func (p *planner) applyPatch(base, patch *config.Node) *config.Node {
	merged, diagnostics := config.ApplyVariant(base, patch)
	p.diagnostics = append(p.diagnostics, diagnostics...)
	return merged
}

// requireTable reports whether node is a table. Any other value, unless it is absent or false, is an error whose
// hint shows expectedForm.
func (p *planner) requireTable(node *config.Node, expectedForm string) bool {
	if node.IsUnset() {
		return false
	}
	if node.Kind != config.Table {
		p.report(node, "", node.String()+" is not a table", "write "+expectedForm)
		return false
	}
	return true
}

// requireWithinLimit reports whether group has at most maxNamedTables entries, and records an error if it has more.
func (p *planner) requireWithinLimit(group *config.Node) bool {
	if group == nil || len(group.Fields) <= maxNamedTables {
		return true
	}
	message := fmt.Sprintf("has %d entries, over the limit of %d", len(group.Fields), maxNamedTables)
	p.report(group, "", message, "split the experiment")
	return false
}

// rejectGlobalTables returns patch without the global tables, and records an error for each that it had.
// The message starts with subject, which says what patch is.
func (p *planner) rejectGlobalTables(patch *config.Node, subject string) *config.Node {
	global, rest := patch.Split(globalTables...)
	for _, field := range global.Fields {
		p.report(field.Value, "", subject+" cannot change the table "+field.Key, "move it to the top level of the file")
	}
	return rest
}

// buildAllPoints returns every combination of a variant and swept values, or nil if the grid exceeds a limit.
func (p *planner) buildAllPoints(variants []variant, axes []Axis) []*Point {
	pointCount := float64(len(variants)) // The product can overflow an int.
	for _, axis := range axes {
		pointCount *= float64(len(axis.Values))
	}
	if pointCount > MaxPoints {
		message := fmt.Sprintf("gives %.0f points, over the limit of %d", pointCount, MaxPoints)
		p.report(p.global, "sweep", message, "sweep fewer values")
		return nil
	}
	if pointCount > cornerValidationThreshold && !p.validateGridCorners(variants, axes, int(pointCount)) {
		return nil
	}
	var points []*Point
	for _, variant := range variants {
		points = append(points, p.buildVariantPoints(variant, axes, MaxPoints)...)
	}
	return points
}

// buildVariantPoints returns the first maxPointCount points of v on the grid of axes.
func (p *planner) buildVariantPoints(v variant, axes []Axis, maxPointCount int) []*Point {
	variantTree := p.applyPatch(p.base, v.patch)
	var points []*Point
	for values := range enumerateGrid(axes) {
		errorCount := len(p.diagnostics)
		tree := variantTree
		for i, value := range values {
			tree = p.applyPatch(tree, config.WrapAtPath(axes[i].Path, value.node))
		}
		point := &Point{Variant: v.name, Values: values, axes: axes, gridIndex: len(points)}
		p.buildPoint(point, p.applyPatch(tree, p.overrides))
		// Deduplication keeps the first point's copy of an error that all points share, so that copy names no point.
		isFirstPoint := v.name == Baseline && len(points) == 0
		if !isFirstPoint && len(p.diagnostics) > errorCount {
			appendToMessages(p.diagnostics[errorCount:], "(in "+point.String()+")")
		}
		if len(p.diagnostics) > MaxPoints { // Bound the memory that repeated errors take.
			p.diagnostics = p.diagnostics.SortAndDeduplicate()
		}
		points = append(points, point)
		if len(points) == maxPointCount {
			break
		}
	}
	return points
}

// buildPoint decodes tree into point, and validates the settings of every phase of its run.
func (p *planner) buildPoint(point *Point, tree *config.Node) {
	point.tree = tree
	point.environment = p.environment
	for _, group := range namedTableGroups {
		if !p.requireWithinLimit(tree.At(group)) {
			return
		}
	}
	var decoded document
	p.decode(tree, &decoded)
	decoded.SortByName()
	point.setDocument(&decoded)

	const rampEndsOnly = 2 // A ramp whose ends are valid is valid throughout.
	runSpec, phaseTrees := p.buildSpec(point, rampEndsOnly)
	if runSpec == nil {
		return
	}
	p.unused.recordPoint(point, runSpec, phaseTrees)
	p.resolveCacheKeys(&point.System)
}

// resolveCacheKeys sizes the caches of system. It ignores errors, which buildSpec reports for the first phase.
func (e *environment) resolveCacheKeys(system *spec.System) {
	capacity.ResolveCacheKeys(system, e.baseSystem, func(_, _, _ string) {})
}

// validateRunCount records an error if runCount exceeds maxRuns.
func (p *planner) validateRunCount(runCount int) {
	if runCount > maxRuns {
		message := fmt.Sprintf("gives %d runs, over the limit of %d", runCount, maxRuns)
		p.report(p.base, "replications", message, "reduce replications, or sweep fewer values")
	}
}

// buildResolvedTree returns the tree of Plan.Resolved. If the file is valid only with its swept values,
// the tree has those of firstPoint.
func (p *planner) buildResolvedTree(firstPoint *Point, axes []Axis) *config.Node {
	var unswept document
	if !p.newDecoder().Decode(config.Merge(p.base, p.overrides), &unswept) {
		unswept = document{}
		p.newDecoder().Decode(firstPoint.tree, &unswept)
	}
	unswept.SortByName()
	verbatimTables, _ := p.global.Split("variant", "check", "search")
	resolved := config.Merge(config.Encode(&unswept), verbatimTables)
	for _, axis := range axes {
		list := &config.Node{Kind: config.List}
		for _, value := range axis.Values {
			list.Items = append(list.Items, value.node)
		}
		resolved = config.Merge(resolved, config.WrapAtPath("sweep."+axis.Path, list))
	}
	return resolved
}

// indexFold returns the index of the first of names that equals name in any letter case, or -1.
func indexFold(names []string, name string) int {
	return slices.IndexFunc(names, func(candidate string) bool { return strings.EqualFold(candidate, name) })
}
