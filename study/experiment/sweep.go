package experiment

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/qsim/diag"
	"example.com/qsim/internal/config"
	"example.com/qsim/internal/format"
)

// namedTableGroups are the keys under which the next key is a name that the user chose.
var namedTableGroups = []string{"client", "service", "event", "window", "call", "route"}

// readSweep returns an axis for each path of the table sweep that has at least one value.
func (p *planner) readSweep() []Axis {
	table := p.global.At("sweep")
	if !p.requireTable(table, "[sweep], followed by PATH = [VALUES]") {
		return nil
	}
	var axes []Axis
	for path, node := range p.rejectGlobalTables(table, "a sweep").Leaves(isRange) {
		if node.IsUnset() {
			continue
		}
		if values := p.readSweptValues(node); len(values) > 0 {
			axes = append(axes, Axis{Path: p.canonicalizePath(path), Values: values})
		}
	}
	return axes
}

// readSweptValues returns the values of a list or a range, and records an error for each duplicate.
func (p *planner) readSweptValues(node *config.Node) []Value {
	var values []Value
	seen := map[string]bool{}
	for _, item := range p.expandListOrRange(node) {
		located := *item
		located.Origin = node.Origin
		value := newValue(&located)
		if seen[value.Cell] {
			p.report(node, "", fmt.Sprintf("contains %s more than once", value.Label), "remove the duplicate")
		}
		seen[value.Cell] = true
		values = append(values, value)
	}
	return values
}

// removeOverriddenAxes returns axes without those whose value an override replaces completely.
func (p *planner) removeOverriddenAxes(axes []Axis) []Axis {
	return slices.DeleteFunc(slices.Clone(axes), func(axis Axis) bool {
		override := p.overrides.At(axis.Path)
		firstValue := axis.Values[0].node
		// Overriding one key of a swept table leaves its other keys swept.
		if override != nil && config.Merge(firstValue, override) != override {
			return false
		}
		swept := config.Merge(p.base, config.WrapAtPath(axis.Path, firstValue))
		return config.Overrides(swept, p.overrides, axis.Path)
	})
}

// canonicalizePath returns path with names in the letter case of the file, and all other keys in lower case.
func (p *planner) canonicalizePath(path string) string {
	keys := strings.Split(p.base.CanonicalPath(path), ".")
	for i := range keys {
		if i == 0 || !slices.Contains(namedTableGroups, keys[i-1]) {
			keys[i] = strings.ToLower(keys[i])
		}
	}
	return strings.Join(keys, ".")
}

// isRange distinguishes { from, to, step } from a swept path that ends in one of those keys, such as window.w.from.
func isRange(node *config.Node) bool {
	rangeKeys, _ := node.Split("from", "to", "step")
	return slices.ContainsFunc(rangeKeys.Fields, func(field config.Field) bool {
		return field.Value.Kind != config.List && field.Value.Kind != config.Table
	})
}

// expandListOrRange returns the items of node. It records an error if node is empty or is a scalar.
func (p *planner) expandListOrRange(node *config.Node) []*config.Node {
	switch {
	case node.Kind == config.List && len(node.Items) > 0:
		return node.Items
	case node.Kind == config.Table && len(node.Fields) > 0:
		return p.expandRange(node)
	case node.Kind == config.List || node.Kind == config.Table:
		p.report(node, "", "has no values", "add values, or remove it")
	default:
		p.report(node, "", node.String()+" is not a list or a range", "write [A, B, C] or { from = A, to = B, step = C }")
	}
	return nil
}

// rangeTable is the schema of a swept range. The values are all numbers or all durations.
type rangeTable struct {
	From *config.Node `key:"from" is:"required"`
	To   *config.Node `key:"to" is:"required"`
	Step *config.Node `key:"step" is:"required"`
}

// Validate reports values of the wrong type, and a step of zero.
func (r *rangeTable) Validate(report diag.Reporter) {
	if r.From == nil || r.To == nil || r.Step == nil {
		return
	}
	validateRangeValue("from", r.From, r.From, report)
	validateRangeValue("to", r.To, r.From, report)
	if !validateRangeValue("step", r.Step, r.From, report) {
		return
	}
	if step, _ := r.Step.Quantity(); step == 0 {
		report("step", "step is 0", "use a positive step")
	}
}

// validateRangeValue reports an error at key, and returns false, unless value is a finite number or duration of the
// same type as from.
func validateRangeValue(key string, value, from *config.Node, report diag.Reporter) bool {
	number, ok := value.Quantity()
	if !ok || math.IsNaN(number) || math.IsInf(number, 0) {
		report(key, value.String()+" is not a number or a duration", `write a value such as 100 or "250ms"`)
		return false
	}
	if newValue(value).IsDuration != newValue(from).IsDuration {
		message := fmt.Sprintf("%s (%s) and from (%s) have different types", key, value, from)
		report(key, message, "give all of the values a unit, or none of them")
		return false
	}
	return true
}

// expandRange returns the values of the range at node, which can descend. The last value is always its to.
func (p *planner) expandRange(node *config.Node) []*config.Node {
	const (
		stepCountTolerance = 1e-9 // Rounding error must not add a step just before the end.
		significantDigits  = 13   // Gives 0.3 instead of 0.30000000000000004.
	)
	var table rangeTable
	if !p.decode(node, &table) {
		return nil
	}
	from, _ := table.From.Quantity()
	to, _ := table.To.Quantity()
	step, _ := table.Step.Quantity()
	step = math.Copysign(step, to-from)
	stepCount := math.Ceil((to-from)/step - stepCountTolerance)
	if stepCount >= MaxPoints {
		message := fmt.Sprintf("gives %.0f values, over the limit of %d points", stepCount+1, MaxPoints)
		p.report(node, "step", message, "increase step")
		return nil
	}
	_, isDuration := table.From.Duration()
	var items []*config.Node
	for i := range int(stepCount) {
		number := from + float64(float64(i)*step)
		if isDuration {
			items = append(items, &config.Node{Kind: config.Duration, Int: int64(durationFromSeconds(number))})
		} else {
			items = append(items, &config.Node{Kind: config.Float, Float: format.RoundSignificant(number, significantDigits)})
		}
	}
	return append(items, table.To)
}
