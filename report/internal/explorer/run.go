package explorer

import (
	"slices"

	"example.com/qsim/models/metrics"
	"example.com/qsim/report/internal/figures"
	"example.com/qsim/report/internal/labels"
	"example.com/qsim/report/internal/summary"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/results"
)

// These limits keep the page of a large sweep to a few megabytes.
const (
	maxTimelineValues = 700_000 // in all charts over time together
	maxTimelineSteps  = 1000
	maxTableRows      = 20_000
	maxHeatMaps       = 12
)

// The columns that are charted for the selected client, and for the selected service.
var (
	clientColumns  = []metrics.Column{metrics.Goodput, metrics.SuccessRatio, metrics.LatencyP99, metrics.AttemptRate}
	serviceColumns = []metrics.Column{metrics.Utilization, metrics.QueueMean, metrics.TasksUp}
)

// RunCharts accumulates the data for the charts of an experiment's page as its runs complete.
type RunCharts struct {
	timeView                    *figures.TimeView // has no points if the plan has too many
	clientScopes, serviceScopes []string
	// omissionNote says what was omitted to limit the size of the page.
	omissionNote string
}

// NewRunCharts returns an empty RunCharts for plan. To stay within maxTimelineValues it first lengthens the time
// steps, then charts fewer scopes, and finally omits the charts over time.
func NewRunCharts(plan *experiment.Plan) *RunCharts {
	scopes := experiment.UnionScopes(plan.Points)
	c := &RunCharts{
		clientScopes:  []string{metrics.Total},
		serviceScopes: labels.ScopeNamesOfKind(scopes, metrics.ServiceScope),
	}
	if clients := labels.ScopeNamesOfKind(scopes, metrics.ClientScope); len(clients) > 1 {
		c.clientScopes = append(c.clientScopes, clients...)
	}

	points := plan.Points
	if c.computeMaxSteps(plan) < figures.MinSteps && len(c.clientScopes)+len(c.serviceScopes) > 2 {
		bottleneck := points[len(points)-1].Capacity().Bottleneck()
		c.clientScopes = []string{metrics.Total}
		c.serviceScopes = []string{bottleneck.Path()}
		c.omissionNote = " To keep this page small, it charts only the total and the bottleneck."
	}
	maxSteps := c.computeMaxSteps(plan)
	if maxSteps < figures.MinSteps/2 {
		points = nil
		c.omissionNote += " There are too many points to chart each one over time."
	}
	c.timeView = figures.NewTimeView(plan, points, maxSteps, c.isCharted)
	return c
}

// computeMaxSteps returns the number of time steps that each series may have, for the current scopes.
func (c *RunCharts) computeMaxSteps(plan *experiment.Plan) int {
	const extraClientSeries = 3 // the offered load, and both edges of the goodput band
	seriesPerPoint := len(c.clientScopes)*(len(clientColumns)+extraClientSeries) +
		len(c.serviceScopes)*len(serviceColumns)
	return min(maxTimelineSteps, maxTimelineValues/(seriesPerPoint*len(plan.Points)))
}

func (c *RunCharts) isCharted(scope metrics.Scope, column metrics.Column) bool {
	if slices.Contains(c.clientScopes, scope.Name) {
		return column == metrics.Offered || slices.Contains(clientColumns, column)
	}
	return slices.Contains(c.serviceScopes, scope.Name) && slices.Contains(serviceColumns, column)
}

// Observe must be called once with each run, in order, before Build.
func (c *RunCharts) Observe(run experiment.Run) { c.timeView.Observe(run) }

// Build returns the explorer for planResults. It ends with a section for each of the first [figures.MaxPages] of
// customFigures, which must have observed the runs.
func (c *RunCharts) Build(planResults *results.Results, customFigures []figures.Figure[*results.Results]) *Explorer {
	b := &runBuilder{Explorer: newExplorer(), RunCharts: c, results: planResults}
	b.addControls()
	if len(planResults.Axes) > 0 {
		b.addSweepSections()
		b.addTables()
	}
	if len(c.timeView.Points) > 0 {
		b.addTimeSection()
	}
	if len(b.Sections) > 0 {
		b.Sections[0].Note += c.omissionNote
	}
	for _, f := range customFigures[:min(len(customFigures), figures.MaxPages)] {
		b.addFigureSection(f.Draw(planResults))
	}
	return b.Explorer
}

// runBuilder builds the Explorer of an experiment's results.
type runBuilder struct {
	*Explorer
	*RunCharts
	results *results.Results
	windows []string

	// These are indexes of controls. The sliders come first, so a sweep axis and its slider have the same index.
	sliders                             []int
	windowMenu, clientMenu, serviceMenu int
}

// addControls adds a slider for each sweep axis, and then the menus. They start at the point and window where the
// first variant does worst, and at its busiest service.
func (b *runBuilder) addControls() {
	worst := b.results.WorstReferenceScore()
	for i, axis := range b.results.Axes {
		worstCell := worst.Point.Values[i].Cell
		worstIndex := slices.IndexFunc(axis.Values, func(v experiment.Value) bool { return v.Cell == worstCell })
		// Avoid the first and the last value if possible, so that the slider can move in both directions.
		startIndex := max(0, min(max(worstIndex, 1), len(axis.Values)-2))
		slider := control{Label: axis.Path, Values: labels.FormatAxisValues(axis), Slider: true, Start: startIndex}
		b.sliders = append(b.sliders, b.addControl(slider))
	}

	b.windows = experiment.UnionWindowNames(b.results.Points)
	if len(b.results.Axes) == 0 { // Only the charts along a sweep depend on the window.
		b.windows = b.windows[:1]
	}
	busiestService := b.results.FindBottleneck(b.results.VariantPoints(b.results.Variants[0])).Scope
	b.windowMenu = b.addControl(control{
		Label:  "window",
		Values: b.windows,
		Start:  max(0, slices.Index(b.windows, worst.Window)),
	})
	b.clientMenu = b.addControl(control{Label: "client", Values: formatScopes(b.clientScopes)})
	b.serviceMenu = b.addControl(control{
		Label:  "service",
		Values: formatScopes(b.serviceScopes),
		Start:  max(0, slices.Index(b.serviceScopes, busiestService)),
	})
}

func formatScopes(scopes []string) []string {
	var names []string
	for _, scope := range scopes {
		names = append(names, labels.FormatScope(scope))
	}
	return names
}

// addTables adds the tables for every state of the sliders, unless they would have more than maxTableRows rows.
func (b *runBuilder) addTables() {
	firstPoint := b.results.Points[0]
	rowsPerPoint := len(firstPoint.WindowNames()) * (len(firstPoint.Scopes()) + len(firstPoint.Clients))
	if len(b.results.Points)*rowsPerPoint > maxTableRows {
		return
	}
	for state := range b.enumerateStates(b.newState(), b.sliders...) {
		b.Tables = append(b.Tables, summary.BuildTables(b.results, b.selectPoints(state), false, maxTableRows))
	}
}

// selectPoints returns the point of each variant at the slider values in state.
func (b *runBuilder) selectPoints(state controlState) []*experiment.Point {
	indexInVariant := 0
	for i, axis := range b.results.Axes {
		indexInVariant = indexInVariant*len(axis.Values) + state[i]
	}
	points := make([]*experiment.Point, len(b.results.Variants))
	for i, variant := range b.results.Variants {
		points[i] = b.results.VariantPoints(variant)[indexInVariant]
	}
	return points
}

// chartedColumn is a column to chart, with the menu that selects its scope.
type chartedColumn struct {
	column metrics.Column
	menu   int      // index of the control
	scopes []string // by value of the menu
}

// selectMetric returns the column's metric for the scope that is selected in state.
func (c chartedColumn) selectMetric(state controlState) experiment.Metric {
	return experiment.Metric{Scope: c.scopes[state[c.menu]], Column: c.column}
}

// listChartedColumns returns the client columns and then the service columns. It omits TasksUp unless varies
// reports true for it at some service.
func (b *runBuilder) listChartedColumns(varies func(experiment.Metric) bool) []chartedColumn {
	var charted []chartedColumn
	for _, column := range clientColumns {
		charted = append(charted, chartedColumn{column: column, menu: b.clientMenu, scopes: b.clientScopes})
	}
	tasksVary := slices.ContainsFunc(b.serviceScopes, func(scope string) bool {
		return varies(experiment.Metric{Scope: scope, Column: metrics.TasksUp})
	})
	for _, column := range serviceColumns {
		if column != metrics.TasksUp || tasksVary {
			charted = append(charted, chartedColumn{column: column, menu: b.serviceMenu, scopes: b.serviceScopes})
		}
	}
	return charted
}
