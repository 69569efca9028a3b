// Package boards holds the board games, which train by self-play.
package boards

import (
	"fmt"
	"math/bits"

	"github.com/ppotui/ppotui/envs"
)

const (
	columns, rows = 7, 6
	players       = 2
	// moveSeconds is how long a move stays in view when a game is watched.
	moveSeconds = 0.5
)

// discs is a set of squares, with a bit for each, column by column from the bottom left.
// Each column ends in a bit that is never set, so that no line can run on into the next.
type discs uint64

const columnBits = rows + 1

// discAt returns one square. Row 0 is the bottom.
func discAt(column, row int) discs { return 1 << (column*columnBits + row) }

func (d discs) count() int { return bits.OnesCount64(uint64(d)) }

// height returns how many of the discs are in a column.
func (d discs) height(column int) int {
	const firstColumn = 1<<rows - 1
	return (d >> (column * columnBits) & firstColumn).count()
}

// inLines returns those of the discs that are part of four in a row.
func (d discs) inLines() (found discs) {
	const up, right = 1, columnBits
	for _, step := range [...]int{up, right, right + up, right - up} {
		starts := d & (d >> step) & (d >> (2 * step)) & (d >> (3 * step))
		found |= starts | starts<<step | starts<<(2*step) | starts<<(3*step)
	}
	return found
}

type connectFour struct {
	// discs has each player's. Player 0 moves first.
	discs [players]discs
	// last is the disc that was dropped last, if there is one.
	last discs
}

// NewConnectFour makes ConnectFour-v0.
func NewConnectFour(*envs.Args) (envs.Env, error) { return new(connectFour), nil }

func (*connectFour) Spec() envs.Spec {
	action := envs.Discrete(columns)
	action.Masked = true
	planes := envs.Grid{Planes: players, Height: rows, Width: columns, Depth: 1}
	return envs.Spec{
		Observation: envs.ObservationSpace{
			Size:   players * rows * columns,
			Layout: &envs.Layout{Grids: []envs.Grid{planes}},
		},
		Action:      action,
		Agents:      players,
		Turns:       true,
		Sides:       []int{0, 1},
		StepSeconds: moveSeconds,
	}
}

func (c *connectFour) Reset(_ uint64, out []envs.Outcome) error {
	*c = connectFour{}
	c.observe(out)
	return nil
}

func (c *connectFour) Step(actions []envs.Action, out []envs.Outcome) error {
	mover := c.mover()
	column := actions[mover].Discrete[0]
	if !c.hasRoom(column) {
		return fmt.Errorf("column %d has no room for a disc", column)
	}
	c.last = discAt(column, c.filled().height(column))
	c.discs[mover] |= c.last

	won := c.discs[mover].inLines() != 0
	if won {
		out[mover].Reward = 1
		out[other(mover)].Reward = -1
	}
	c.observe(out)
	if won || c.filled().count() == rows*columns {
		for player := range out {
			out[player].Terminated = true
			out[player].Waiting = false
		}
	}
	return nil
}

func other(player int) int { return 1 - player }

func (c *connectFour) filled() discs { return c.discs[0] | c.discs[1] }

func (c *connectFour) mover() int { return c.filled().count() % players }

func (c *connectFour) hasRoom(column int) bool {
	return column >= 0 && column < columns && c.filled().height(column) < rows
}

// observe shows each player its own discs and then the other's, each as a plane whose first row is the top.
func (c *connectFour) observe(out []envs.Outcome) {
	for player := range out {
		o := &out[player]
		o.Waiting = player != c.mover()
		clear(o.Obs)
		c.discs[player].mark(o.Obs[:rows*columns])
		c.discs[other(player)].mark(o.Obs[rows*columns:])
		for column := range columns {
			o.Mask[column] = c.hasRoom(column)
		}
	}
}

// mark writes a 1 for each disc.
func (d discs) mark(plane []float64) {
	for rest := uint64(d); rest != 0; rest &= rest - 1 {
		bit := bits.TrailingZeros64(rest)
		column, row := bit/columnBits, bit%columnBits
		plane[(rows-1-row)*columns+column] = 1
	}
}
