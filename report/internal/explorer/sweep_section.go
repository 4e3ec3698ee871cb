package explorer

import (
	"fmt"
	"math"
	"slices"

	"example.com/qsim/models/metrics"
	"example.com/qsim/report/internal/chart"
	"example.com/qsim/report/internal/figures"
	"example.com/qsim/report/internal/labels"
	"example.com/qsim/study/experiment"
)

// sweepBuilder builds the sections that plot results along the sweep axis of highest priority.
type sweepBuilder struct {
	*runBuilder
	sweep     *figures.Sweep
	axisIndex int
}

// addSweepSections adds the line charts along the sweep, and heat maps if a second axis has several values.
func (b *runBuilder) addSweepSections() {
	axisIndexes := figures.AxesByPriority(b.results.Plan)
	s := sweepBuilder{runBuilder: b, sweep: figures.NewSweep(b.results.Plan, axisIndexes[0]), axisIndex: axisIndexes[0]}
	s.addLineSection()
	if len(axisIndexes) > 1 && len(b.results.Axes[axisIndexes[1]].Values) > 1 {
		s.addHeatMapSection(axisIndexes[1])
	}
}

// addLineSection adds a chart for each charted column except the attempt rate, and one for the difference in
// goodput from the baseline.
func (b sweepBuilder) addLineSection() {
	s := &section{Title: "Along " + b.results.Axes[b.axisIndex].Path, Note: b.sweep.Note()}
	for _, charted := range b.listChartedColumns(b.variesBetweenPoints) {
		if charted.column == metrics.AttemptRate {
			continue
		}
		c := interactiveChart{
			Menus:   []int{b.windowMenu, charted.menu},
			Sliders: b.listSlidersExcept(b.axisIndex),
			Follows: []int{b.axisIndex},
		}
		s.Charts = append(s.Charts, b.buildChart(c, func(state controlState) panel {
			return b.buildValuePanel(state, charted.selectMetric(state))
		}))
		if charted.column == metrics.Goodput && b.results.HasBaselineComparison() {
			s.Charts = append(s.Charts, b.buildChart(c, func(state controlState) panel {
				return b.buildDifferencePanel(state, charted.selectMetric(state))
			}))
		}
	}
	b.Sections = append(b.Sections, s)
}

// variesBetweenPoints reports whether metric, in the first replication, differs between any two points.
func (b sweepBuilder) variesBetweenPoints(metric experiment.Metric) bool {
	firstValue := b.results.Values(b.results.Points[0], experiment.AllWindow, metric)[0]
	return slices.ContainsFunc(b.results.Points, func(point *experiment.Point) bool {
		return b.results.Values(point, experiment.AllWindow, metric)[0] != firstValue
	})
}

func (b sweepBuilder) buildValuePanel(state controlState, metric experiment.Metric) panel {
	column := b.selectColumn(state)
	p := b.newLinePanel(column)
	p.yAxis = figures.ColumnAxis(metric.Column, labels.ScopeSuffix(metric.Scope))
	p.series = b.sweep.BuildSeries(b.results, column, figures.Line{Metric: metric}, true)
	return p
}

func (b sweepBuilder) buildDifferencePanel(state controlState, metric experiment.Metric) panel {
	column := b.selectColumn(state)
	p := b.newLinePanel(column)
	p.yAxis = figures.DifferenceAxis(metric.Column, labels.ScopeSuffix(metric.Scope))
	p.series = b.sweep.BuildDifferenceSeries(b.results, column, metric, true)
	return p
}

// newLinePanel returns a panel that has only the horizontal axis of column, and the slider's positions on it.
func (b sweepBuilder) newLinePanel(column figures.SweepColumn) panel {
	xAxis := b.sweep.XAxis(column.Window)
	p := panel{xAxis: xAxis.Axis}
	for i, point := range column.Curves[0].Points {
		p.sliderPositions = append(p.sliderPositions, xAxis.Position(point, i))
	}
	return p
}

// selectColumn returns a curve for each variant, in the window and at the other sliders' values in state.
func (b sweepBuilder) selectColumn(state controlState) figures.SweepColumn {
	curves := make([]figures.Curve, len(b.results.Variants))
	for axisState := range b.enumerateStates(state, b.axisIndex) {
		for variantIndex, point := range b.selectPoints(axisState) {
			curve := &curves[variantIndex]
			curve.Name = point.Variant
			curve.Style = variantIndex
			curve.Points = append(curve.Points, point)
		}
	}
	return figures.SweepColumn{Window: b.windows[state[b.windowMenu]], Curves: curves}
}

func (b sweepBuilder) listSlidersExcept(axisIndexes ...int) []int {
	return slices.DeleteFunc(slices.Clone(b.sliders), func(i int) bool { return slices.Contains(axisIndexes, i) })
}

// addHeatMapSection adds a heat map for each variant, with the sweep axis at yAxisIndex as its vertical axis.
// It shows goodput relative to the ideal, because absolute goodput would mostly show the rise of the load.
func (b sweepBuilder) addHeatMapSection(yAxisIndex int) {
	s := &section{
		Title: b.results.Axes[b.axisIndex].Path + " against " + b.results.Axes[yAxisIndex].Path,
		Note: "Goodput as a fraction of the ideal. A dot marks bimodal replications. " +
			"Select a cell to move the sliders.",
	}
	variants := b.results.Variants
	if len(variants) > maxHeatMaps {
		variants = variants[:maxHeatMaps]
		s.Note += fmt.Sprintf(" Only the first %d variants have a heat map.", maxHeatMaps)
	}
	c := interactiveChart{
		Menus:   []int{b.windowMenu},
		Sliders: b.listSlidersExcept(b.axisIndex, yAxisIndex),
		Follows: []int{b.axisIndex, yAxisIndex},
	}
	for variantIndex, variant := range variants {
		heatMap := b.buildChart(c, func(state controlState) panel {
			return b.buildHeatMapPanel(state, variantIndex, yAxisIndex)
		})
		for i := range heatMap.Views {
			heatMap.Views[i].Title = variant
		}
		s.Charts = append(s.Charts, heatMap)
	}
	b.Sections = append(b.Sections, s)
}

// buildHeatMapPanel returns a panel with one series for each row of cells.
func (b sweepBuilder) buildHeatMapPanel(state controlState, variantIndex, yAxisIndex int) panel {
	p := panel{
		xAxis: newCategoricalAxis(b.results.Axes[b.axisIndex]),
		yAxis: newCategoricalAxis(b.results.Axes[yAxisIndex]),
	}
	for rowState := range b.enumerateStates(state, yAxisIndex) {
		column := b.selectColumn(rowState)
		var cells chart.Series
		for i, point := range column.Curves[variantIndex].Points {
			goodput := b.results.EstimateTotal(point, column.Window, metrics.Goodput).Mean
			idealGoodput := point.NominalLoad(column.Window).IdealGoodput
			label := ""
			if mask := b.results.CollapseMask(point, column.Window); mask != nil {
				label = labels.FormatCollapseCount(mask)
			}
			cells.X = append(cells.X, float64(i))
			cells.Y = append(cells.Y, math.Min(1, goodput/idealGoodput))
			cells.PointLabels = append(cells.PointLabels, label)
		}
		p.series = append(p.series, cells)
	}
	return p
}

func newCategoricalAxis(axis experiment.Axis) chart.Axis {
	return chart.Axis{Label: axis.Path, Categories: labels.FormatAxisValues(axis)}
}
