package boards

import "github.com/ppotui/ppotui/envs"

// These are in squares.
const (
	discRadius  = 0.4
	holeRadius  = 0.05
	markRadius  = 0.13
	frameRadius = 0.04
	margin      = 0.3
)

var discColors = [players]envs.Color{envs.Red, envs.Yellow}

func (c *connectFour) Board() envs.Board {
	board := envs.Board{Columns: columns, Drops: true}
	winning := c.winning()
	for row := rows - 1; row >= 0; row-- {
		for column := range columns {
			disc := discAt(column, row)
			square := envs.Square{Last: disc == c.last, Winning: winning&disc != 0}
			if owner, isFilled := c.owner(disc); isFilled {
				square.Piece = envs.PieceOf(owner)
			}
			board.Squares = append(board.Squares, square)
		}
	}
	return board
}

// Draw marks the last disc, or at a win those of the line.
func (c *connectFour) Draw(scene *envs.Scene) {
	scene.Min = envs.Point{X: -margin, Y: -margin}
	scene.Max = envs.Point{X: columns + margin, Y: rows + margin}
	drawFrame(scene)

	marked := c.winning()
	if marked == 0 {
		marked = c.last
	}
	for column := range columns {
		for row := range rows {
			disc := discAt(column, row)
			centre := envs.Point{X: float64(column) + 0.5, Y: float64(row) + 0.5}
			drawDisc(scene, centre, holeRadius, envs.Grey)
			if owner, isFilled := c.owner(disc); isFilled {
				drawDisc(scene, centre, discRadius, discColors[owner])
			}
			if marked&disc != 0 {
				drawDisc(scene, centre, markRadius, envs.Plain)
			}
		}
	}
}

// winning returns the discs that have won the game, if any have.
func (c *connectFour) winning() discs { return c.discs[0].inLines() | c.discs[1].inLines() }

// owner returns the player who has a disc on a square.
func (c *connectFour) owner(square discs) (player int, isFilled bool) {
	for player, own := range c.discs {
		if own&square != 0 {
			return player, true
		}
	}
	return 0, false
}

func drawFrame(scene *envs.Scene) {
	addBar := func(from, to envs.Point) {
		scene.Shapes = append(scene.Shapes, envs.Shape{From: from, To: to, Radius: frameRadius, Color: envs.Blue})
	}
	addBar(envs.Point{}, envs.Point{X: columns})
	for column := range columns + 1 {
		x := float64(column)
		addBar(envs.Point{X: x}, envs.Point{X: x, Y: rows})
	}
}

func drawDisc(scene *envs.Scene, centre envs.Point, radius float64, color envs.Color) {
	scene.Shapes = append(scene.Shapes, envs.Shape{From: centre, To: centre, Radius: radius, Color: color})
}
