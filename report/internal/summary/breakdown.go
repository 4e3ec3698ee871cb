package summary

import (
	"example.com/qsim/models/metrics"
	"example.com/qsim/report/internal/labels"
	"example.com/qsim/study/outage"
)

// minVisibleFraction is the size of the narrowest segment that a bar shows.
const minVisibleFraction = 0.005

// BreakdownBar is a stacked bar that divides a total into segments.
type BreakdownBar struct {
	Label    string
	Segments []BarSegment
}

// BarSegment is one part of a BreakdownBar.
type BarSegment struct {
	// Kind is a class name in the page's style sheet, which selects the color.
	Kind     string
	Name     string
	Fraction float64
}

// Percent formats Fraction as an integer percentage.
func (s BarSegment) Percent() string { return labels.FormatPercent(s.Fraction) }

// buildBreakdownBars returns a bar for the worker time of the most overloaded service, if there is one, and a bar
// for the client attempts, if at least minReportedRatio of them were retries or hedges.
func buildBreakdownBars(diagnosis *outage.Outage) (bars []BreakdownBar) {
	if services := selectOverloadedServices(diagnosis); len(services) > 0 {
		row := &services[0].Row
		segments := []BarSegment{
			{Kind: "useful", Name: "useful", Fraction: row[metrics.UsefulRatio]},
			{Kind: "abandoned", Name: "abandoned requests", Fraction: row[metrics.AbandonedRatio]},
			{Kind: "failed", Name: "failed requests", Fraction: row[metrics.FailedRatio]},
			{Kind: "rejecting", Name: "rejections", Fraction: row[metrics.RejectingRatio]},
			{Kind: "blocked", Name: "blocked on calls", Fraction: row[metrics.BlockedRatio]},
			{Kind: "cold", Name: "cold starts", Fraction: row[metrics.ColdRatio]},
			{Kind: "down", Name: "task downtime", Fraction: row[metrics.DownRatio]},
		}
		remainder := BarSegment{Kind: "idle", Name: "idle"}
		bars = append(bars, newBreakdownBar(workerTimeLabel(services[0]), segments, remainder))
	}

	retryFraction := diagnosis.Total[metrics.RetryRate] / diagnosis.Total[metrics.AttemptRate]
	hedgeFraction := diagnosis.Total[metrics.HedgeRate] / diagnosis.Total[metrics.AttemptRate]
	if retryFraction+hedgeFraction >= minReportedRatio {
		segments := []BarSegment{
			{Kind: "retry", Name: "retries", Fraction: retryFraction},
			{Kind: "hedge", Name: "hedges", Fraction: hedgeFraction},
		}
		remainder := BarSegment{Kind: "first", Name: "first attempts"}
		bars = append(bars, newBreakdownBar(clientAttemptsLabel(diagnosis), segments, remainder))
	}
	return bars
}

// newBreakdownBar returns a bar of the visible segments, followed by remainder with the fraction that they leave.
func newBreakdownBar(label string, segments []BarSegment, remainder BarSegment) BreakdownBar {
	bar := BreakdownBar{Label: label}
	remainder.Fraction = 1
	for _, segment := range segments {
		if segment.Fraction >= minVisibleFraction {
			bar.Segments = append(bar.Segments, segment)
			remainder.Fraction -= segment.Fraction
		}
	}
	if remainder.Fraction >= 2*minVisibleFraction { // A smaller remainder may consist only of omitted segments.
		bar.Segments = append(bar.Segments, remainder)
	}
	return bar
}
