package experiment

import (
	"fmt"
	"slices"
	"strings"

	"example.com/qsim/diag"
)

const (
	// timeAxisName is the x of a figure that plots the timeline.
	timeAxisName = "time"
	// maxFigureMetrics is the number of series that remain distinguishable in one figure.
	maxFigureMetrics = 24
)

// Figure is a custom chart that the file requests, resolved against a [Plan].
type Figure struct {
	Name, Title string
	// AxisIndex is the index of the x axis in the plan's Axes, or -1 for time.
	AxisIndex int
	Metrics   []Metric
	// Window is the window measured at each swept value, or the part of the timeline to show. It has the letter case
	// of the window's definition, and is empty if the file names none.
	Window string
}

// Figures returns the custom figures, except those whose axis, window or every metric was removed by
// [Experiment.Set] or [Experiment.SelectVariants].
func (p *Plan) Figures() []Figure {
	var figures []Figure
	for _, table := range p.Points[0].figures {
		isDrawable := true
		figure := table.resolveFigure(p.Axes, p.Points, func(key, _, _ string) {
			if key != "y" { // The other metrics can still be drawn.
				isDrawable = false
			}
		})
		if isDrawable && len(figure.Metrics) > 0 {
			figures = append(figures, figure)
		}
	}
	return figures
}

// figureTable is the schema of [figure.NAME].
type figureTable struct {
	Name   string   `is:"name"`
	Title  string   `key:"title"`
	X      string   `key:"x" default:"\"time\""` // timeAxisName or a swept path
	Y      []string `key:"y" is:"required" example:"[\"total.goodput\"]"`
	Window string   `key:"window"`
}

// Validate reports a list of metrics that is empty or too long.
func (f *figureTable) Validate(report diag.Reporter) {
	switch {
	case len(f.Y) == 0:
		report("y", "is empty", `list at least one metric, as in y = ["total.goodput"]`)
	case len(f.Y) > maxFigureMetrics:
		message := fmt.Sprintf("has %d metrics, over the limit of %d", len(f.Y), maxFigureMetrics)
		report("y", message, "move some of them to another figure")
	}
}

// validateFigures checks that the figures resolve, and are the same in all points. Because that requires valid
// points, it does nothing if an error has been recorded.
func (p *planner) validateFigures(declaredAxes []Axis, allPoints []*Point) {
	if len(p.diagnostics) > 0 {
		return
	}
	first := allPoints[0]
	figureTree := first.tree.At("figure")
	if !p.requireWithinLimit(figureTree) {
		return
	}
	for _, table := range first.figures {
		table.resolveFigure(declaredAxes, allPoints, p.newReporter(first.tree).WithPrefix("figure."+table.Name))
	}
	for _, point := range allPoints {
		for path, node := range point.tree.At("figure").Leaves(nil) {
			if node != figureTree.At(path) {
				p.report(node, "", "cannot differ between points, since a figure shows all of them",
					"set it at the top level of the file")
			}
		}
	}
}

// resolveFigure looks up the names in f. It reports each that is unknown at the key x, y or window.
func (f *figureTable) resolveFigure(axes []Axis, points []*Point, report diag.Reporter) Figure {
	figure := Figure{Name: f.Name, Title: f.Title, AxisIndex: findAxisIndex(axes, f.X)}
	if figure.AxisIndex < 0 && !strings.EqualFold(strings.TrimSpace(f.X), timeAxisName) {
		choices := append([]string{timeAxisName}, listAxisPaths(axes)...)
		report("x", fmt.Sprintf("%q is neither time nor a swept path", f.X), diag.Suggest(f.X, choices))
	}
	if f.Window != "" {
		figure.Window = resolveName("window", f.Window, UnionWindowNames(points), report)
	}
	scopes := UnionScopes(points)
	for _, text := range f.Y {
		metric := resolveMetric(text, scopes, report.WithPrefix("y"))
		if metric != (Metric{}) && !slices.Contains(figure.Metrics, metric) {
			figure.Metrics = append(figure.Metrics, metric)
		}
	}
	return figure
}
