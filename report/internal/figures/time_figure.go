package figures

import (
	"slices"
	"strings"

	"example.com/qsim/models/metrics"
	"example.com/qsim/report/internal/chart"
	"example.com/qsim/report/internal/labels"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/results"
)

const (
	// A sweep with more points than this has no default figure over time.
	maxSweptTimelines = 12
	maxFigureSteps    = 10_000
)

// listTimeFigures returns the default figures over time, which have a column for each point. If they need several
// pages and plan has no sweep, they start with an overview of the goodput at all points.
// A sweep has these figures only if it has events and few points.
func listTimeFigures(plan *experiment.Plan) []Figure[*results.Results] {
	hasEvents := slices.ContainsFunc(plan.Points, func(p *experiment.Point) bool { return len(p.Events) > 0 })
	if len(plan.Axes) > 0 && (!hasEvents || len(plan.Points) > maxSweptTimelines) {
		return nil
	}
	view := newPagedTimeView(plan, maxColumns, isDefaultTimeMetric)
	drawPage := func(_ *results.Results, points []*experiment.Point) *chart.Figure {
		return view.drawSideBySide(points, view.buildDefaultRows())
	}
	figures := paginateTimeView(view, "time", maxColumns, drawPage)
	if len(figures) > 1 && len(plan.Axes) == 0 {
		figures = slices.Insert(figures, 0, newTimeOverview(plan))
	}
	return figures
}

// newTimeOverview returns a grid with the offered load and the goodput of each point in its own panel.
func newTimeOverview(plan *experiment.Plan) Figure[*results.Results] {
	view := newPagedTimeView(plan, maxColumns, func(scope metrics.Scope, column metrics.Column) bool {
		return scope.Kind == metrics.TotalScope && (column == metrics.Offered || column == metrics.Goodput)
	})
	goodputRow := row{axis: ColumnAxis(metrics.Goodput, ""), lines: []Line{offeredLine, goodputLine}}
	return Figure[*results.Results]{
		Name:    overviewName,
		Observe: view.Observe,
		Draw: func(*results.Results) *chart.Figure {
			return finishOverview(view.drawSideBySide(view.Points, []row{goodputRow}), len(plan.Points))
		},
	}
}

// newPagedTimeView returns a view of as many points of plan as MaxPages pages of pointsPerPage can show.
func newPagedTimeView(plan *experiment.Plan, pointsPerPage int, isSelected MetricFilter) *TimeView {
	points := plan.Points[:min(len(plan.Points), MaxPages*pointsPerPage)]
	return NewTimeView(plan, points, maxFigureSteps, isSelected)
}

// paginateTimeView returns the pages of the figure called name, which observes runs through view.
func paginateTimeView[R any](
	view *TimeView, name string, pointsPerPage int, drawPage func(R, []*experiment.Point) *chart.Figure,
) []Figure[R] {
	return paginateFigure(pagedFigure[R, []*experiment.Point]{
		name:        name,
		pages:       splitEvenly(view.Points, pointsPerPage),
		isTruncated: len(view.plan.Points) > len(view.Points),
		observe:     view.Observe,
		drawPage:    drawPage,
	})
}

// drawSideBySide returns a figure with a column for each of points.
func (v *TimeView) drawSideBySide(points []*experiment.Point, rows []row) *chart.Figure {
	f := v.newEmptyFigure(rows)
	for _, point := range points {
		column, unit := v.BuildColumn(point)
		column.Heading = v.describePoint(point, "\n")
		f.Columns = append(f.Columns, column)
		for i, r := range rows {
			f.Rows[i].Panels = append(f.Rows[i].Panels, v.BuildSeries(point, unit, r.lines...))
		}
	}
	return f
}

// drawOverlaid returns a figure with one column, in which each of points has its own style.
// Each of rows must have exactly one line.
func (v *TimeView) drawOverlaid(points []*experiment.Point, rows []row) *chart.Figure {
	f := v.newEmptyFigure(rows)
	column, unit := v.BuildColumn(points...)
	f.Columns = []chart.Column{column}
	for rowIndex, r := range rows {
		var panel []chart.Series
		for pointIndex, point := range points {
			line := Line{Metric: r.lines[0].Metric, Style: pointIndex % chart.StyleCount, HasBand: true}
			if rowIndex == 0 { // The first row's legend applies to every row.
				line.Name = v.describePoint(point, ", ")
			}
			panel = append(panel, v.BuildSeries(point, unit, line)...)
		}
		f.Rows[rowIndex].Panels = [][]chart.Series{panel}
	}
	return f
}

func (v *TimeView) newEmptyFigure(rows []row) *chart.Figure {
	f := &chart.Figure{Title: v.plan.Title, Subtitle: v.Note()}
	for i, r := range rows {
		f.Rows = append(f.Rows, chart.Row{Axis: r.axis, IsTall: i == 0})
	}
	return f
}

// describePoint joins the variant, the swept values and any collapse note of point with separator.
func (v *TimeView) describePoint(point *experiment.Point, separator string) string {
	parts := labels.PointNameParts(v.plan, point)
	if note := v.CollapseNote(point); note != "" {
		parts = append(parts, note)
	}
	return strings.Join(parts, separator)
}
