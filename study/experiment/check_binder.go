package experiment

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/qsim/diag"
	"example.com/qsim/internal/config"
	"example.com/qsim/models/metrics"
)

// checkTable is the schema of [check.NAME].
type checkTable struct {
	Name       string          `is:"name"`
	Kind       CheckKind       `key:"kind"`
	Metric     string          `key:"metric" is:"required" example:"\"total.goodput\""`
	Variants   []string        `key:"variant"`
	Window     string          `key:"window" default:"all"`
	Where      *config.Node    `key:"where"`
	Each       bool            `key:"each"`
	RelativeTo *referenceTable `key:"relative_to"`

	Min       *config.Node `key:"min" kinds:"bounds"`
	Max       *config.Node `key:"max" kinds:"bounds"`
	Over      string       `key:"over" kinds:"monotonic" is:"required" example:"\"load\""`
	Tolerance float64      `key:"tolerance" kinds:"monotonic" default:"0.1" max:"1"`
}

// referenceTable is the schema of a check's relative_to. An empty field means the same as the checked value.
type referenceTable struct {
	Variant string `key:"variant"`
	Window  string `key:"window"`
	Metric  string `key:"metric"`
}

// checkContext is what the checks of a file can refer to. A check is validated against everything that the file
// declares, but applies only to the part that is in plan.
type checkContext struct {
	plan         *Plan
	variantNames []string // including those that are not selected
	declaredAxes []Axis   // including those that an override replaces
	allPoints    []*Point // of all variantNames
	overrides    *config.Node
	searchPath   string // see Experiment.searchPath
}

// checkBinder validates table and fills in check.
type checkBinder struct {
	*checkContext
	table  *checkTable
	check  *Check
	report diag.Reporter // takes paths relative to table
}

// readChecks decodes the table check, and binds each entry to the points that it applies to.
func (p *planner) readChecks(context *checkContext) []*Check {
	tree, _ := p.global.Split("check")
	if !p.requireWithinLimit(tree.At("check")) {
		return nil
	}
	var decoded struct {
		Tables []*checkTable `key:"check"`
	}
	decoder := p.newDecoder()
	decoder.Decode(tree, &decoded)
	report := decoder.Reporter(tree)
	var checks []*Check
	for _, table := range decoded.Tables {
		binder := &checkBinder{checkContext: context, table: table, report: report.WithPrefix("check." + table.Name)}
		checks = append(checks, binder.bindCheck())
	}
	p.diagnostics = append(p.diagnostics, decoder.Diagnostics...)
	return checks
}

func (b *checkBinder) bindCheck() *Check {
	b.check = &Check{Name: b.table.Name, Kind: b.table.Kind, Window: b.table.Window, EachReplication: b.table.Each}
	var variants []string
	for _, name := range b.table.Variants {
		variants = append(variants, resolveName("variant", name, b.variantNames, b.report))
	}
	if b.table.RelativeTo != nil {
		b.bindReference(b.table.RelativeTo)
	}
	filters := b.readWhere()
	for _, point := range b.allPoints {
		isVariantIncluded := len(variants) == 0 || slices.Contains(variants, point.Variant)
		if isVariantIncluded && b.matchesFilters(point, filters) {
			b.bindPoint(point)
		}
	}
	if len(b.check.Targets) == 0 {
		b.check.SkipReason = "none of its points ran"
	}
	if b.table.Kind == Monotonic {
		b.bindMonotonic()
	} else {
		b.bindBounds()
	}
	return b.check
}

// resolveName returns the element of names that matches name, ignoring letter case and surrounding space.
// If there is none, it reports an error at key and returns name.
func resolveName(key, name string, names []string, report diag.Reporter) string {
	i := indexFold(names, strings.TrimSpace(name))
	if i < 0 {
		report(key, fmt.Sprintf("there is no %s %q", key, name), diag.Suggest(name, names))
		return name
	}
	return names[i]
}

func (b *checkBinder) bindReference(table *referenceTable) {
	if *table == (referenceTable{}) {
		b.report("relative_to", "is empty, so the value would be divided by itself", "set its variant, window or metric")
	}
	reference := &Reference{Window: cmp.Or(table.Window, b.table.Window)}
	if table.Variant != "" {
		reference.Variant = resolveName("variant", table.Variant, b.variantNames, b.report.WithPrefix("relative_to"))
		if !slices.Contains(b.plan.Variants, reference.Variant) {
			b.check.SkipReason = "it is relative to the variant " + reference.Variant + ", which did not run"
		}
	}
	b.check.RelativeTo = reference
}

// bindPoint validates the check's metrics and windows at point, and makes point a target if it is in the plan.
func (b *checkBinder) bindPoint(point *Point) {
	target := CheckTarget{Point: point, ReferencePoint: point}
	b.check.Metric = resolveMetricAt(point, b.table.Window, b.table.Metric, b.report)
	if reference := b.check.RelativeTo; reference != nil {
		if i := slices.Index(b.variantNames, reference.Variant); i >= 0 {
			pointsPerVariant := len(b.allPoints) / len(b.variantNames)
			target.ReferencePoint = b.allPoints[i*pointsPerVariant+point.gridIndex]
		}
		metric := cmp.Or(b.table.RelativeTo.Metric, b.table.Metric)
		report := b.report.WithPrefix("relative_to")
		reference.Metric = resolveMetricAt(target.ReferencePoint, reference.Window, metric, report)
	}
	if slices.Contains(b.plan.Variants, point.Variant) {
		b.check.Targets = append(b.check.Targets, target)
	}
}

// resolveMetricAt parses metric, and reports an error at the key window or metric if point lacks either.
func resolveMetricAt(point *Point, window, metric string, report diag.Reporter) Metric {
	if len(point.Clients) == 0 || len(point.Services) == 0 || metric == "" {
		return Metric{} // The decoder has reported what is missing.
	}
	reportInVariant := diag.Reporter(func(path, message, hint string) {
		if point.Variant != Baseline {
			message += " in the variant " + point.Variant
		}
		report(path, message, hint)
	})
	resolveName("window", window, point.WindowNames(), reportInVariant)
	return resolveMetric(metric, point.Scopes(), reportInVariant.WithPrefix("metric"))
}

// findDeclaredAxis returns the axis that sweeps path. If there is none it returns nil, and reports an error at key
// unless an override sets path.
func (b *checkBinder) findDeclaredAxis(key, path string) *Axis {
	if i := findAxisIndex(b.declaredAxes, path); i >= 0 {
		return &b.declaredAxes[i]
	}
	if b.overrides.At(path) == nil {
		b.report(key, path+" is not swept", diag.Suggest(path, listAxisPaths(b.declaredAxes)))
	}
	return nil
}

// readWhere validates the check's where, and returns the Value.Cell of each accepted value, by path.
func (b *checkBinder) readWhere() map[string][]string {
	where := b.table.Where
	if where != nil && where.Kind != config.Table {
		b.report("where", where.String()+" is not a table of paths", "write where.PATH = VALUE")
	}
	filters := map[string][]string{}
	for path, node := range where.Leaves(hasKind) {
		if !strings.EqualFold(path, b.searchPath) {
			filters[path] = b.readAcceptedCells(path, node)
		}
	}
	return filters
}

// readAcceptedCells returns the Value.Cell of each value in node, which is the filter on path.
func (b *checkBinder) readAcceptedCells(path string, node *config.Node) []string {
	key := "where." + path
	axis := b.findDeclaredAxis(key, path)
	// A list holds alternatives, unless the swept values are themselves lists.
	items := []*config.Node{node}
	if node.Kind == config.List && (axis == nil || axis.Values[0].node.Kind != config.List) {
		items = node.Items
	}
	if len(items) == 0 {
		b.report(key, "is empty, so the check would apply to no point", "list swept values, or remove it")
	}
	var cells []string
	for _, item := range items {
		value := newValue(item)
		if axis != nil && !slices.ContainsFunc(axis.Values, func(swept Value) bool { return swept.Cell == value.Cell }) {
			b.report(key, value.Label+" is not a swept value", diag.Suggest("", axis.Labels()))
		}
		cells = append(cells, value.Cell)
	}
	return cells
}

// matchesFilters reports whether the swept or overridden value of point at each path of filters is accepted.
func (b *checkBinder) matchesFilters(point *Point, filters map[string][]string) bool {
	for path, cells := range filters {
		var value Value
		if i := findAxisIndex(b.plan.Axes, path); i >= 0 {
			value = point.Values[i]
		} else if override := b.overrides.At(path); override != nil {
			value = newValue(override)
		} else {
			return false
		}
		if !slices.Contains(cells, value.Cell) {
			return false
		}
	}
	return true
}

func (b *checkBinder) bindMonotonic() {
	over := b.table.Over
	if axis := b.findDeclaredAxis("over", over); axis != nil && countOrderedValues(axis.Values) < 2 {
		b.report("over", over+" is swept over fewer than two numbers or durations", "sweep more values, or use min and max")
	}
	b.check.Over = over
	b.check.Tolerance = b.table.Tolerance
	b.check.AxisIndex = findAxisIndex(b.plan.Axes, over)
	if b.check.AxisIndex < 0 {
		b.check.SkipReason = over + " was not swept"
	}
}

// countOrderedValues counts the values that have a position on a numeric axis: numbers, durations and false.
func countOrderedValues(values []Value) int {
	count := 0
	for _, value := range values {
		if !math.IsNaN(value.Number) || value.node.IsUnset() {
			count++
		}
	}
	return count
}

func (b *checkBinder) bindBounds() {
	c := b.check
	c.Min = b.readBound("min", b.table.Min, math.Inf(-1))
	c.Max = b.readBound("max", b.table.Max, math.Inf(1))
	isRatio := c.Metric.Scope != "" && c.Metric.Column.Unit() == metrics.Ratio && c.RelativeTo == nil
	switch {
	case b.table.Min == nil && b.table.Max == nil:
		b.report("", "has neither min nor max", `add min or max, or set kind = "monotonic"`)
	case c.Min > c.Max:
		message := fmt.Sprintf("max (%s) is less than min (%s)", b.table.Max, b.table.Min)
		b.report("max", message, "increase max, or swap the two")
	case isRatio && c.Min > 1:
		b.report("min", fmt.Sprintf("min (%g) is greater than 1, but %s is a ratio", c.Min, c.Metric), "write 99% as 0.99")
	case isRatio && b.table.Max != nil && c.Max > 1:
		b.report("max", fmt.Sprintf("max (%g) is greater than 1, but %s is a ratio", c.Max, c.Metric), "write 5% as 0.05")
	}
}

// readBound returns the number in node, or fallback if node is absent or invalid.
// The bound of a metric in seconds may also be a duration.
func (b *checkBinder) readBound(key string, node *config.Node, fallback float64) float64 {
	if node == nil {
		return fallback
	}
	bound, ok := node.Number()
	// If the metric is unresolved, accept a duration instead of reporting a second error.
	metric := b.check.Metric
	if metric.Scope == "" || metric.Column.Unit() == metrics.Seconds && b.check.RelativeTo == nil {
		bound, ok = node.Quantity()
	}
	if !ok || math.IsNaN(bound) {
		b.report(key, node.String()+" is not a number", "write a number with no quotes or unit, and a ratio as 0.99")
		return fallback
	}
	return bound
}
