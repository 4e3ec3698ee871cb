package chart

import (
	"image/color"

	stdfont "golang.org/x/image/font"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"example.com/qsim/internal/format"
)

var (
	titleStyle   = newBoldTextStyle(13, textColor)
	noteStyle    = newTextStyle(8.5, mutedColor)
	headingStyle = newBoldTextStyle(10, textColor)
	labelStyle   = newTextStyle(9.5, textColor)
	tickStyle    = newTextStyle(8.5, mutedColor)
)

func newTextStyle(size vg.Length, c color.Color) text.Style {
	return text.Style{
		Color:   c,
		Font:    font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		Handler: plot.DefaultTextHandler,
	}
}

func newBoldTextStyle(size vg.Length, c color.Color) text.Style {
	style := newTextStyle(size, c)
	style.Font.Weight = stdfont.WeightBold
	return style
}

func lookUpFace(style text.Style) font.Face {
	return font.DefaultCache.Lookup(style.Font, style.Font.Size)
}

func measureWidth(style text.Style, line string) vg.Length {
	face := lookUpFace(style)
	return face.Width(line)
}

func measureHeight(style text.Style, lineCount int) vg.Length {
	const lineGap = 2.5
	return vg.Length(lineCount) * (style.Font.Size + lineGap)
}

// wrapText breaks s into at most maxLines lines that are no wider than maxWidth in style.
func wrapText(style text.Style, s string, maxWidth vg.Length, maxLines int) []string {
	return format.WrapText(s, maxLines, func(line string) bool { return measureWidth(style, line) <= maxWidth })
}

// textCanvas adds text drawing to a canvas.
type textCanvas struct{ draw.Canvas }

// drawLines draws lines of text, the first with its baseline at distance top below the top edge of the canvas.
func (c textCanvas) drawLines(style text.Style, align text.XAlignment, x, top vg.Length, lines ...string) {
	for i, line := range lines {
		c.drawText(style, align, vg.Point{X: x, Y: c.Max.Y - top - measureHeight(style, i)}, line)
	}
}

// drawText draws one line at baseline, which is in canvas coordinates: Y increases upward.
func (c textCanvas) drawText(style text.Style, align text.XAlignment, baseline vg.Point, line string) {
	if align != text.XLeft {
		baseline.X += vg.Length(align) * measureWidth(style, line)
	}
	c.SetColor(style.Color)
	c.FillString(lookUpFace(style), baseline, line)
}
