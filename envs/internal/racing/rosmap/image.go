package rosmap

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
)

// format is a kind of image file. The image package's registry is left alone,
// since it belongs to the whole program.
type format struct {
	magic  string
	decode func(*bufio.Reader) (image.Image, error)
}

var formats = []format{{"\x89PNG", decodePNG}, {"P5", decodePGM}, {"P2", decodePGM}}

// formatOf returns the format of a file that starts with head, or nil.
func formatOf(head []byte) *format {
	for i, f := range formats {
		if bytes.HasPrefix(head, []byte(f.magic)) {
			return &formats[i]
		}
	}
	return nil
}

func checkSize(width, height int) error {
	switch {
	case width > MaxSide || height > MaxSide:
		return fmt.Errorf("it is %d × %d pixels, and the most is %d × %d; crop it or scale it down",
			width, height, MaxSide, MaxSide)
	case width == 0 || height == 0:
		return errors.New("it has no pixels")
	}
	return nil
}

func decodePNG(r *bufio.Reader) (image.Image, error) {
	var head bytes.Buffer
	const longestHead = 16 << 20 // Text and colour profiles may come before a palette.
	config, err := png.DecodeConfig(io.TeeReader(io.LimitReader(r, longestHead), &head))
	if err != nil {
		return nil, err
	}
	if err := checkSize(config.Width, config.Height); err != nil {
		return nil, err
	}
	return png.Decode(io.MultiReader(&head, r))
}

func (d description) decode(file io.Reader) (*Map, error) {
	r := bufio.NewReader(file)
	head, _ := r.Peek(4) // A shorter file has no format.
	f := formatOf(head)
	if f == nil {
		return nil, errors.New("it is neither a PNG nor a PGM (P5 or P2)")
	}
	img, err := f.decode(r)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, errors.New("it is cut short")
	}
	if err != nil {
		return nil, err
	}
	return d.classify(img), nil
}

// classify decides which of an image's pixels are free.
func (d description) classify(img image.Image) *Map {
	const (
		full     = 0xffff
		perShade = 3 * full / 255
	)
	// isFree is indexed by the sum of three 16-bit colours.
	isFree := make([]bool, 3*full+1)
	for sum := range isFree {
		isFree[sum] = d.isFree(float64(sum) / perShade)
	}
	size := img.Bounds().Size()
	m := &Map{Width: size.X, Height: size.Y, Free: make([]bool, size.X*size.Y), Resolution: d.resolution, Origin: d.origin}
	shades := make([]uint8, len(m.Free))
	pixels := img.(image.RGBA64Image) // All of the standard library's images are.
	for y := range size.Y {
		for x := range size.X {
			c := pixels.RGBA64At(x, y)
			if c.A <= full/2 {
				continue
			}
			sum := int(c.R) + int(c.G) + int(c.B)
			if c.A < full {
				sum = sum * full / int(c.A) // The colours come multiplied by alpha.
			}
			i := (size.Y-1-y)*size.X + x
			m.Free[i] = isFree[sum]
			shades[i] = uint8((sum + perShade/2) / perShade)
			if d.negate {
				shades[i] = 255 - shades[i]
			}
		}
	}
	if !d.raw {
		m.Unseen = findUnseen(m.Free, shades)
	}
	return m
}
