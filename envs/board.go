package envs

// Playable is an [Env] that a user can play against the policy on the Policy page, which draws its board.
//
// Its spec must have Turns, the Sides 0 and 1, and an action of one choice. That choice has an option
// for each square, or for each column if the board [Board.Drops]. If it has one more, that is to pass.
type Playable interface {
	// Board returns the position as it stands. It is never called in training, so it may allocate.
	Board() Board
}

// Board is a position in a game for two on a grid.
type Board struct {
	// Squares are row by row from the top left, in rows of Columns.
	Squares []Square
	Columns int
	// Drops says that a move chooses a column, and its piece falls to the lowest empty square.
	Drops bool
}

// Rows returns the board's height.
func (b *Board) Rows() int { return len(b.Squares) / b.Columns }

// Square is one place on a [Board].
type Square struct {
	Piece Piece
	// Last marks the latest move, and Winning the pieces that have won the game.
	Last, Winning bool
}

// Piece is what stands on a [Square].
type Piece uint8

// NoPiece leaves a square empty.
const NoPiece Piece = 0

// PieceOf returns the piece of agent 0 or 1.
func PieceOf(agent int) Piece { return Piece(agent + 1) }
