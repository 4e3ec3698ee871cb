package chart

import (
	"bytes"
	"image/color"
	"io"
	"sync"
	"time"

	"codeberg.org/go-pdf/fpdf"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

const pngDotsPerInch = 192

// WriteSVG writes the figure to w as SVG. Text is written as text elements, not as outlines.
func (f *Figure) WriteSVG(w io.Writer) error {
	l := newLayout(f)
	canvas := vgsvg.New(l.width, l.height)
	l.drawFigure(draw.New(canvas))
	var svg bytes.Buffer
	if _, err := canvas.WriteTo(&svg); err != nil {
		return err
	}
	// Few systems have Liberation Sans installed. These fallback fonts have the same glyph widths.
	const family = `style="font-family:Liberation Sans`
	const fallbacks = ",Arial,Helvetica,sans-serif"
	_, err := w.Write(bytes.ReplaceAll(svg.Bytes(), []byte(family), []byte(family+fallbacks)))
	return err
}

// WritePNG writes the figure to w as a PNG image at 192 dots per inch.
func (f *Figure) WritePNG(w io.Writer) error {
	l := newLayout(f)
	canvas := vgimg.NewWith(vgimg.UseWH(l.width, l.height), vgimg.UseDPI(pngDotsPerInch))
	l.drawFigure(draw.New(canvas))
	_, err := vgimg.PngCanvas{Canvas: canvas}.WriteTo(w)
	return err
}

// WritePDF writes the figure to w as a PDF document with its font embedded.
func (f *Figure) WritePDF(w io.Writer) error {
	enableReproduciblePDF()
	l := newLayout(f)
	canvas := pdfCanvas{Canvas: vgpdf.New(l.width, l.height)}
	l.drawFigure(draw.New(canvas))
	_, err := canvas.WriteTo(w)
	return err
}

// enableReproduciblePDF sets fpdf's global defaults so that the same figure always produces the same bytes.
var enableReproduciblePDF = sync.OnceFunc(func() {
	fpdf.SetDefaultCreationDate(time.Unix(0, 0).UTC())
	fpdf.SetDefaultModificationDate(time.Unix(0, 0).UTC())
	fpdf.SetDefaultCatalogSort(true)
})

// pdfCanvas works around three limitations of vgpdf: text must be in Windows-1252, only one font can be embedded,
// and a translucent color is darkened because its premultiplied components are used.
type pdfCanvas struct{ *vgpdf.Canvas }

func (c pdfCanvas) SetColor(clr color.Color) {
	if nrgba, ok := clr.(color.NRGBA); ok {
		clr = unpremultipliedColor(nrgba)
	}
	c.Canvas.SetColor(clr)
}

func (c pdfCanvas) FillString(face font.Face, baseline vg.Point, s string) {
	face = font.DefaultCache.Lookup(labelStyle.Font, face.Font.Size)
	encoder := encoding.ReplaceUnsupported(charmap.Windows1252.NewEncoder())
	encoded, _ := encoder.String(s) // It cannot fail, because it replaces unsupported runes.
	c.Canvas.FillString(face, baseline, encoded)
}

// unpremultipliedColor is a [color.Color] whose RGBA method does not multiply the components by alpha.
type unpremultipliedColor color.NRGBA

func (c unpremultipliedColor) RGBA() (r, g, b, a uint32) { return color.RGBA(c).RGBA() }
