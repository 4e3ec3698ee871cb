package chart

import (
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// scale is an Axis with the range and the ticks that were chosen for its values.
type scale struct {
	Axis
	Range
	ticks []plot.Tick
}

// newScale extends r to round values, and adds ticks that divide it into about intervalCount intervals.
func newScale(axis Axis, r Range, intervalCount int) scale {
	s := scale{Axis: axis, Range: r}
	switch {
	case axis.Categories != nil:
		s.addCategoryTicks()
	case r.IsLog:
		s.addLogTicks(intervalCount)
	default:
		s.addLinearTicks(intervalCount)
	}
	return s
}

// Ticks returns r extended to round values, and the ticks that a figure would draw to divide it into about
// intervalCount intervals.
func (a Axis) Ticks(r Range, intervalCount int) (Range, []plot.Tick) {
	s := newScale(a, r, intervalCount)
	return s.Range, s.ticks
}

func (s *scale) clamp(value float64) float64 { return min(max(value, s.Low), s.High) }

// normalize returns the position of value along the scale, from 0 at s.Low to 1 at s.High.
func (s *scale) normalize(value float64) vg.Length {
	return vg.Length(s.normalizer().Normalize(s.Low, s.High, s.clamp(value)))
}

func (s *scale) normalizer() plot.Normalizer {
	if s.IsLog {
		return plot.LogScale{}
	}
	return plot.LinearScale{}
}

func (s *scale) title() string {
	if s.IsLog {
		return s.Label + ", log scale"
	}
	return s.Label
}

// configureAxis applies s to an axis of a gonum plot. It disables gonum's ticks and labels: the layout draws them
// outside the plot, so that all panels align.
func (s *scale) configureAxis(axis *plot.Axis) {
	axis.Min = s.Low
	axis.Max = s.High
	axis.Padding = 0
	axis.Scale = s.normalizer()
	axis.LineStyle = draw.LineStyle{Color: mutedColor, Width: 0.6}
	axis.Tick.Marker = plot.ConstantTicks(nil)
	axis.Tick.Length = 0
}
