package diagram

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Lengths are in pixels.
const (
	boxGap          = 14 // between the boxes of a layer
	layerGap        = 22
	arrowheadLength = 7
	drawingMargin   = 1 // keeps the outlines of the outermost boxes visible
)

// Drawing is a diagram laid out in layers from left to right. The report's HTML template reads its fields by name.
//
// Nodes are in the even layers. An edge has a box in each layer that it crosses, so that it never passes behind
// another box. The first of those boxes has the edge's label.
type Drawing struct {
	Width, Height int
	Boxes         []*Box
	// Paths has the SVG path data of each edge.
	Paths []string
}

// Drawing computes the layout of d.
func (d *Diagram) Drawing() *Drawing {
	nodeBoxes := make([]*Box, len(d.nodes))
	for i, n := range d.nodes {
		nodeBoxes[i] = newNodeBox(n)
	}
	// Assign each node a layer by its longest path from a client. The graph is acyclic, so one pass for each node
	// is enough to converge.
	for range d.nodes {
		for _, e := range d.edges {
			nodeBoxes[e.to].layer = max(nodeBoxes[e.to].layer, nodeBoxes[e.from].layer+2)
		}
	}

	drawing := &Drawing{Boxes: slices.Clone(nodeBoxes)}
	var routes [][]*Box
	for _, e := range d.edges {
		route := routeEdge(nodeBoxes[e.from], nodeBoxes[e.to], e.lines)
		drawing.Boxes = append(drawing.Boxes, route[1:len(route)-1]...)
		routes = append(routes, route)
	}
	drawing.positionBoxes()
	for _, route := range routes {
		drawing.Paths = append(drawing.Paths, formatPath(route))
	}
	return drawing
}

// routeEdge returns the boxes that an edge passes through: from, a label with labelLines, a waypoint in each
// further layer, and to. It records each box as a predecessor of the next.
func routeEdge(from, to *Box, labelLines []string) []*Box {
	route := []*Box{from, newEdgeBox(labelLines, from.layer+1)}
	for layer := from.layer + 2; layer < to.layer; layer++ {
		route = append(route, newEdgeBox(nil, layer))
	}
	route = append(route, to)
	for i, b := range route[1:] {
		b.predecessors = append(b.predecessors, route[i])
	}
	return route
}

// positionBoxes sets the position of every box, and the size of d.
func (d *Drawing) positionBoxes() {
	lastLayer := slices.MaxFunc(d.Boxes, func(a, b *Box) int { return cmp.Compare(a.layer, b.layer) }).layer
	layers := make([][]*Box, lastLayer+1)
	for _, b := range d.Boxes {
		layers[b.layer] = append(layers[b.layer], b)
	}
	left := drawingMargin
	for _, layer := range layers {
		width := positionLayer(layer, left)
		left += width + layerGap
	}

	top := 0
	for _, b := range d.Boxes {
		top = min(top, b.Y)
	}
	for _, b := range d.Boxes {
		b.Y += drawingMargin - top
		d.Width = max(d.Width, b.X+b.Width+drawingMargin)
		d.Height = max(d.Height, b.Y+b.Height+drawingMargin)
	}
}

// positionLayer stacks boxes at left, each as near as possible to the height of its predecessors. It widens them
// all to the widest, and returns that width.
func positionLayer(boxes []*Box, left int) (width int) {
	slices.SortStableFunc(boxes, func(a, b *Box) int { return cmp.Compare(a.idealCenterY(), b.idealCenterY()) })
	totalDisplacement := 0
	for i, b := range boxes {
		b.Y = b.idealCenterY() - b.Height/2
		if i > 0 {
			b.Y = max(b.Y, boxes[i-1].Y+boxes[i-1].Height+boxGap)
		}
		totalDisplacement += b.centerY() - b.idealCenterY()
		width = max(width, b.Width)
	}
	// Avoiding overlaps only moved boxes down, so move the layer up by the mean displacement.
	for _, b := range boxes {
		b.X = left
		b.Y -= totalDisplacement / len(boxes)
		b.Width = width
	}
	return width
}

// formatPath returns the SVG path data of a curve through route. The curve is interrupted at the label.
func formatPath(route []*Box) string {
	var path strings.Builder
	for i, to := range route[1:] {
		from := route[i]
		command := "L" // draws a line across the empty box from
		if i == 0 || len(from.Lines) > 0 {
			command = "M"
		}
		startX, startY := from.X+from.Width, from.centerY()
		endX, endY := to.X, to.centerY()
		if to.Kind != kindEdge {
			endX -= arrowheadLength
		}
		controlX := startX + layerGap/2
		fmt.Fprintf(&path, "%s%d %d", command, startX, startY)
		fmt.Fprintf(&path, "C%d %d %d %d %d %d", controlX, startY, controlX, endY, endX, endY)
	}
	return path.String()
}
