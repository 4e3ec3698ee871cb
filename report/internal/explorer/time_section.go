package explorer

import (
	"cmp"
	"slices"
	"time"

	"example.com/qsim/models/metrics"
	"example.com/qsim/report/internal/chart"
	"example.com/qsim/report/internal/figures"
	"example.com/qsim/report/internal/labels"
	"example.com/qsim/study/experiment"
)

// addTimeSection adds a chart over time for each charted column, with the variants overlaid.
func (b *runBuilder) addTimeSection() {
	view := b.timeView
	s := &section{Title: "Over time", Note: view.Note()}
	if len(b.results.Axes) > 0 {
		s.Title += ", at the selected " + b.results.Axes[figures.AxesByPriority(b.results.Plan)[0]].Path
	}
	longestPoint := slices.MaxFunc(view.Points, func(p, q *experiment.Point) int {
		return cmp.Compare(p.Duration, q.Duration)
	})
	timeColumn, unit := view.BuildColumn(longestPoint)

	for _, charted := range b.listChartedColumns(view.Varies) {
		buildPanel := func(state controlState) panel {
			metric, points := charted.selectMetric(state), b.selectPoints(state)
			return panel{
				xAxis:  timeColumn.Axis,
				yAxis:  figures.ColumnAxis(metric.Column, labels.ScopeSuffix(metric.Scope)),
				series: buildTimeSeries(view, points, metric, unit),
				spans:  view.BuildSpans(points, unit),
			}
		}
		c := interactiveChart{Menus: []int{charted.menu}, Sliders: b.sliders}
		s.Charts = append(s.Charts, b.buildChart(c, buildPanel))
	}
	b.Sections = append(b.Sections, s)
}

// buildTimeSeries returns metric over time at points, which have one variant each. A chart of goodput or attempts
// starts with the first variant's offered load, for comparison.
func buildTimeSeries(
	view *figures.TimeView, points []*experiment.Point, metric experiment.Metric, unit time.Duration,
) []chart.Series {
	var series []chart.Series
	if metric.Column == metrics.Goodput || metric.Column == metrics.AttemptRate {
		offered := experiment.Metric{Scope: metric.Scope, Column: metrics.Offered}
		line := figures.Line{Name: "offered", Metric: offered, Style: chart.GuideStyle}
		if len(points) > 1 && !view.HasSameOfferedLoad(points, offered) {
			line.Name += " to " + points[0].Variant
		}
		series = view.BuildSeries(points[0], unit, line)
	}
	for variantIndex, point := range points {
		line := figures.Line{
			Name:    point.Variant,
			Metric:  metric,
			Style:   variantIndex % chart.StyleCount,
			HasBand: metric.Column == metrics.Goodput,
		}
		for _, s := range view.BuildSeries(point, unit, line) {
			if s.Role == chart.Collapsed {
				s.Name += ", " + view.CollapseNote(point)
			}
			series = append(series, s)
		}
	}
	return series
}
