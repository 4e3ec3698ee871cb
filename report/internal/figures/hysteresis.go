package figures

import (
	"slices"
	"strings"

	"example.com/qsim/models/metrics"
	"example.com/qsim/report/internal/chart"
	"example.com/qsim/report/internal/labels"
	"example.com/qsim/study/cliff"
	"example.com/qsim/study/results"
)

// The series styles of a hysteresis plot.
const (
	risingStyle = iota
	fallingStyle
	drainingStyle
)

var loadAxisLabels = [...]string{
	cliff.RequestsPerSecond: offeredLoadLabel,
	cliff.Users:             usersLabel,
	cliff.LoadMultiplier:    "load",
}

// hysteresisPlot is the panel that shows one variant's goodput as load rises and as it falls.
type hysteresisPlot struct {
	*cliff.Cliff
	maxLoad  float64 // the end of the horizontal axis
	yDivisor float64 // goodput is divided by this
	maxY     float64 // the highest peak of all plots that share the vertical axis, after division
}

// peakY returns the plotted height of the peak goodput.
func (p hysteresisPlot) peakY() float64 { return p.PeakGoodput / p.yDivisor }

// buildColumn returns the plot's heading, horizontal axis and annotations.
func (p hysteresisPlot) buildColumn() chart.Column {
	column := chart.Column{
		Heading: p.Point.Variant + ": " + p.Behavior.String(),
		Axis:    chart.Axis{Label: loadAxisLabels[p.Unit], End: p.maxLoad},
	}
	if p.Scope != metrics.Total {
		column.Heading += "\nfor " + labels.FormatScope(p.Scope)
	}
	p.annotateRisingLoad(&column)
	if p.Recovery != nil {
		p.annotateFallingLoad(&column)
	}
	if p.peakY() < 0.65*p.maxY { // The curves enclose too little space for text.
		p.moveCalloutsAbovePeak(column.Callouts)
	}
	if p.ConfiguredLoad <= p.maxLoad {
		column.Spans = append(column.Spans, chart.Span{Name: "configured load", From: p.ConfiguredLoad, To: p.ConfiguredLoad})
	}
	return column
}

// annotateRisingLoad adds a callout for what happens beyond capacity, if the plot shows it.
func (p hysteresisPlot) annotateRisingLoad(column *chart.Column) {
	callout := chart.Callout{X: p.maxLoad, Y: 0.6 * p.peakY(), Style: risingStyle, Left: true}
	switch {
	case p.Collapse != nil && p.Collapse.Low > 0:
		callout = chart.Callout{X: p.Collapse.Value, Y: 0.55 * p.peakY(), Style: risingStyle}
		callout.Lines = []string{"collapses at", labels.FormatLoad(p.Unit, p.Collapse.Value)}
	case p.Behavior == cliff.Backlogs:
		callout.Lines = []string{"callers wait", labels.DescribeWaitLimit(p.Cliff)}
	case p.Behavior == cliff.Graceful && p.PeakLoad < p.maxLoad && p.PeakLoad < p.Rising[len(p.Rising)-1].Load:
		callout.Lines = []string{"holds near", labels.FormatLoad(cliff.RequestsPerSecond, p.PeakGoodput)}
	default:
		return
	}
	column.Callouts = append(column.Callouts, callout)
}

// annotateFallingLoad adds a callout for the recovery load, and shades the loads at which a collapse persists.
func (p hysteresisPlot) annotateFallingLoad(column *chart.Column) {
	recoveryLoad := p.Recovery.Value
	upperLoad := p.Falling[len(p.Falling)-1].Load
	if p.Collapse != nil {
		upperLoad = p.Collapse.Value
	}

	if recoveryLoad > 0 && (p.Collapse != nil || p.HasHysteresis()) {
		lines := []string{"recovers below", labels.FormatLoad(p.Unit, recoveryLoad)}
		if recoveryLoad < 0.15*p.maxLoad { // Only one line fits under the rising curve.
			lines = joinLines(lines)
		}
		column.Callouts = append(column.Callouts, chart.Callout{
			Lines: lines,
			X:     recoveryLoad,
			Y:     0.02 * p.peakY(),
			Style: fallingStyle,
			Left:  recoveryLoad > 0.6*upperLoad,
		})
	}
	if !p.HasHysteresis() {
		return
	}

	span := chart.Span{From: recoveryLoad, To: upperLoad}
	lines := []string{"a collapse", "persists"}
	isTooNarrowForText := recoveryLoad > 0.5*upperLoad || upperLoad-recoveryLoad < 0.3*p.maxLoad
	if isTooNarrowForText {
		span.Name = strings.Join(lines, " ")
	} else {
		callout := chart.Callout{Lines: lines, X: recoveryLoad, Y: 0.8 * p.peakY(), Style: chart.GuideStyle}
		column.Callouts = append(column.Callouts, callout)
	}
	column.Spans = append(column.Spans, span)
}

// moveCalloutsAbovePeak stacks callouts above the curves, one line each.
func (p hysteresisPlot) moveCalloutsAbovePeak(callouts []chart.Callout) {
	y := p.peakY()
	for i := range callouts {
		callout := &callouts[i]
		callout.Lines = joinLines(callout.Lines)
		callout.Y = y
		callout.Left = callout.X > 0.6*p.maxLoad
		y += 0.14 * p.maxY
	}
}

func joinLines(lines []string) []string { return []string{strings.Join(lines, " ")} }

// buildSeries returns the ideal line, a line for each direction of load, and a dot for each run.
func (p hysteresisPlot) buildSeries() []chart.Series {
	settledRuns := func(trial cliff.Trial) []float64 { return slices.Concat(trial.Healthy, trial.Collapsed) }
	drainingRuns := func(trial cliff.Trial) []float64 { return trial.Draining }
	series := []chart.Series{
		p.buildIdealLine(),
		p.buildRisingLine(),
		p.buildFallingLine(),
		p.buildDots("", risingStyle, p.Rising, settledRuns),
		p.buildDots("", fallingStyle, p.Falling, settledRuns),
		p.buildDots("still draining its backlog", drainingStyle, p.Falling, drainingRuns),
	}
	return slices.DeleteFunc(series, func(s chart.Series) bool { return len(s.X) == 0 })
}

func (p hysteresisPlot) buildIdealLine() chart.Series {
	line := chart.Series{Name: "ideal, up to the peak", Style: chart.GuideStyle}
	p.appendPoint(&line, 0, 0)
	var load, goodput float64
	for _, trial := range p.Rising {
		load = trial.Load
		goodput = min(trial.OfferedRate, p.PeakGoodput)
		p.appendPoint(&line, load, goodput)
	}
	if p.Collapse != nil && load < p.maxLoad {
		p.appendPoint(&line, p.maxLoad, goodput)
	}
	return p.clipLine(line)
}

func (p hysteresisPlot) buildRisingLine() chart.Series {
	line := chart.Series{Name: "load rising", Style: risingStyle, ArrowDirection: 1}
	if len(p.Rising[0].Healthy) > 0 {
		p.appendPoint(&line, 0, 0)
	}
	for _, trial := range p.Rising {
		p.appendPoint(&line, trial.Load, computeMajorityGoodput(trial, true))
	}
	return p.clipLine(line)
}

func (p hysteresisPlot) buildFallingLine() chart.Series {
	line := chart.Series{Name: "load falling", Style: fallingStyle, ArrowDirection: -1}
	for _, trial := range p.Falling {
		p.appendPoint(&line, trial.Load, computeMajorityGoodput(trial, false))
	}
	return p.clipLine(line)
}

// computeMajorityGoodput returns the mean goodput of the runs of trial that had the most common outcome. The mean
// over all outcomes would describe none of them. isTieCollapsed decides the case where half of the runs collapsed.
func computeMajorityGoodput(trial cliff.Trial, isTieCollapsed bool) float64 {
	collapsedCount, otherCount := len(trial.Collapsed), len(trial.Healthy)+len(trial.Draining)
	goodputs := trial.Healthy
	switch {
	case collapsedCount > otherCount || collapsedCount == otherCount && isTieCollapsed:
		goodputs = trial.Collapsed
	case len(trial.Draining) > len(trial.Healthy):
		goodputs = trial.Draining
	}
	return results.Summarize(goodputs).Mean
}

// buildDots returns a dot for each goodput that selectRuns returns, for the trials that are within the axis.
func (p hysteresisPlot) buildDots(
	name string, style int, trials []cliff.Trial, selectRuns func(cliff.Trial) []float64,
) chart.Series {
	dots := chart.Series{Name: name, Style: style, Role: chart.Samples, HasMarkers: true}
	for _, trial := range trials {
		if trial.Load > p.maxLoad {
			continue
		}
		for _, goodput := range selectRuns(trial) {
			p.appendPoint(&dots, trial.Load, goodput)
		}
	}
	return dots
}

func (p hysteresisPlot) appendPoint(s *chart.Series, load, goodput float64) {
	s.X = append(s.X, load)
	s.Y = append(s.Y, goodput/p.yDivisor)
}

// clipLine ends s at p.maxLoad, interpolating its last point.
func (p hysteresisPlot) clipLine(s chart.Series) chart.Series {
	if i := slices.IndexFunc(s.X, func(x float64) bool { return x > p.maxLoad }); i > 0 {
		endY := s.Y[i-1] + (s.Y[i]-s.Y[i-1])*(p.maxLoad-s.X[i-1])/(s.X[i]-s.X[i-1])
		s.X = append(s.X[:i], p.maxLoad)
		s.Y = append(s.Y[:i], endY)
	}
	return s
}
