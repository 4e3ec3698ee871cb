package chart

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// drawPointLabels draws each point's label above the point. It moves a label up until it overlaps no earlier one,
// and omits it only if that moves it out of the panel.
func drawPointLabels(c draw.Canvas, series []projectedSeries) {
	const labelHeight, maxOverhang = 7, 6
	var drawnPositions []vg.Point
	for _, s := range series {
		style := newTextStyle(7.5, s.lineStyle().Color)
		for i, label := range s.PointLabels {
			if label == "" || math.IsNaN(s.Y[i]) {
				continue
			}
			position := s.projectPoint(i, s.Y).Add(vg.Point{Y: 5})
			width := measureWidth(style, label) + 2
			overlaps := func(other vg.Point) bool {
				return abs(other.X-position.X) < width && abs(other.Y-position.Y) < labelHeight
			}
			for slices.ContainsFunc(drawnPositions, overlaps) {
				position.Y += 4
			}
			if position.Y < c.Max.Y+maxOverhang {
				drawnPositions = append(drawnPositions, position)
				textCanvas{Canvas: c}.drawText(style, text.XCenter, position, label)
			}
		}
	}
}

// drawArrows draws an arrowhead on each long, nearly straight segment of the polyline points, if s has arrows.
func drawArrows(c draw.Canvas, s *Series, points []vg.Point) {
	const minSegmentLength = 30
	const arrowPosition = 0.6 // as a fraction of the segment's length
	if s.ArrowDirection == 0 {
		return
	}
	if s.ArrowDirection < 0 {
		points = slices.Clone(points)
		slices.Reverse(points)
	}
	for len(points) > 1 {
		lastIndex, length := findStraightSegment(points)
		if length >= minSegmentLength {
			drawArrowhead(c, s.lineStyle().Color, points, arrowPosition*length)
		}
		points = points[lastIndex:]
	}
}

// findStraightSegment returns the last index and the path length of the longest nearly straight prefix of points,
// which must have at least two elements.
func findStraightSegment(points []vg.Point) (lastIndex int, length vg.Length) {
	const minStraightness = 0.995 // ratio of the distance between the ends to the path length
	length = distance(points[0], points[1])
	for lastIndex = 1; lastIndex+1 < len(points); lastIndex++ {
		next := points[lastIndex+1]
		extendedLength := length + distance(points[lastIndex], next)
		if distance(points[0], next) < minStraightness*extendedLength {
			break
		}
		length = extendedLength
	}
	return lastIndex, length
}

// drawArrowhead draws one arrowhead at path length offset along the polyline points.
func drawArrowhead(c draw.Canvas, fill color.Color, points []vg.Point, offset vg.Length) {
	const halfLength = 4
	for i := 0; offset >= 0; i++ {
		edgeLength := distance(points[i], points[i+1])
		if offset < edgeLength {
			forward := points[i+1].Sub(points[i]).Scale(halfLength / edgeLength)
			sideways := vg.Point{X: -forward.Y, Y: forward.X}.Scale(0.85)
			center := points[i].Add(forward.Scale(offset / halfLength))
			base := center.Sub(forward)
			c.FillPolygon(fill, []vg.Point{center.Add(forward), base.Add(sideways), base.Sub(sideways)})
		}
		offset -= edgeLength
	}
}

func distance(a, b vg.Point) vg.Length {
	delta := b.Sub(a)
	return vg.Length(math.Sqrt(float64(delta.Dot(delta))))
}

func abs[T int | vg.Length](x T) T { return max(x, -x) }
