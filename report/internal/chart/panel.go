package chart

import (
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// panel is a [plot.Plotter] that draws series over shaded spans and a grid.
// Unlike gonum's own plotters, it accepts NaN as a gap in the data.
type panel struct {
	xScale, yScale *scale
	spans          []Span
	series         []Series
}

// transform converts a data value to a canvas coordinate.
type transform func(value float64) vg.Length

func (p *panel) newPlot() *plot.Plot {
	plt := plot.New()
	plt.BackgroundColor = nil
	plt.Add(p)
	p.xScale.configureAxis(&plt.X)
	p.yScale.configureAxis(&plt.Y)
	return plt
}

// Plot implements [plot.Plotter]. It draws the layers of the panel from back to front.
func (p *panel) Plot(c draw.Canvas, plt *plot.Plot) {
	toX, toY := plt.Transforms(&c)
	p.drawSpans(c, toX)
	p.drawGrid(c, toY)
	for _, tick := range p.xScale.ticks {
		x := toX(tick.Value)
		c.StrokeLine2(plt.X.LineStyle, x, c.Min.Y, x, c.Min.Y-3)
	}
	if !slices.ContainsFunc(p.series, func(s Series) bool { return s.Style != GuideStyle && s.hasData() }) {
		textCanvas{Canvas: c}.drawText(noteStyle, text.XCenter, c.Center(), "no data")
	}

	projected := make([]projectedSeries, len(p.series))
	for i := range p.series {
		projected[i] = p.projectSeries(&p.series[i], toX, toY)
	}
	for _, s := range projected {
		s.drawBand(c)
	}
	for _, s := range projected {
		s.drawLine(c)
	}
	drawPointLabels(c, projected)
}

func (p *panel) drawSpans(c draw.Canvas, toX transform) {
	for i, span := range p.spans {
		left, right := toX(p.xScale.clamp(span.From)), toX(p.xScale.clamp(span.To))
		c.FillPolygon(spanColors[i%len(spanColors)], []vg.Point{
			{X: left, Y: c.Min.Y}, {X: right, Y: c.Min.Y}, {X: right, Y: c.Max.Y}, {X: left, Y: c.Max.Y},
		})
		c.StrokeLine2(draw.LineStyle{Color: spanEdgeColor, Width: 0.5}, left, c.Min.Y, left, c.Max.Y)
	}
}

// drawGrid draws a horizontal line at each tick. The line at 0 is darker if the scale extends below it.
func (p *panel) drawGrid(c draw.Canvas, toY transform) {
	for _, tick := range p.yScale.ticks {
		style := draw.LineStyle{Color: gridColor, Width: 0.5}
		if tick.Value == 0 && p.yScale.Low < 0 {
			style.Color = mutedColor
		}
		y := toY(tick.Value)
		c.StrokeLine2(style, c.Min.X, y, c.Max.X, y)
	}
}

func (p *panel) projectSeries(s *Series, toX, toY transform) projectedSeries {
	offset := DodgeOffset(p.xScale.Axis, p.series, s.Style)
	return projectedSeries{
		Series:        s,
		isCategorical: p.xScale.Categories != nil,
		projectPoint: func(i int, values []float64) vg.Point {
			return vg.Point{X: toX(p.xScale.clamp(s.X[i] + offset)), Y: toY(p.yScale.clamp(values[i]))}
		},
	}
}

// DodgeOffset returns the horizontal offset, in categories, of the series with the given style, so that the series of
// one panel are drawn side by side. It returns 0 for a guide line, or if xAxis is not categorical.
func DodgeOffset(xAxis Axis, panelSeries []Series, style int) float64 {
	if xAxis.Categories == nil || style == GuideStyle {
		return 0
	}
	var usedStyles []int
	for _, s := range panelSeries {
		if s.Style != GuideStyle && !slices.Contains(usedStyles, s.Style) {
			usedStyles = append(usedStyles, s.Style)
		}
	}
	styleCount := float64(len(usedStyles))
	spacing := min(0.15, 0.7/styleCount)
	return (float64(slices.Index(usedStyles, style)) - (styleCount-1)/2) * spacing
}
