package view

import (
	"iter"
	"math"
	"slices"

	"github.com/ppotui/ppotui/envs"
)

// The floor's shades. A terminal shows only the grid, and the rings round what touches it.
const (
	lightTile = 0.7
	darkTile  = 0.77
	shadow    = 0.9
	gridLine  = 0.6
)

// floor is a level chessboard, which stands still in the world.
type floor struct {
	height float64
	// tile is the side of a square.
	tile float64
}

// drawSquares fills any picture whose shape is near a video's.
func (f floor) drawSquares(c *Canvas) {
	const reach = 24 // in squares
	low, high := c.scene.Min, c.scene.Max
	halfWidth := 0.6 * max(high.X-low.X, 1.6*(high.Y-low.Y))
	halfHeight := 0.75 * halfWidth
	left, right := (low.X+high.X)/2-halfWidth, (low.X+high.X)/2+halfWidth
	bottom, top := (low.Y+high.Y)/2-halfHeight, (low.Y+high.Y)/2+halfHeight
	ground := []envs.Point{{X: left, Y: bottom}, {X: right, Y: bottom}, {X: right, Y: top}, {X: left, Y: top}}
	c.fill(ground, paint{envs.Grey, lightTile})

	isInView := func(corner vec) bool {
		p := c.project(corner)
		return p.X > left && p.X < right && p.Y > bottom && p.Y < top
	}
	for column := range nearMultiples(c.focus.X, f.tile, reach) {
		for row := range nearMultiples(c.focus.Y, f.tile, reach) {
			corners := [...]vec{
				f.corner(column, row), f.corner(column+1, row), f.corner(column+1, row+1), f.corner(column, row+1),
			}
			if (column+row)%2 == 0 && slices.ContainsFunc(corners[:], isInView) {
				c.polygon(corners[:], paint{envs.Grey, darkTile})
			}
		}
	}
}

func (f floor) corner(column, row int) vec {
	return vec{X: float64(column) * f.tile, Y: float64(row) * f.tile, Z: f.height}
}

// drawGrid draws every second edge of the squares, within some radius of the focus. With closer lines,
// the floor would seem to run backwards at a terminal's few frames a second.
func (f floor) drawGrid(c *Canvas, radius float64) {
	gap := 2 * f.tile
	center := vec{X: c.focus.X, Y: c.focus.Y, Z: f.height}
	for _, axes := range [...][2]vec{{{X: 1}, {Y: 1}}, {{Y: 1}, {X: 1}}} {
		across, along := axes[0], axes[1]
		for line := range nearMultiples(center.Dot(across), gap, int(radius/gap)+1) {
			offset := float64(line)*gap - center.Dot(across)
			if math.Abs(offset) < radius {
				middle, half := center.Plus(offset, across), math.Sqrt(radius*radius-offset*offset)
				c.capsule(middle.Plus(-half, along), middle.Plus(half, along), 0, paint{envs.Grey, gridLine})
			}
		}
	}
}

// nearMultiples yields the number of gaps that is nearest to a value, and some more on each side.
func nearMultiples(value, gap float64, more int) iter.Seq[int] {
	first := int(math.Round(value/gap)) - more
	return func(yield func(int) bool) {
		for i := range 2*more + 1 {
			if !yield(first + i) {
				return
			}
		}
	}
}

// drawShadow draws a solid's shadow, under a light straight above.
func (f floor) drawShadow(c *Canvas, s *Solid) {
	points := s.outlineFrom(vec{Z: 1})
	for i := range points {
		points[i].Z = f.height
	}
	c.silhouette(points, paint{envs.Grey, shadow})
}

// drawRing draws a ring on the floor, round the point under another.
func (f floor) drawRing(c *Canvas, over vec, radius float64, color envs.Color) {
	over.Z = f.height
	corners := circle(over, vec{Z: 1}, radius)
	for i, corner := range corners {
		c.Line(corner, corners[(i+1)%len(corners)], color)
	}
}
