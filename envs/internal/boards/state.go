package boards

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// AppendBinary saves each player's discs, and then the last one.
func (c *connectFour) AppendBinary(b []byte) ([]byte, error) {
	return binary.Append(b, binary.LittleEndian, [...]discs{c.discs[0], c.discs[1], c.last})
}

func (c *connectFour) UnmarshalBinary(b []byte) error {
	var saved [players + 1]discs
	if size := binary.Size(saved); len(b) != size {
		return fmt.Errorf("the board's state takes %d bytes, not %d", size, len(b))
	}
	if _, err := binary.Decode(b, binary.LittleEndian, &saved); err != nil {
		return err
	}
	loaded := connectFour{discs: [players]discs{saved[0], saved[1]}, last: saved[2]}
	if !loaded.isStacked() {
		return errors.New("the board's state holds a disc where none can lie")
	}
	*c = loaded
	return nil
}

// isStacked reports whether each disc has a square of its own, and rests on another or on the bottom.
func (c *connectFour) isStacked() bool {
	var stacked discs
	for column := range columns {
		for row := range c.filled().height(column) {
			stacked |= discAt(column, row)
		}
	}
	return c.filled() == stacked && c.discs[0]&c.discs[1] == 0
}
