package chart

import (
	"math"
	"slices"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

// drawCallouts draws callouts in p, avoiding its series and each other.
// frame is the area of p, with Y measured from the top of the page.
func drawCallouts(c textCanvas, callouts []Callout, p *panel, frame vg.Rectangle) {
	if len(callouts) == 0 {
		return
	}
	size := frame.Size()
	projectPoint := func(x, y float64) vg.Point {
		return vg.Point{X: frame.Min.X + size.X*p.xScale.normalize(x), Y: frame.Max.Y - size.Y*p.yScale.normalize(y)}
	}
	placer := &labelPlacer{frame: frame}
	for _, s := range p.series {
		placer.occupySeries(&s, projectPoint)
	}
	for _, callout := range callouts {
		drawCallout(c, callout, projectPoint(callout.X, callout.Y), placer)
	}
}

// drawCallout draws callout at the free position nearest to anchor.
func drawCallout(c textCanvas, callout Callout, anchor vg.Point, placer *labelPlacer) {
	const anchorGap, capHeight = 7, 7
	style := newBoldTextStyle(9, newColor(styleRGB(callout.Style), opaque))
	size := vg.Point{Y: capHeight + measureHeight(style, len(callout.Lines)-1)}
	for _, line := range callout.Lines {
		size.X = max(size.X, measureWidth(style, line))
	}

	preferredCorner := vg.Point{X: anchor.X + anchorGap, Y: anchor.Y - anchorGap - size.Y}
	if callout.Left {
		preferredCorner.X = anchor.X - anchorGap - size.X
	}
	corner := placer.positionLabel(preferredCorner, size)
	if callout.Left {
		c.drawLines(style, text.XRight, corner.X+size.X, corner.Y+capHeight, callout.Lines...)
	} else {
		c.drawLines(style, text.XLeft, corner.X, corner.Y+capHeight, callout.Lines...)
	}
}

// labelPlacer finds free space for labels in a panel. Its Y coordinates are measured from the top of the page.
type labelPlacer struct {
	frame vg.Rectangle
	// occupiedPoints samples everything drawn so far, at most placerResolution apart.
	occupiedPoints []vg.Point
}

// placerResolution is the spacing of the occupied points and of the candidate positions, in points.
const placerResolution = 4

func (p *labelPlacer) occupySeries(s *Series, projectPoint func(x, y float64) vg.Point) {
	for _, run := range contiguousRuns(s.Y) {
		for i := run.start; i < run.end; i++ {
			from := projectPoint(s.X[i], s.Y[i])
			to := from
			if s.Role != Samples && i+1 < run.end {
				to = projectPoint(s.X[i+1], s.Y[i+1])
			}
			p.occupyLine(from, to)
		}
	}
}

func (p *labelPlacer) occupyLine(from, to vg.Point) {
	delta := to.Sub(from)
	stepCount := 1 + int(max(abs(delta.X), abs(delta.Y))/placerResolution)
	for i := range stepCount + 1 {
		p.occupiedPoints = append(p.occupiedPoints, from.Add(delta.Scale(vg.Length(i)/vg.Length(stepCount))))
	}
}

// isFree reports whether the box with the given top-left corner and size is inside the frame and clear of every
// occupied point.
func (p *labelPlacer) isFree(corner, size vg.Point) bool {
	const margin = 4
	end := corner.Add(size)
	isInFrame := corner.X >= p.frame.Min.X+margin && end.X <= p.frame.Max.X &&
		corner.Y >= p.frame.Min.Y && end.Y <= p.frame.Max.Y-margin
	return isInFrame && !slices.ContainsFunc(p.occupiedPoints, func(point vg.Point) bool {
		return point.X > corner.X-margin && point.X < end.X+margin &&
			point.Y > corner.Y-margin && point.Y < end.Y+margin
	})
}

// positionLabel occupies a box of the given size and returns its top-left corner: the free position nearest to
// preferredCorner, or preferredCorner itself if there is none within the search radius.
func (p *labelPlacer) positionLabel(preferredCorner, size vg.Point) vg.Point {
	const maxRadius = 30 // in units of placerResolution
	best, bestSquaredDistance := preferredCorner, math.MaxInt
	// Search square rings of increasing radius, until no point on the next ring can be nearer than the best.
	for radius := 0; radius <= maxRadius && radius*radius < bestSquaredDistance; radius++ {
		for dx := -radius; dx <= radius; dx++ {
			for dy := -radius; dy <= radius; dy++ {
				isOnRing := max(abs(dx), abs(dy)) == radius
				squaredDistance := dx*dx + dy*dy
				corner := preferredCorner.Add(vg.Point{X: vg.Length(dx), Y: vg.Length(dy)}.Scale(placerResolution))
				if isOnRing && squaredDistance < bestSquaredDistance && p.isFree(corner, size) {
					best = corner
					bestSquaredDistance = squaredDistance
				}
			}
		}
	}
	for y := best.Y; y <= best.Y+size.Y; y += placerResolution {
		p.occupyLine(vg.Point{X: best.X, Y: y}, vg.Point{X: best.X + size.X, Y: y})
	}
	return best
}
