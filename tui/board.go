package tui

import (
	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

// boardMargins is the lines that a board takes beside its squares: its frame, and for
// one whose pieces drop, the cursor above and the letters below.
func boardMargins(board *envs.Board) int {
	if board.Drops {
		return 4
	}
	return 2
}

// squareSize returns the largest squares with which a board fits an area, or 0 if none do. A square has a
// column on each side for its marks, and a piece that is about as wide as it is high.
func squareSize(area screen.Area, board *envs.Board) (width, height int) {
	const tallest, frame = 4, 2
	for height = tallest; height > 0; height-- {
		width = 2*height + 2
		if height == 1 {
			width = 3
		}
		if board.Columns*width+frame <= area.W && board.Rows()*height+boardMargins(board) <= area.H {
			return width, height
		}
	}
	return 0, 0
}

// drawBoard draws the frame's board as large as fits.
func (m *model) drawBoard(area screen.Area) {
	board := m.board()
	width, height := squareSize(area, board)
	if width == 0 {
		drawProblem(area, "the board needs a larger window")
		return
	}
	frame := area.Center(board.Columns*width+2, board.Rows()*height+boardMargins(board))
	if board.Drops {
		m.drawColumnHeads(frame.Pad(1))
		frame = frame.Sub(0, 1, frame.W, frame.H-2)
	}
	inside := frame.Box(screen.Blue.Normal)
	cursor, hasCursor := m.cursorSquare()
	for i, square := range board.Squares {
		place := inside.Tile(i%board.Columns, i/board.Columns, board.Columns, board.Rows())
		drawSquare(place, square)
		if hasCursor && i == cursor {
			cursorMark.draw(place)
		}
	}
}

func drawSquare(area screen.Area, square envs.Square) {
	if square.Piece == envs.NoPiece {
		area.Set((area.W-1)/2, area.H/2, "·", muted)
	} else {
		drawPiece(area.Pad(1), square.Piece)
	}
	switch {
	case square.Winning:
		winningMark.draw(area)
	case square.Last:
		lastMark.draw(area)
	}
}

// cursorSquare returns where the viewer's piece would go, if it is the viewer's turn.
func (m *model) cursorSquare() (square int, found bool) {
	board := m.board()
	if !m.isViewersTurn() {
		return 0, false
	}
	if !board.Drops {
		return m.match.row*board.Columns + m.match.column, true
	}
	for i := m.match.column; i < len(board.Squares) && board.Squares[i].Piece == envs.NoPiece; i += board.Columns {
		square, found = i, true
	}
	return square, found
}

// drawColumnHeads draws the cursor in an area's first line, and the columns' letters in its last.
func (m *model) drawColumnHeads(area screen.Area) {
	if !isPlaying(m) {
		return
	}
	columns := m.board().Columns
	for i := range columns {
		column, style := area.Tile(i, 0, columns, 1), muted
		if i == m.match.column && isInGame(m) {
			style = accent
			column.PrintCenter(0, accent.Text("▼"))
		}
		if i < len(columnLetters) {
			column.PrintCenter(column.H-1, style.Text(columnLetters[i:i+1]))
		}
	}
}
