package experiment

import (
	"fmt"
	"slices"
	"strings"

	"example.com/qsim/diag"
	"example.com/qsim/internal/config"
)

// Search requests every value of a path at which a check changes between passing and failing.
type Search struct {
	Name string
	// Path is the setting to vary.
	Path string
	// Low and High are the ends of the range, with Low.Number < High.Number.
	Low, High Value
	// IsInteger is true if Path accepts only integers.
	IsInteger bool
	// Check is bound to points in which Path is Low and is not swept. [Check.With] moves them to another value.
	Check *Check
	// Variants names the selected variants that Check applies to. Each is searched separately.
	Variants []string
}

// NewValue returns the Value of s.Path that is number, in seconds if the range has durations.
func (s *Search) NewValue(number float64) Value {
	if s.Low.IsDuration {
		return newValue(&config.Node{Kind: config.Duration, Int: int64(durationFromSeconds(number))})
	}
	return newValue(&config.Node{Kind: config.Float, Float: number})
}

// NewOverride returns the Override that sets s.Path to number, in seconds if the range has durations.
func (s *Search) NewOverride(number float64) Override {
	if s.Low.IsDuration {
		return Set(s.Path, durationFromSeconds(number))
	}
	return Set(s.Path, number)
}

// searchTable is the schema of [search.NAME].
type searchTable struct {
	Name  string       `is:"name"`
	Vary  string       `key:"vary" is:"required" example:"\"service.api.queue.limit\""`
	From  *config.Node `key:"from" is:"required" example:"0"`
	To    *config.Node `key:"to" is:"required" example:"1000"`
	Check string       `key:"check" is:"required" example:"\"NAME\""`
}

// Validate reports a range that is not two different numbers or two different durations.
func (s *searchTable) Validate(report diag.Reporter) {
	if s.From == nil || s.To == nil {
		return
	}
	validateRangeValue("from", s.From, s.From, report)
	validateRangeValue("to", s.To, s.From, report)
	if newValue(s.From).Number == newValue(s.To).Number {
		report("to", fmt.Sprintf("to (%s) equals from (%s)", s.To, s.From), "widen the range")
	}
}

// readSearches decodes the table search, and binds each entry to one of checks, which are those of e.
func (p *planner) readSearches(e *Experiment, checks []*Check) []*Search {
	tree, _ := p.global.Split("search")
	var decoded struct {
		Tables []*searchTable `key:"search"`
	}
	if !p.requireWithinLimit(tree.At("search")) || !p.decode(tree, &decoded) {
		return nil
	}
	var searches []*Search
	for _, table := range decoded.Tables {
		search := &Search{
			Name: table.Name,
			Path: p.canonicalizePath(strings.TrimSpace(table.Vary)),
			Low:  newValue(table.From),
			High: newValue(table.To),
		}
		if search.Low.Number > search.High.Number {
			search.Low, search.High = search.High, search.Low
		}
		report := p.newReporter(tree).WithPrefix("search." + table.Name)
		check := findCheck(checks, table.Check)
		keys := strings.Split(search.Path, ".")
		switch {
		case check == nil:
			message := fmt.Sprintf("there is no check %q", table.Check)
			report("check", message, diag.Suggest(table.Check, p.global.At("check").Keys()))
		case slices.Contains(globalTables, keys[0]) || slices.Contains(keys, ""):
			report("vary", fmt.Sprintf("%q is not the path of a setting", table.Vary), `write a path such as "load"`)
		case check.Kind == Monotonic && strings.EqualFold(strings.TrimSpace(check.Over), search.Path):
			message := fmt.Sprintf("%s is also the path in check.%s.over", search.Path, check.Name)
			report("vary", message, "vary another path, or use a check with min or max")
		case len(p.diagnostics) == 0:
			p.bindSearch(search, e, check, tree.At("search."+table.Name+".vary").Origin)
		}
		searches = append(searches, search)
	}
	return searches
}

// findCheck returns the check with name, ignoring letter case and surrounding space, or nil.
func findCheck(checks []*Check, name string) *Check {
	for _, check := range checks {
		if strings.EqualFold(check.Name, strings.TrimSpace(name)) {
			return check
		}
	}
	return nil
}

// bindSearch validates e at both ends of the range, and fills in the Variants, Check and IsInteger of search.
// Errors in the varied setting are located at origin.
func (p *planner) bindSearch(search *Search, e *Experiment, check *Check, origin *config.Origin) {
	for _, target := range check.Targets {
		if !slices.Contains(search.Variants, target.Point.Variant) {
			search.Variants = append(search.Variants, target.Point.Variant)
		}
	}
	planAt := func(number float64) (*Plan, diag.Diagnostics) {
		node := search.NewValue(number).node
		node.Origin = origin
		varied := e.withoutTables("search", "figure")
		varied.overrides = config.Merge(varied.overrides, config.WrapAtPath(search.Path, node))
		varied.selectedVariants = nil // The check may be relative to a variant that is not selected.
		varied.sharedInputs = p.inputs
		varied.searchPath = search.Path
		return varied.buildPlan()
	}
	low := search.Low.Number
	high := search.High.Number
	for _, end := range []float64{low, high} {
		plan, diagnostics := planAt(end)
		if diagnostics != nil {
			appendToMessages(diagnostics, fmt.Sprintf("(with %s = %s)", search.Path, search.NewValue(end).Label))
			p.diagnostics = append(p.diagnostics, diagnostics...)
			return
		}
		if end == low {
			search.Check = findCheck(plan.Checks, check.Name)
		}
	}
	_, fractionDiagnostics := planAt(low + min(0.5, (high-low)/2))
	search.IsInteger = fractionDiagnostics != nil && !search.Low.IsDuration
}
