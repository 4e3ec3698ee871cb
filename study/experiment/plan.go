package experiment

import (
	"cmp"
	"slices"
	"strings"

	"example.com/qsim/diag"
	"example.com/qsim/internal/config"
)

// Baseline names the variant that is the file without any variant's changes.
const Baseline = "baseline"

// MaxPoints is the maximum number of points in a plan.
const MaxPoints = 100_000

const (
	maxRuns         = 1_000_000 // per plan
	maxTimelineRows = 1_000_000 // per run
	maxNamedTables  = 1_000     // per group: clients, services, events, windows, variants, checks and so on
)

// Plan is a validated experiment, expanded into the points to run.
type Plan struct {
	Name, Title, Description string
	// Variants names the selected variants, in file order. [Baseline] is first if it is selected.
	Variants []string
	// VariantsFiltered is true if [Experiment.SelectVariants] chose the Variants.
	VariantsFiltered bool
	// Axes lists the swept paths, except those that [Experiment.Set] overrides.
	Axes []Axis
	// Points has every combination of swept values for the first variant, then for the second, and so on.
	Points   []*Point
	Checks   []*Check
	Searches []*Search
	// Warnings reports settings that have no effect in any run, and assumptions made about input files.
	Warnings diag.Diagnostics
	// Inputs lists the measurement files that the runs depend on, in a deterministic order.
	Inputs []Input

	// Resolved is the file with the overrides applied, defaults filled in and sweep ranges expanded.
	Resolved Tree
	// Overrides is the merged patch of all calls of [Experiment.Set].
	Overrides Tree
	Source    Source

	root *config.Node // the file as parsed
}

// RunCount returns the total number of replications of all points.
func (p *Plan) RunCount() int {
	runCount := 0
	for _, point := range p.Points {
		runCount += point.Replications
	}
	return runCount
}

// VariantPoints returns the points of variant, which must be one of p.Variants. The result aliases p.Points.
func (p *Plan) VariantPoints(variant string) []*Point {
	pointCount := len(p.Points) / len(p.Variants)
	start := slices.Index(p.Variants, variant) * pointCount
	return slices.Clip(p.Points[start : start+pointCount])
}

// Counterpart returns the point of variant, which must be one of p.Variants, that has the swept values of point.
func (p *Plan) Counterpart(point *Point, variant string) *Point {
	return p.VariantPoints(variant)[point.gridIndex]
}

// HasBaselineComparison reports whether p runs the baseline and at least one other variant.
func (p *Plan) HasBaselineComparison() bool {
	return len(p.Variants) > 1 && slices.Contains(p.Variants, Baseline)
}

// Plan expands e into points and validates all of them. The error is [diag.Diagnostics].
func (e *Experiment) Plan() (*Plan, error) {
	plan, diagnostics := e.buildPlan()
	if diagnostics != nil {
		return nil, diagnostics
	}
	return plan, nil
}

// PlanWithoutSweep returns a plan with one point per variant and no checks, searches or figures, for an analysis that
// derives its own points. It validates the whole experiment first. The error is [diag.Diagnostics].
func (e *Experiment) PlanWithoutSweep() (*Plan, error) {
	if _, err := e.Plan(); err != nil {
		return nil, err
	}
	plan, diagnostics := e.withoutTables("sweep", "check", "search", "figure").buildPlan()
	if diagnostics != nil {
		appendToMessages(diagnostics, "(without the sweep, which this command ignores)")
		return nil, diagnostics
	}
	return plan, nil
}

func (e *Experiment) buildPlan() (*Plan, diag.Diagnostics) {
	p := newPlanner(e)
	variants := p.readVariants()
	declaredAxes := p.readSweep()
	plan := &Plan{
		Name:             e.Name,
		VariantsFiltered: len(e.selectedVariants) > 0,
		Axes:             p.removeOverriddenAxes(declaredAxes),
		Overrides:        Tree{node: e.overrides},
		Source:           e.source,
		root:             e.root,
	}
	// Variants that are not selected are validated too, and checks and figures may refer to them.
	allPoints := p.buildAllPoints(variants, plan.Axes)
	plan.Variants = p.selectVariants(variants, e.selectedVariants)
	plan.Points = slices.DeleteFunc(slices.Clone(allPoints), func(point *Point) bool {
		return !slices.Contains(plan.Variants, point.Variant)
	})
	plan.Checks = p.readChecks(&checkContext{
		plan:         plan,
		variantNames: listVariantNames(variants),
		declaredAxes: declaredAxes,
		allPoints:    allPoints,
		overrides:    p.overrides,
		searchPath:   e.searchPath,
	})
	p.validateFigures(declaredAxes, allPoints)
	plan.Searches = p.readSearches(e, plan.Checks)
	p.validateRunCount(plan.RunCount())
	if len(p.diagnostics) > 0 {
		return nil, p.diagnostics.SortAndDeduplicate()
	}

	first := allPoints[0]
	plan.Title = cmp.Or(first.Title, e.Name)
	plan.Description = strings.TrimSpace(first.Description)
	plan.Resolved = Tree{node: p.buildResolvedTree(first, plan.Axes)}
	inputs, inputWarnings := p.inputs.listLoaded()
	plan.Inputs = inputs
	plan.Warnings = slices.Concat(
		p.unused.listWarnings(),
		findOverriddenBySweep(variants, plan.Axes),
		inputWarnings,
		findTraceCoverageWarnings(plan.Points),
	).SortAndDeduplicate()
	plan.Source.Inputs = inputs
	if plan.VariantsFiltered {
		plan.Source.Variants = plan.Variants
	}
	return plan, nil
}
