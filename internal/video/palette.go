package video

import (
	"cmp"
	"image"
	"image/color"
	"math"
	"slices"
)

const (
	// transparent is the palette's first entry, which leaves a pixel as it was.
	transparent = 0
	mostColors  = 256
	// keyBits is how many bits of each channel tell colours apart.
	keyBits = 6
)

// palette grows as a video shows new colours. A colour keeps its entry to the
// end, so that what stands still neither flickers nor is sent again.
type palette struct {
	colors color.Palette
	// entries holds the entry of each key that has been seen, and else transparent.
	entries [1 << (3 * keyBits)]uint8
}

func keyOf(pixel []uint8) uint32 {
	const dropped = 8 - keyBits
	return uint32(pixel[0]>>dropped)<<(2*keyBits) | uint32(pixel[1]>>dropped)<<keyBits | uint32(pixel[2]>>dropped)
}

// learn finds entries for a frame's new colours. The commonest go first, and so
// come out exactly.
func (p *palette) learn(frame *image.RGBA) {
	type newcomer struct {
		color color.RGBA
		key   uint32
		count int
	}
	var newcomers []newcomer
	places := map[uint32]int{}
	for pix := frame.Pix; len(pix) >= 4; pix = pix[4:] {
		key := keyOf(pix)
		if p.entries[key] != transparent {
			continue
		}
		at, seen := places[key]
		if !seen {
			at = len(newcomers)
			places[key] = at
			newcomers = append(newcomers, newcomer{color: color.RGBA{pix[0], pix[1], pix[2], 0xff}, key: key})
		}
		newcomers[at].count++
	}
	slices.SortStableFunc(newcomers, func(a, b newcomer) int { return cmp.Compare(b.count, a.count) })
	// Going from coarse to fine spreads the entries over all that the frame shows.
	for _, coarseness := range []int{8, 4, 2, 1} {
		for _, n := range newcomers {
			p.admit(n.color, coarseness)
		}
	}
	for _, n := range newcomers {
		p.entries[n.key], _ = p.nearest(n.color)
	}
}

// admit gives a colour an entry of its own, unless one is near it. What counts as
// near widens as the palette fills, which saves room for unlike colours to come.
func (p *palette) admit(c color.RGBA, coarseness int) {
	const firstTolerance = 4 // in levels of 255, while the palette is empty
	room := mostColors - len(p.colors)
	if room == 0 {
		return
	}
	tolerance := coarseness * firstTolerance * mostColors / room
	if _, square := p.nearest(c); square > tolerance*tolerance {
		p.colors = append(p.colors, c)
	}
}

// nearest returns the entry that is most like a colour, and the square of their distance.
func (p *palette) nearest(c color.RGBA) (entry uint8, square int) {
	square = math.MaxInt
	for i := transparent + 1; i < len(p.colors); i++ {
		e := p.colors[i].(color.RGBA)
		r, g, b := int(e.R)-int(c.R), int(e.G)-int(c.G), int(e.B)-int(c.B)
		if d := r*r + g*g + b*b; d < square {
			entry, square = uint8(i), d
		}
	}
	return entry, square
}
