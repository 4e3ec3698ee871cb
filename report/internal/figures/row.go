package figures

import (
	"example.com/qsim/models/metrics"
	"example.com/qsim/report/internal/chart"
	"example.com/qsim/report/internal/labels"
	"example.com/qsim/study/experiment"
)

// Limits on the rows of a default figure.
const (
	maxClientRows  = 4
	maxServiceRows = 3
)

// Line selects a metric to plot, and how to draw it. It becomes one [chart.Series] for each point or curve, and a
// second one where some replications collapsed.
type Line struct {
	// Name is the legend entry. An empty name has none.
	Name   string
	Metric experiment.Metric
	// Style is a [chart.Series] style.
	Style int
	// HasBand shades the range of the replications, in a plot over time.
	HasBand bool
	// isRelativeToPeak divides the metric by its maximum over time at the same point.
	isRelativeToPeak bool
}

var (
	offeredLine = Line{Name: "offered", Metric: labels.TotalMetric(metrics.Offered), Style: chart.GuideStyle}
	goodputLine = Line{Name: "goodput", Metric: labels.TotalMetric(metrics.Goodput)}
)

func (l Line) withMetric(metric experiment.Metric) Line {
	l.Metric = metric
	return l
}

// row specifies the lines that share one vertical axis.
type row struct {
	axis  chart.Axis
	lines []Line
}

// newMetricRow returns a row with one unnamed line.
func newMetricRow(metric experiment.Metric) row {
	return row{axis: ColumnAxis(metric.Column, labels.ScopeSuffix(metric.Scope)), lines: []Line{{Metric: metric}}}
}
