package figures

import (
	"cmp"
	"slices"

	"example.com/qsim/models/metrics"
	"example.com/qsim/report/internal/chart"
	"example.com/qsim/study/cliff"
)

const (
	cliffPlotsPerRow  = 2
	cliffPlotsPerPage = 6
	// Hysteresis plots share an axis unless their extents differ by more than this factor.
	maxSharedScaleRatio = 5
)

// ForCliffs returns the pages of the figure that has a hysteresis plot for each variant of plan.
func ForCliffs(plan *cliff.Plan) []Figure[*cliff.Results] {
	return paginateFigure(pagedFigure[*cliff.Results, []int]{
		name:     "cliff",
		pages:    splitEvenly(listIndexes(len(plan.Points)), cliffPlotsPerPage),
		drawPage: drawCliffPage,
	})
}

func drawCliffPage(cliffs *cliff.Results, variantIndexes []int) *chart.Figure {
	comparePeaks := func(a, b *cliff.Cliff) int { return cmp.Compare(a.PeakGoodput, b.PeakGoodput) }
	maxPeakGoodput := slices.MaxFunc(cliffs.Cliffs, comparePeaks).PeakGoodput
	// The plot of one small client, or of a much smaller system, would be unreadable on a common absolute scale.
	isRelativeToPeak := slices.ContainsFunc(cliffs.Cliffs, func(c *cliff.Cliff) bool {
		return c.Scope != metrics.Total || c.PeakGoodput > 0 && c.PeakGoodput < maxPeakGoodput/maxSharedScaleRatio
	})

	goodputRow := chart.Row{Axis: ColumnAxis(metrics.Goodput, ""), IsTall: true}
	goodputRow.Axis.IncludeValues = []float64{1.08 * maxPeakGoodput} // leaves a margin above the plateau
	if isRelativeToPeak {
		goodputRow.Axis = chart.Axis{Label: "Goodput, as a fraction of its peak", Unit: chart.Ratio}
	}
	var columns []chart.Column
	for _, i := range variantIndexes {
		c := cliffs.Cliffs[i]
		plot := hysteresisPlot{Cliff: c, maxLoad: chooseMaxLoad(c, cliffs.Cliffs), yDivisor: 1, maxY: maxPeakGoodput}
		if isRelativeToPeak {
			plot.yDivisor = cmp.Or(c.PeakGoodput, 1)
			plot.maxY = 1
		}
		columns = append(columns, plot.buildColumn())
		goodputRow.Panels = append(goodputRow.Panels, plot.buildSeries())
	}

	trigger := "a spike that causes a collapse"
	if cliffs.Event != "" {
		trigger = "the event " + cliffs.Event
	}
	return &chart.Figure{
		Title:      cliffs.Title,
		Subtitle:   "Rising load starts from a healthy state; falling load follows " + trigger + ". Each dot is one run.",
		Columns:    columns,
		Rows:       []chart.Row{goodputRow},
		MaxColumns: cliffPlotsPerRow,
	}
}

// chooseMaxLoad returns the end of the load axis for target: the highest load that must be shown for any cliff in
// all that has the same unit and a similar size.
func chooseMaxLoad(target *cliff.Cliff, all []*cliff.Cliff) float64 {
	requiredLoad := func(c *cliff.Cliff) float64 {
		const featureMargin = 1.5 // beyond the collapse or the peak
		const configuredLoadMargin = 1.05
		maxTestedLoad := c.Rising[len(c.Rising)-1].Load
		switch {
		case c.Collapse != nil:
			configuredLoad := min(c.ConfiguredLoad, maxSharedScaleRatio*c.Collapse.Value)
			return max(featureMargin*c.Collapse.Value, configuredLoadMargin*configuredLoad)
		case c.Behavior == cliff.Degrades && c == target: // A gradual decline is visible only over the whole range.
			return maxTestedLoad
		}
		return min(maxTestedLoad, max(featureMargin*c.PeakLoad, configuredLoadMargin*c.ConfiguredLoad))
	}
	var maxLoad float64
	for _, c := range all {
		if c.Unit == target.Unit && requiredLoad(c) <= maxSharedScaleRatio*requiredLoad(target) {
			maxLoad = max(maxLoad, requiredLoad(c))
		}
	}
	return maxLoad
}
