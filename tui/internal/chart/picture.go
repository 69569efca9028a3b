package chart

import (
	"image"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/ppotui/ppotui/internal/video"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

const (
	// A colour is a background if it fills this share of a picture.
	backgroundShare = 0.04
	// figureShare is how much of a dot a figure must fill. It is small, so that thin lines show.
	figureShare = 0.25
	// contrast is the distance between two colours, in levels of 255, that tells them apart.
	contrast = 40
)

// DrawPicture draws an environment's own frame as large as fits, as a line
// drawing: figures are solid, and backgrounds have only faint outlines. That
// reads without colour and on any terminal's background, and most of it stays
// the same from frame to frame, which coloured blocks would not.
func DrawPicture(area screen.Area, picture *image.RGBA) {
	c := newCanvas(area)
	from := picture.Rect.Size()
	size := video.Fit(from, image.Pt(c.width, c.height))
	left, top := (c.width-size.X)/2, (c.height-size.Y)/2
	grounds := backgroundsOf(picture)

	// behind holds the background of each dot that no figure covers.
	behind := make([]*r3.Vec, size.X*size.Y)
	for i := range behind {
		x, y := i%size.X, i/size.X
		covered := image.Rect(x*from.X/size.X, y*from.Y/size.Y, (x+1)*from.X/size.X, (y+1)*from.Y/size.Y)
		covered.Max = image.Pt(max(covered.Max.X, covered.Min.X+1), max(covered.Max.Y, covered.Min.Y+1))
		mean, figure := grounds.look(picture, covered.Add(picture.Rect.Min))
		if figure {
			c.dot(left+x, top+y, pen{style: screen.Style{Color: nearestColor(mean)}, layer: 1})
			continue
		}
		behind[i] = grounds.nearest(mean)
		unlike := func(other *r3.Vec) bool { return other != nil && distance(*other, *behind[i]) > 2*contrast }
		if x > 0 && unlike(behind[i-1]) || y > 0 && unlike(behind[i-size.X]) {
			c.dot(left+x, top+y, pen{style: screen.Style{Faint: true}})
		}
	}
	c.flush()
}

// A colour is a vector of red, green and blue.
func colorOf(pixel []uint8) r3.Vec {
	return r3.Vec{X: float64(pixel[0]), Y: float64(pixel[1]), Z: float64(pixel[2])}
}

func distance(a, b r3.Vec) float64 { return math.Sqrt(r3.Norm2(r3.Sub(a, b))) }

// backgrounds are the colours that large parts of a picture have.
type backgrounds []r3.Vec

func backgroundsOf(picture *image.RGBA) (all backgrounds) {
	const levels, width = 8, 256 / 8
	var bins [levels * levels * levels]struct {
		count float64
		sum   r3.Vec
	}
	for pixel := range slices.Chunk(picture.Pix, 4) {
		bin := &bins[(int(pixel[0]/width)*levels+int(pixel[1]/width))*levels+int(pixel[2]/width)]
		bin.count, bin.sum = bin.count+1, r3.Add(bin.sum, colorOf(pixel))
	}
	for _, bin := range &bins {
		if bin.count >= backgroundShare*float64(len(picture.Pix)/4) {
			all = append(all, r3.Scale(1/bin.count, bin.sum))
		}
	}
	return all
}

// look returns the mean colour of the figure in a part of a picture, or of all
// of the part if it has none.
func (b backgrounds) look(picture *image.RGBA, part image.Rectangle) (mean r3.Vec, figure bool) {
	var sum, figureSum r3.Vec
	var figures float64
	for y := part.Min.Y; y < part.Max.Y; y++ {
		for x := part.Min.X; x < part.Max.X; x++ {
			color := colorOf(picture.Pix[picture.PixOffset(x, y):])
			if sum = r3.Add(sum, color); !b.explain(color) {
				figures, figureSum = figures+1, r3.Add(figureSum, color)
			}
		}
	}
	pixels := float64(part.Dx() * part.Dy())
	if figures >= figureShare*pixels {
		return r3.Scale(1/figures, figureSum), true
	}
	return r3.Scale(1/pixels, sum), false
}

// explain reports whether a colour is a background's, or a blend of two, as it is where they meet.
func (b backgrounds) explain(color r3.Vec) bool {
	for i, from := range b {
		for _, to := range b[i:] {
			along, offset := r3.Sub(to, from), r3.Sub(color, from)
			t := min(max(r3.Dot(offset, along)/max(r3.Norm2(along), 1), 0), 1)
			if distance(offset, r3.Scale(t, along)) < contrast {
				return true
			}
		}
	}
	return false
}

// nearest returns the background that is most like a colour. There must be one.
func (b backgrounds) nearest(color r3.Vec) *r3.Vec {
	best := &b[0]
	for i := range b {
		if distance(b[i], color) < distance(*best, color) {
			best = &b[i]
		}
	}
	return best
}

// hues holds the screen's colour for each twelfth of the colour wheel, from red.
var hues = [12]screen.Color{
	screen.Red, screen.Amber, screen.Amber, screen.Green, screen.Green, screen.Green,
	screen.Teal, screen.Blue, screen.Purple, screen.Purple, screen.Pink, screen.Pink,
}

// nearestColor returns the screen's colour of the same hue, or its own ink for a grey.
func nearestColor(c r3.Vec) screen.Color {
	if max(c.X, c.Y, c.Z)-min(c.X, c.Y, c.Z) < contrast {
		return screen.Default
	}
	turns := math.Atan2(math.Sqrt(3)*(c.Y-c.Z), 2*c.X-c.Y-c.Z) / (2 * math.Pi)
	return hues[round((turns+1)*float64(len(hues)))%len(hues)]
}
