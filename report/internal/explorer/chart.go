package explorer

import (
	"example.com/qsim/report/internal/chart"
)

// The approximate number of intervals between ticks on each axis.
const (
	xTickIntervals = 6
	yTickIntervals = 5
)

// interactiveChart has a view for each state of its menus. Menus, Sliders and Follows are indexes of controls.
type interactiveChart struct {
	Menus   []int       `json:"menus"`
	Sliders []int       `json:"sliders"`
	Views   []chartView `json:"views"`
	// Follows lists the sliders whose values lie along the chart's axes: one for a line chart, two for a heat map.
	Follows []int `json:"follows"`
}

// chartView has a frame for each state of its chart's sliders. The frames share the view's axes, so that moving a
// slider changes only the data.
type chartView struct {
	Title  string       `json:"title"`
	X      chartAxis    `json:"x"`
	Y      chartAxis    `json:"y"`
	Frames []chartFrame `json:"frames"`
}

type chartAxis struct {
	Label      string    `json:"label"`
	Unit       string    `json:"unit"`
	Categories []string  `json:"names,omitempty"`
	Low        float64   `json:"low"`
	High       float64   `json:"high"`
	IsLog      bool      `json:"log"`
	Ticks      []float64 `json:"ticks"`
	TickLabels []string  `json:"labels"`
}

// unitNames has the names by which the script selects a number format.
var unitNames = map[chart.Unit]string{chart.Ratio: "share", chart.Seconds: "seconds", chart.RatioDifference: "points"}

// panel is the content of a chart in one state of the controls.
type panel struct {
	// The label of yAxis becomes the title of the view.
	xAxis, yAxis chart.Axis
	series       []chart.Series
	spans        []chart.Span
	callouts     []chart.Callout
	// sliderPositions has the horizontal coordinate of each value of the slider that the chart follows.
	sliderPositions []float64
}

// buildChart returns c with its views, for which it calls buildPanel in every state of c.Menus and c.Sliders.
func (e *Explorer) buildChart(c interactiveChart, buildPanel func(controlState) panel) *interactiveChart {
	for menuState := range e.enumerateStates(e.newState(), c.Menus...) {
		c.Views = append(c.Views, e.buildView(menuState, c.Sliders, buildPanel))
	}
	return &c
}

// buildView returns the view for menuState, with axes that fit the frames of every state of sliders.
func (e *Explorer) buildView(menuState controlState, sliders []int, buildPanel func(controlState) panel) chartView {
	var view chartView
	var xAxis, yAxis chart.Axis
	var xValues, yValues []float64
	for state := range e.enumerateStates(menuState, sliders...) {
		p := buildPanel(state)
		xAxis = p.xAxis
		yAxis = p.yAxis
		if xAxis.End == 0 { // Otherwise the axis has a fixed range.
			for _, s := range p.series {
				xValues = append(xValues, s.X...)
			}
		}
		yValues = append(yValues, chart.MinMax(p.series)...)
		view.Frames = append(view.Frames, e.encodeFrame(p))
	}

	yRange := yAxis.VerticalRange(yValues)
	if yAxis.Categories != nil { // a heat map, whose rows are spaced like its columns
		yRange = yAxis.HorizontalRange(nil)
	}
	view.X = newChartAxis(xAxis, xAxis.HorizontalRange(xValues), xTickIntervals)
	view.Y = newChartAxis(yAxis, yRange, yTickIntervals)
	view.Title = yAxis.Label
	if view.Y.IsLog {
		view.Title += ", log scale"
	}
	return view
}

func newChartAxis(axis chart.Axis, r chart.Range, intervalCount int) chartAxis {
	r, ticks := axis.Ticks(r, intervalCount)
	a := chartAxis{
		Label:      axis.Label,
		Unit:       unitNames[axis.Unit],
		Categories: axis.Categories,
		Low:        r.Low,
		High:       r.High,
		IsLog:      r.IsLog,
	}
	for _, tick := range ticks {
		a.Ticks = append(a.Ticks, tick.Value)
		a.TickLabels = append(a.TickLabels, tick.Label)
	}
	return a
}
