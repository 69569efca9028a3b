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
	size := video.Fit(picture.Rect.Size(), image.Pt(c.width, c.height))
	left, top := (c.width-size.X)/2, (c.height-size.Y)/2
	grounds := backgroundsOf(picture)

	// behind holds the background of each dot that no figure covers.
	behind := make([]*r3.Vec, size.X*size.Y)
	for i := range behind {
		x, y := i%size.X, i/size.X
		mean, figure := grounds.sample(picture, pixelsOfDot(picture.Rect, size, x, y))
		if figure {
			c.dot(left+x, top+y, pen{style: nearestColor(mean).Normal, layer: faintLayer + 1})
			continue
		}
		behind[i] = grounds.nearest(mean)
		unlike := func(other *r3.Vec) bool { return other != nil && distance(*other, *behind[i]) > 2*contrast }
		onOutline := x > 0 && unlike(behind[i-1]) || y > 0 && unlike(behind[i-size.X])
		if onOutline {
			c.dot(left+x, top+y, pen{style: screen.Default.Faint, layer: faintLayer})
		}
	}
	c.flush()
}

// pixelsOfDot returns the pixels, one at least, that a dot covers when a picture is drawn at a size in dots.
func pixelsOfDot(picture image.Rectangle, size image.Point, x, y int) image.Rectangle {
	left := x * picture.Dx() / size.X
	top := y * picture.Dy() / size.Y
	right := max((x+1)*picture.Dx()/size.X, left+1)
	bottom := max((y+1)*picture.Dy()/size.Y, top+1)
	return image.Rect(left, top, right, bottom).Add(picture.Min)
}

// colorOf returns a pixel as a vector of red, green and blue.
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
		red, green, blue := int(pixel[0]/width), int(pixel[1]/width), int(pixel[2]/width)
		bin := &bins[(red*levels+green)*levels+blue]
		bin.count++
		bin.sum = r3.Add(bin.sum, colorOf(pixel))
	}
	for _, bin := range &bins {
		if bin.count >= backgroundShare*float64(len(picture.Pix)/4) {
			all = append(all, r3.Scale(1/bin.count, bin.sum))
		}
	}
	return all
}

// sample returns the mean colour of the figure in a part of a picture, or of all
// of the part if it has none.
func (b backgrounds) sample(picture *image.RGBA, part image.Rectangle) (mean r3.Vec, figure bool) {
	var sum, figureSum r3.Vec
	var figures float64
	for y := part.Min.Y; y < part.Max.Y; y++ {
		for x := part.Min.X; x < part.Max.X; x++ {
			color := colorOf(picture.Pix[picture.PixOffset(x, y):])
			sum = r3.Add(sum, color)
			if !b.include(color) {
				figures++
				figureSum = r3.Add(figureSum, color)
			}
		}
	}
	pixels := float64(part.Dx() * part.Dy())
	if figures >= figureShare*pixels {
		return r3.Scale(1/figures, figureSum), true
	}
	return r3.Scale(1/pixels, sum), false
}

// include reports whether a colour is a background's, or a blend of two, as it is where they meet.
func (b backgrounds) include(color r3.Vec) bool {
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

// nearestColor returns the screen's colour of the same hue, or the default colour for a grey.
func nearestColor(c r3.Vec) screen.Color {
	if max(c.X, c.Y, c.Z)-min(c.X, c.Y, c.Z) < contrast {
		return screen.Default
	}
	turns := math.Atan2(math.Sqrt(3)*(c.Y-c.Z), 2*c.X-c.Y-c.Z) / (2 * math.Pi)
	return hues[round((turns+1)*float64(len(hues)))%len(hues)]
}
