package video

import (
	"bytes"
	"image"
	"image/color"
	"image/gif"
	"io"
	"math"
)

// Encoder takes the frames of a video.
type Encoder interface {
	// Add appends a frame that shows for some seconds. Its size and its time are
	// the same at each call, and it comes from a [Camera].
	Add(frame *image.RGBA, seconds float64) error
	// Close ends the video.
	Close() error
}

// GIF is the [Encoder] of a GIF that loops. Each frame holds only what has changed.
type GIF struct {
	out     io.Writer
	palette palette
	// shown is the picture so far, and patch what the next frame lays over it.
	shown   []uint8
	patch   *image.Paletted
	encoded bytes.Buffer
	// clock is the video's length in hundredths of a second, to which delays are rounded.
	clock float64
}

// NewGIF returns an encoder that writes each frame as it comes.
func NewGIF(out io.Writer) *GIF {
	return &GIF{out: out, palette: palette{colors: color.Palette{transparent: color.RGBA{}}}}
}

// Package gif wants all frames at once. So it gets each as a file of its own,
// whose header and trailer are cut off to join it to the others.
const (
	gifHeaderSize = 13
	gifLoop       = "\x21\xff\x0bNETSCAPE2.0\x03\x01\x00\x00\x00"
	gifTrailer    = "\x3b"
)

// Add implements [Encoder].
func (g *GIF) Add(frame *image.RGBA, seconds float64) error {
	first := g.patch == nil
	if first {
		g.patch = image.NewPaletted(frame.Rect, nil)
		g.shown = make([]uint8, len(g.patch.Pix))
	}
	g.palette.learn(frame)
	g.patch.Palette = g.palette.colors
	start := math.Round(g.clock)
	g.clock += 100 * seconds

	g.encoded.Reset()
	err := gif.EncodeAll(&g.encoded, &gif.GIF{
		Image:    []*image.Paletted{g.patch.SubImage(g.compare(frame)).(*image.Paletted)},
		Delay:    []int{int(min(math.Round(g.clock)-start, math.MaxUint16))},
		Disposal: []byte{gif.DisposalNone},
		Config:   image.Config{Width: frame.Rect.Dx(), Height: frame.Rect.Dy()},
	})
	if err != nil {
		return err
	}
	header := g.encoded.Next(gifHeaderSize)
	if first {
		if _, err := io.WriteString(g.out, string(header)+gifLoop); err != nil {
			return err
		}
	}
	_, err = g.out.Write(g.encoded.Next(g.encoded.Len() - len(gifTrailer)))
	return err
}

// compare fills the patch, and returns a part of it that holds all the changes.
func (g *GIF) compare(frame *image.RGBA) (changed image.Rectangle) {
	width := frame.Rect.Dx()
	clear(g.patch.Pix)
	for y := range frame.Rect.Dy() {
		line := frame.Pix[y*frame.Stride:]
		shown := g.shown[y*width:][:width]
		patch := g.patch.Pix[y*width:][:width]
		left, right := width, 0
		for x := range shown {
			if entry := g.palette.entries[keyOf(line[4*x:4*x+3])]; entry != shown[x] {
				shown[x], patch[x] = entry, entry
				left, right = min(left, x), x+1
			}
		}
		if left < right {
			changed = changed.Union(image.Rect(left, y, right, y+1))
		}
	}
	if changed.Empty() {
		return image.Rect(0, 0, 1, 1) // The time must pass all the same.
	}
	return changed
}

// Close implements [Encoder].
func (g *GIF) Close() error {
	_, err := io.WriteString(g.out, gifTrailer)
	return err
}
