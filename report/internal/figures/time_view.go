package figures

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"example.com/qsim/internal/format"
	"example.com/qsim/models/metrics"
	"example.com/qsim/models/spec"
	"example.com/qsim/policies"
	"example.com/qsim/report/internal/chart"
	"example.com/qsim/report/internal/labels"
	"example.com/qsim/study/experiment"
)

// TimeView builds the series of some points of a plan over time. It aggregates the runs as they are observed, so
// that no run stays in memory. All runs must be observed before any other method is called.
type TimeView struct {
	// Points are the points that the view covers.
	Points []*experiment.Point

	plan            *experiment.Plan
	window          string // limits the plotted time range, if not empty
	timelineByPoint map[*experiment.Point]*timeline
}

// MetricFilter reports whether a [TimeView] keeps the values of column in scope.
type MetricFilter func(scope metrics.Scope, column metrics.Column) bool

// NewTimeView returns a view of points that keeps the metrics for which isSelected returns true, downsampled to at
// most maxSteps time steps.
func NewTimeView(plan *experiment.Plan, points []*experiment.Point, maxSteps int, isSelected MetricFilter) *TimeView {
	v := &TimeView{Points: points, plan: plan, timelineByPoint: map[*experiment.Point]*timeline{}}
	for _, point := range points {
		v.timelineByPoint[point] = &timeline{maxSteps: maxSteps, isSelected: isSelected}
	}
	return v
}

// Observe adds run to the view, or ignores it if its point is not in v.Points.
// The replications of a point must be observed in order.
func (v *TimeView) Observe(run experiment.Run) {
	if t := v.timelineByPoint[run.Point]; t != nil {
		t.addRun(run)
	}
}

// Note returns sentences that give the number of replications, and explain the bands and any downsampling.
func (v *TimeView) Note() string {
	note := labels.ReplicationNote(v.plan, "bands span the lowest to the highest.")
	var longestStep time.Duration
	for _, t := range v.timelineByPoint {
		if t.intervalsPerStep > 1 {
			longestStep = max(longestStep, t.stepDuration)
		}
	}
	if longestStep > 0 {
		note += " Values are averaged over up to " + format.Seconds(longestStep.Seconds(), 3) + "."
	}
	if slices.ContainsFunc(v.Points, func(p *experiment.Point) bool { return p.Replications > maxPlottedReplications }) {
		note += fmt.Sprintf(" Only the first %d replications are drawn.", maxPlottedReplications)
	}
	return note
}

// CollapseNote says how many replications of point collapsed. It is empty unless they are bimodal.
func (v *TimeView) CollapseNote(point *experiment.Point) string {
	t := v.timelineByPoint[point]
	switch {
	case t.collapseMask == nil:
		return ""
	case t.collapseWindow == experiment.AllWindow:
		return labels.FormatCollapseCount(t.collapseMask)
	}
	return labels.FormatCollapseCount(t.collapseMask) + " in window " + t.collapseWindow
}

// plottedRange returns the view's window at point, or the whole run if point has no such window.
func (v *TimeView) plottedRange(point *experiment.Point) spec.Window {
	if window := point.Window(v.window); window.To > 0 {
		return window
	}
	return spec.Window{To: point.Duration}
}

// BuildColumn returns a column whose time axis covers all of points, with their events shaded.
// unit is the duration of 1 on that axis.
func (v *TimeView) BuildColumn(points ...*experiment.Point) (column chart.Column, unit time.Duration) {
	from, to := v.plottedRange(points[0]).From, v.plottedRange(points[0]).To
	for _, point := range points[1:] {
		from = min(from, v.plottedRange(point).From)
		to = max(to, v.plottedRange(point).To)
	}
	unitName, unit := chooseTimeUnit(to)
	return chart.Column{
		Axis:  chart.Axis{Label: "Time (" + unitName + ")", Start: toUnits(from, unit), End: toUnits(to, unit)},
		Spans: v.BuildSpans(points, unit),
	}, unit
}

// chooseTimeUnit returns the unit of a time axis that ends at end.
func chooseTimeUnit(end time.Duration) (name string, unit time.Duration) {
	name, unitsPerSecond := format.TimeUnit(end.Seconds())
	if name == "min" && end <= 30*time.Minute { // An experiment this short usually gives its event times in seconds.
		return "s", time.Second
	}
	return name, time.Duration(math.Round(float64(time.Second) / unitsPerSecond))
}

func toUnits(d, unit time.Duration) float64 { return float64(d) / float64(unit) }

// BuildSpans returns a span for each distinct event of points in the plotted time range, ordered by start time.
func (v *TimeView) BuildSpans(points []*experiment.Point, unit time.Duration) []chart.Span {
	var spans []chart.Span
	for _, point := range points {
		plotted := v.plottedRange(point)
		for _, event := range point.Events {
			end := event.Until
			if end == policies.Never { // A permanent change would shade the rest of the plot.
				end = event.At + event.Ramp
			}
			span := chart.Span{Name: event.Name, From: toUnits(event.At, unit), To: toUnits(min(end, plotted.To), unit)}
			isVisible := event.At < plotted.To && (event.At >= plotted.From || end > plotted.From)
			if isVisible && !slices.Contains(spans, span) {
				spans = append(spans, span)
			}
		}
	}
	slices.SortStableFunc(spans, func(a, b chart.Span) int { return cmp.Compare(a.From, b.From) })
	return spans
}

// BuildSeries returns the series that plot lines at point, with time in multiples of unit. If the replications are
// bimodal, each line that is not a guide has a second series for those that collapsed.
func (v *TimeView) BuildSeries(point *experiment.Point, unit time.Duration, lines ...Line) []chart.Series {
	t, plotted := v.timelineByPoint[point], v.plottedRange(point)
	start, _ := slices.BinarySearch(t.stepMidpointsNs, float64(plotted.From))
	end, _ := slices.BinarySearch(t.stepMidpointsNs, float64(plotted.To))
	// scalePlotted returns the values in the plotted time range, divided by divisor.
	scalePlotted := func(values []float64, divisor float64) []float64 {
		if values == nil {
			return nil
		}
		scaled := make([]float64, end-start)
		for i := range scaled {
			scaled[i] = values[start+i] / divisor
		}
		return scaled
	}
	times := scalePlotted(t.stepMidpointsNs, float64(unit))

	var panel []chart.Series
	for _, line := range lines {
		divisor := 1.0
		if line.isRelativeToPeak {
			_, divisor = t.findExtremes(line.Metric)
		}
		addSeries := func(values aggregatedSeries, role chart.Role) {
			if values.mean == nil {
				return
			}
			s := chart.Series{Name: line.Name, Style: line.Style, Role: role, X: times}
			s.Y = scalePlotted(values.mean, divisor)
			if line.HasBand {
				s.Low = scalePlotted(values.low, divisor)
				s.High = scalePlotted(values.high, divisor)
			}
			panel = append(panel, s)
		}
		addSeries(t.healthy[line.Metric], chart.Measured)
		if line.Style != chart.GuideStyle {
			addSeries(t.collapsed[line.Metric], chart.Collapsed)
		}
	}
	return panel
}

// HasSameOfferedLoad reports whether the metric offered is equal at all points whose replications are not bimodal.
func (v *TimeView) HasSameOfferedLoad(points []*experiment.Point, offered experiment.Metric) bool {
	first := v.timelineByPoint[points[0]]
	return first.collapseMask != nil || !slices.ContainsFunc(points, func(point *experiment.Point) bool {
		t := v.timelineByPoint[point]
		return t.collapseMask == nil && !slices.Equal(t.healthy[offered].mean, first.healthy[offered].mean)
	})
}

// Varies reports whether metric changes over time at any point.
func (v *TimeView) Varies(metric experiment.Metric) bool {
	for _, t := range v.timelineByPoint {
		if low, high := t.findExtremes(metric); high-low > 1e-6*high {
			return true
		}
	}
	return false
}

// findPeak returns the highest mean of metric at any time and point.
func (v *TimeView) findPeak(metric experiment.Metric) float64 {
	var peak float64
	for _, t := range v.timelineByPoint {
		_, high := t.findExtremes(metric)
		peak = max(peak, high)
	}
	return peak
}
