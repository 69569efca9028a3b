package rosmap

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"io"
	"math"
)

// decodePGM reads a Netpbm grey map, binary (P5) or plain (P2).
func decodePGM(r *bufio.Reader) (image.Image, error) {
	var magic [2]byte
	if _, err := io.ReadFull(r, magic[:]); err != nil {
		return nil, err
	}
	var header [3]int
	for i := range header {
		value, err := readNumber(r)
		if err != nil {
			return nil, err
		}
		header[i] = value
	}
	width, height, white := header[0], header[1], header[2]
	if err := checkSize(width, height); err != nil {
		return nil, err
	}
	if white < 1 || white > math.MaxUint16 {
		return nil, fmt.Errorf("its maximum value %d is not between 1 and %d", white, math.MaxUint16)
	}

	var next func(*bufio.Reader) (int, error)
	switch {
	case magic[1] == '2':
		next = readNumber
	case white > math.MaxUint8:
		next = readWord
	default:
		next = readByte
	}
	img := image.NewGray16(image.Rect(0, 0, width, height))
	for i := range width * height {
		value, err := next(r)
		if err != nil {
			return nil, err
		}
		if value > white {
			return nil, fmt.Errorf("a pixel's value %d is over the maximum of %d in its header", value, white)
		}
		binary.BigEndian.PutUint16(img.Pix[2*i:], uint16(uint32(value)*math.MaxUint16/uint32(white)))
	}
	return img, nil
}

func readByte(r *bufio.Reader) (int, error) {
	b, err := r.ReadByte()
	return int(b), err
}

func readWord(r *bufio.Reader) (int, error) {
	high, _ := readByte(r) // If this fails, so does the next.
	low, err := readByte(r)
	return high<<8 | low, err
}

// readNumber reads a decimal number, the space and comments before it, and the
// one space or comment that ends it.
func readNumber(r *bufio.Reader) (int, error) {
	var value int
	var begun, inComment bool
	for {
		b, err := r.ReadByte()
		switch {
		case errors.Is(err, io.EOF) && begun:
			return value, nil
		case err != nil:
			return 0, err
		case b == '#' || inComment && b != '\n' && b != '\r':
			inComment = true
		case '0' <= b && b <= '9':
			if value > math.MaxInt32/10 {
				return 0, errors.New("it has a number that is far too large")
			}
			value = 10*value + int(b-'0')
			begun = true
		case b != ' ' && (b < '\t' || b > '\r'):
			return 0, fmt.Errorf("it has %q where a number should be", b)
		case begun:
			return value, nil
		default:
			inComment = false
		}
	}
}
