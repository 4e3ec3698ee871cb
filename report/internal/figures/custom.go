package figures

import (
	"cmp"
	"slices"
	"strings"

	"example.com/qsim/models/metrics"
	"example.com/qsim/report/internal/chart"
	"example.com/qsim/report/internal/labels"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/results"
)

// customFigure is one [figure] table of an experiment, with its metrics grouped into rows.
type customFigure struct {
	experiment.Figure
	rows []row
}

// listCustomFigures returns the pages of the experiment's [figure] tables.
func listCustomFigures(plan *experiment.Plan) []Figure[*results.Results] {
	var figures []Figure[*results.Results]
	for _, figure := range plan.Figures() {
		f := customFigure{Figure: figure, rows: groupIntoRows(figure.Metrics)}
		titledPlan := *plan
		titledPlan.Title = cmp.Or(figure.Title, plan.Title)
		if figure.AxisIndex < 0 {
			figures = append(figures, f.paginateOverTime(&titledPlan)...)
		} else {
			figures = append(figures, f.paginateOverSweep(&titledPlan)...)
		}
	}
	return figures
}

// isOverlaid reports whether the variants share a panel, which they do if each row has only one metric.
// Otherwise each variant has its own column.
func (f customFigure) isOverlaid() bool { return len(f.rows) == len(f.Metrics) }

// columnsPerPage allows up to three blocks of columns on a page if there are few rows, which keeps more of a
// comparison on one page.
func (f customFigure) columnsPerPage() int {
	const maxRowsPerPage, maxBlocksPerPage = 6, 3
	return maxColumns * max(1, min(maxBlocksPerPage, maxRowsPerPage/len(f.rows)))
}

func (f customFigure) paginateOverTime(plan *experiment.Plan) []Figure[*results.Results] {
	pointsPerPage := f.columnsPerPage()
	if f.isOverlaid() {
		pointsPerPage = chart.StyleCount
	}
	view := newPagedTimeView(plan, pointsPerPage, func(scope metrics.Scope, column metrics.Column) bool {
		return slices.Contains(f.Metrics, experiment.Metric{Scope: scope.Name, Column: column})
	})
	view.window = f.Window
	drawPage := func(_ *results.Results, points []*experiment.Point) *chart.Figure {
		if f.isOverlaid() {
			return view.drawOverlaid(points, f.rows)
		}
		return wrapColumns(view.drawSideBySide(points, f.rows))
	}
	return paginateTimeView(view, f.Name, pointsPerPage, drawPage)
}

func (f customFigure) paginateOverSweep(plan *experiment.Plan) []Figure[*results.Results] {
	sweep := NewSweep(plan, f.AxisIndex)
	window := cmp.Or(f.Window, experiment.AllWindow)
	var pages [][]SweepColumn
	if f.isOverlaid() {
		pages = sweep.paginateCurves([]string{window})
	} else {
		pages = splitEvenly(sweep.separateCurves(window), f.columnsPerPage())
	}
	return paginateFigure(pagedFigure[*results.Results, []SweepColumn]{
		name:  f.Name,
		pages: pages,
		drawPage: func(planResults *results.Results, columns []SweepColumn) *chart.Figure {
			return wrapColumns(sweep.drawResults(planResults, columns, f.rows))
		},
	})
}

// groupIntoRows puts metrics that have the same unit in one row, up to the number of distinct styles.
// Metrics with no unit share a row only if they are of the same column.
func groupIntoRows(figureMetrics []experiment.Metric) []row {
	var groups [][]experiment.Metric
	for _, metric := range figureMetrics {
		unit := metric.Column.Unit()
		i := slices.IndexFunc(groups, func(group []experiment.Metric) bool {
			isComparable := group[0].Column.Unit() == unit && (unit != metrics.Number || group[0].Column == metric.Column)
			return isComparable && len(group) < chart.StyleCount
		})
		if i < 0 {
			groups = append(groups, []experiment.Metric{metric})
		} else {
			groups[i] = append(groups[i], metric)
		}
	}
	rows := make([]row, len(groups))
	for i, group := range groups {
		rows[i] = newGroupRow(group)
	}
	return rows
}

// unitTitles has the axis label of a row whose metrics have only their unit in common.
var unitTitles = map[metrics.Unit]string{
	metrics.Count:     "Count",
	metrics.PerSecond: "Per second",
	metrics.Ratio:     "Fraction",
	metrics.Seconds:   "Time",
}

// newGroupRow returns a row with a line for each of rowMetrics. The axis label names what the metrics have in common,
// and each line's name what they do not.
func newGroupRow(rowMetrics []experiment.Metric) row {
	first := rowMetrics[0]
	scopesDiffer := slices.ContainsFunc(rowMetrics, func(m experiment.Metric) bool { return m.Scope != first.Scope })
	columnsDiffer := slices.ContainsFunc(rowMetrics, func(m experiment.Metric) bool { return m.Column != first.Column })

	titleSuffix := ""
	if !scopesDiffer {
		titleSuffix = labels.ScopeSuffix(first.Scope)
	}
	r := row{axis: ColumnAxis(first.Column, titleSuffix)}
	if columnsDiffer {
		r.axis.Label = unitTitles[first.Column.Unit()] + titleSuffix
	}

	for style, metric := range rowMetrics {
		var nameParts []string
		if scopesDiffer {
			nameParts = append(nameParts, formatUniqueScope(metric.Scope, rowMetrics))
		}
		if columnsDiffer {
			nameParts = append(nameParts, strings.ToLower(metric.Column.Title()))
		}
		line := Line{Name: strings.Join(nameParts, ": "), Metric: metric, Style: style, HasBand: len(rowMetrics) == 1}
		r.lines = append(r.lines, line)
	}
	return r
}

// formatUniqueScope returns the short name of scope, or its full path if another scope in rowMetrics has the same
// short name, as client.api and service.api do.
func formatUniqueScope(scope string, rowMetrics []experiment.Metric) string {
	shortName := labels.FormatScope(scope)
	for _, other := range rowMetrics {
		if other.Scope != scope && labels.FormatScope(other.Scope) == shortName {
			return scope
		}
	}
	return shortName
}
