package chart

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

func (s *Series) hasData() bool {
	return slices.ContainsFunc(s.Y, func(y float64) bool { return !math.IsNaN(y) })
}

// projectedSeries is a Series with its mapping to the canvas of a panel.
type projectedSeries struct {
	*Series
	isCategorical bool
	// projectPoint returns the canvas position of (X[i], values[i]), where values is Y, Low or High.
	projectPoint func(i int, values []float64) vg.Point
}

// projectRun returns the canvas positions of the values in run, decimated if there are too many to see.
func (s *projectedSeries) projectRun(run indexRange, values []float64) []vg.Point {
	points := make([]vg.Point, 0, run.end-run.start)
	for i := run.start; i < run.end; i++ {
		points = append(points, s.projectPoint(i, values))
	}
	return decimate(points)
}

// drawBand shades the area between Low and High. On a categorical axis, or at an isolated point, it draws error
// bars instead.
func (s *projectedSeries) drawBand(c draw.Canvas) {
	for _, run := range contiguousRuns(s.Low) {
		if s.isCategorical || run.end-run.start == 1 {
			for i := run.start; i < run.end; i++ {
				s.drawErrorBar(c, i)
			}
			continue
		}
		upperEdge := s.projectRun(run, s.High)
		slices.Reverse(upperEdge)
		c.FillPolygon(newColor(styleRGB(s.Style), 0x30), append(s.projectRun(run, s.Low), upperEdge...))
	}
}

// drawErrorBar draws the interval of point i, unless it is too short to see.
func (s *projectedSeries) drawErrorBar(c draw.Canvas, i int) {
	const capHalfWidth = 2
	low, high := s.projectPoint(i, s.Low), s.projectPoint(i, s.High)
	if high.Y-low.Y > capHalfWidth {
		left, right := low.X-capHalfWidth, low.X+capHalfWidth
		c.StrokeLines(draw.LineStyle{Color: s.lineStyle().Color, Width: 0.8},
			[]vg.Point{low, high},
			[]vg.Point{{X: left, Y: low.Y}, {X: right, Y: low.Y}},
			[]vg.Point{{X: left, Y: high.Y}, {X: right, Y: high.Y}})
	}
}

// drawLine draws the line and its markers. An isolated point of a series with no markers is drawn as a dot.
func (s *projectedSeries) drawLine(c draw.Canvas) {
	for _, run := range contiguousRuns(s.Y) {
		points := s.projectRun(run, s.Y)
		if len(points) > 1 && !s.isCategorical && s.Role != Samples {
			c.StrokeLines(s.lineStyle(), points)
			drawArrows(c, s.Series, points)
		}
		switch {
		case s.HasMarkers:
			marker := s.markerStyle()
			for _, point := range points {
				c.DrawGlyphNoClip(marker, point)
			}
		case len(points) == 1:
			dot := draw.GlyphStyle{Color: s.lineStyle().Color, Radius: 0.8, Shape: draw.CircleGlyph{}}
			c.DrawGlyphNoClip(dot, points[0])
		}
	}
}

// indexRange is the half-open interval of indexes [start, end).
type indexRange struct{ start, end int }

// contiguousRuns returns the maximal ranges of values that contain no NaN.
func contiguousRuns(values []float64) []indexRange {
	var runs []indexRange
	for i, value := range values {
		if math.IsNaN(value) {
			continue
		}
		if last := len(runs) - 1; last >= 0 && runs[last].end == i {
			runs[last].end++
		} else {
			runs = append(runs, indexRange{start: i, end: i + 1})
		}
	}
	return runs
}

// decimate reduces points that are too dense to see. It keeps the lowest and the highest point of each bucket, so
// that no spike is lost.
func decimate(points []vg.Point) []vg.Point {
	const bucketCount = 500
	if len(points) <= 2*bucketCount {
		return points
	}
	var decimated []vg.Point
	compareY := func(a, b vg.Point) int { return cmp.Compare(a.Y, b.Y) }
	for bucket := range slices.Chunk(points, len(points)/bucketCount) {
		first, second := slices.MinFunc(bucket, compareY), slices.MaxFunc(bucket, compareY)
		if second.X < first.X {
			first, second = second, first
		}
		decimated = append(decimated, first, second)
	}
	return decimated
}
