package chart

import (
	"fmt"
	"image/color"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	// StyleCount is the number of visually distinct series styles.
	StyleCount = len(seriesStyles)
	// GuideStyle is the style of a line that other series are compared with. It is gray and dashed.
	GuideStyle = -1
)

// seriesStyles uses Okabe and Ito's palette, which readers with color blindness can distinguish. The dash patterns
// and markers differ too, for monochrome print and for lines that overlap.
var seriesStyles = [...]struct {
	rgb    uint32
	dashes []vg.Length
	marker draw.GlyphDrawer
}{
	{rgb: 0x0072B2, dashes: nil, marker: draw.CircleGlyph{}},
	{rgb: 0xD55E00, dashes: []vg.Length{6, 2}, marker: draw.SquareGlyph{}},
	{rgb: 0x009E73, dashes: []vg.Length{3.2, 1.4}, marker: draw.PyramidGlyph{}},
	{rgb: 0xCC79A7, dashes: []vg.Length{8, 2, 2, 2}, marker: draw.CrossGlyph{}},
	{rgb: 0xE69F00, dashes: []vg.Length{4, 3}, marker: draw.BoxGlyph{}},
	{rgb: 0x56B4E9, dashes: []vg.Length{10, 3}, marker: draw.RingGlyph{}},
	{rgb: 0x000000, dashes: []vg.Length{1.5, 3}, marker: draw.PlusGlyph{}},
	{rgb: 0x8C7A00, dashes: []vg.Length{5, 2, 1, 2}, marker: draw.TriangleGlyph{}},
}

const opaque = 0xFF

var (
	textColor     = newColor(0x222222, opaque)
	mutedColor    = newColor(0x666666, opaque)
	gridColor     = newColor(0x000000, 0x16)
	spanEdgeColor = newColor(0xAAAAAA, opaque)
	// Consecutive spans alternate between these.
	spanColors = [...]color.NRGBA{newColor(0xF0E442, 0x30), newColor(0x888888, 0x18)}
)

// newColor converts rgb, written as 0xRRGGBB.
func newColor(rgb uint32, alpha uint8) color.NRGBA {
	return color.NRGBA{R: uint8(rgb >> 16), G: uint8(rgb >> 8), B: uint8(rgb), A: alpha}
}

// Color returns the color of a series style, as #RRGGBB.
func Color(style int) string { return fmt.Sprintf("#%06X", styleRGB(style)) }

// Dashes returns the dash pattern of a series style, in points. It is nil for a solid line.
func Dashes(style int) []vg.Length {
	if style == GuideStyle {
		return []vg.Length{4, 2.5}
	}
	return seriesStyles[style].dashes
}

func styleRGB(style int) uint32 {
	if style == GuideStyle {
		return 0x777777
	}
	return seriesStyles[style].rgb
}

func (s *Series) lineStyle() draw.LineStyle {
	line := draw.LineStyle{Color: newColor(styleRGB(s.Style), opaque), Width: 1.4, Dashes: Dashes(s.Style)}
	switch {
	case s.Role == Collapsed:
		line.Dashes = []vg.Length{1, 1.8}
	case s.Role == Reference:
		line.Color = newColor(styleRGB(s.Style), 0x90)
		line.Width = 0.8
		line.Dashes = Dashes(GuideStyle)
	case s.Style == GuideStyle:
		line.Width = 1.1
	}
	return line
}

func (s *Series) markerStyle() draw.GlyphStyle {
	lineColor := s.lineStyle().Color
	switch s.Role {
	case Collapsed:
		return draw.GlyphStyle{Color: lineColor, Radius: 3, Shape: downTriangleGlyph{}}
	case Samples:
		return draw.GlyphStyle{Color: lineColor, Radius: 1.4, Shape: draw.CircleGlyph{}}
	default:
		return draw.GlyphStyle{Color: lineColor, Radius: 2.3, Shape: seriesStyles[max(0, s.Style)].marker}
	}
}

// downTriangleGlyph is a [draw.GlyphDrawer] for a filled triangle that points down.
type downTriangleGlyph struct{}

func (downTriangleGlyph) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, center vg.Point) {
	var path vg.Path
	radius := style.Radius
	path.Move(center.Add(vg.Point{X: -radius, Y: 0.7 * radius}))
	path.Line(center.Add(vg.Point{X: radius, Y: 0.7 * radius}))
	path.Line(center.Add(vg.Point{Y: -radius}))
	path.Close()
	c.Fill(path)
}
