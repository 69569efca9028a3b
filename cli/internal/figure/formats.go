package figure

import (
	"bytes"
	"fmt"
	"image/color"
	"time"

	"codeberg.org/go-pdf/fpdf"
	"golang.org/x/text/encoding/charmap"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Format is a kind of file.
type Format struct {
	Extension string
	newCanvas func(width, height vg.Length) vg.CanvasWriterTo
	// encode returns a character as the canvas takes it for text, or "" if it must be outlined.
	encode func(rune) string
	// slack is the share by which text may turn out wider, in a viewer that has another font.
	slack vg.Length
}

// The formats.
var (
	PDF = Format{Extension: ".pdf", newCanvas: newPDF, encode: toWindows1252}
	SVG = Format{Extension: ".svg", newCanvas: newSVG, encode: func(r rune) string { return string(r) }, slack: 0.2}
	PNG = Format{Extension: ".png", newCanvas: newPNG, encode: func(rune) string { return "" }}
)

// Encode returns the figure's file. The same figure always gives the same bytes.
func (f *Figure) Encode(format Format, fonts *Fonts) ([]byte, error) {
	l := f.layOut(&typesetter{Plain: text.Plain{Fonts: font.DefaultCache}, fonts: fonts, format: format})
	canvas := format.newCanvas(l.width, l.height)
	l.draw(draw.New(canvas))
	var file bytes.Buffer
	if _, err := canvas.WriteTo(&file); err != nil {
		return nil, fmt.Errorf("drawing a %s file: %w", format.Extension, err)
	}
	if format.Extension == SVG.Extension {
		// Arial and Helvetica have the same widths. The quote tells a style from any name, whose own are escaped.
		const family = `style="font-family:Liberation Sans`
		return bytes.ReplaceAll(file.Bytes(), []byte(family), []byte(family+",Arial,Helvetica,sans-serif")), nil
	}
	return file.Bytes(), nil
}

func newSVG(width, height vg.Length) vg.CanvasWriterTo {
	canvas := vgsvg.New(width, height)
	canvas.SetColor(color.White) // A dark page would hide the text.
	canvas.Fill(vg.Rectangle{Max: vg.Point{X: width, Y: height}}.Path())
	return canvas
}

func newPNG(width, height vg.Length) vg.CanvasWriterTo {
	return vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(300))}
}

func newPDF(width, height vg.Length) vg.CanvasWriterTo {
	// vgpdf gives no way to set these for one document.
	fpdf.SetDefaultCatalogSort(true)
	fpdf.SetDefaultCreationDate(time.Unix(0, 0).UTC())
	fpdf.SetDefaultModificationDate(time.Unix(0, 0).UTC())
	return pdfCanvas{vgpdf.New(width, height)}
}

// toWindows1252 encodes a character for vgpdf, which embeds its font with that code page.
func toWindows1252(r rune) string {
	if r == '−' {
		r = '–' // The code page has no minus sign, and a dash looks the same.
	}
	b, ok := charmap.Windows1252.EncodeRune(r)
	if !ok {
		return ""
	}
	return string([]byte{b})
}

// pdfCanvas corrects vgpdf, which would darken a translucent colour by applying its alpha twice.
type pdfCanvas struct{ *vgpdf.Canvas }

// SetColor implements [vg.Canvas].
func (c pdfCanvas) SetColor(colour color.Color) {
	if straight, ok := colour.(color.NRGBA); ok {
		colour = color.RGBA(straight)
	}
	c.Canvas.SetColor(colour)
}
