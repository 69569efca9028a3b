package tui

import (
	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

// patch is a shape of any size. Each of its three lines, for the top, the middle and the bottom, has a
// character for the left, the middle and the right. A fourth line is the shape when it is one line high.
type patch [4]string

// shape is a patch, and the one that stands in for it in ASCII.
type shape struct{ unicode, ascii patch }

// The pieces differ in shape, and so do the marks round them, for a screen with no colour.
var (
	discShape  = shape{patch{"▄█▄", "███", "▀█▀", "●●●"}, patch{".#.", "###", "'#'", "###"}}
	ringShape  = shape{patch{"╭─╮", "│ │", "╰─╯", "○○○"}, patch{".-.", "| |", "'-'", "OOO"}}
	ghostShape = shape{patch{" ░ ", "░░░", " ░ ", "░░░"}, patch{" : ", ":::", " : ", ":::"}}

	lastMark    = shape{patch{"┌ ┐", "   ", "└ ┘", "[ ]"}, patch{"[ ]", "[ ]", "[ ]", "[ ]"}}
	winningMark = shape{patch{"┏ ┓", "┃ ┃", "┗ ┛", "◆ ◆"}, patch{"* *", "* *", "* *", "* *"}}
	cursorMark  = shape{patch{"▸ ◂", "▸ ◂", "▸ ◂", "▸ ◂"}, patch{"> <", "> <", "> <", "> <"}}
)

func (s *shape) patchFor(area screen.Area) *patch {
	if area.ASCII() {
		return &s.ascii
	}
	return &s.unicode
}

// draw fills an area with the shape. Its spaces leave what is there.
func (s *shape) draw(area screen.Area, style *screen.Style) {
	part := func(at, size int) int {
		switch at {
		case 0:
			return 0
		case size - 1:
			return 2
		}
		return 1
	}
	lines := s.patchFor(area)
	for y := range area.H {
		line := []rune(lines[part(y, area.H)])
		if area.H == 1 {
			line = []rune(lines[3])
		}
		for x := range area.W {
			if symbol := line[part(x, area.W)]; symbol != ' ' {
				area.Set(x, y, string(symbol), style)
			}
		}
	}
}

// pieceLook returns how a piece is drawn. The colours are those of the built-in game's videos.
func pieceLook(piece envs.Piece) (*shape, screen.Color) {
	if piece == envs.PieceOf(0) {
		return &discShape, screen.Red
	}
	return &ringShape, screen.Amber
}

// pieceSpan returns an agent's piece as one character.
func pieceSpan(area screen.Area, agent int) screen.Span {
	s, color := pieceLook(envs.PieceOf(agent))
	oneLine := []rune(s.patchFor(area)[3])
	return color.Bold.Text(string(oneLine[0]))
}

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
			m.drawCursor(place, square)
		}
	}
}

func drawSquare(area screen.Area, square envs.Square) {
	if square.Piece == envs.NoPiece {
		area.Set((area.W-1)/2, area.H/2, "·", muted)
	} else {
		s, color := pieceLook(square.Piece)
		s.draw(area.Pad(1), color.Bold)
	}
	switch {
	case square.Winning:
		winningMark.draw(area, screen.Green.Bold)
	case square.Last:
		lastMark.draw(area, strong)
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

func (m *model) drawCursor(area screen.Area, square envs.Square) {
	if square.Piece == envs.NoPiece {
		_, color := pieceLook(envs.PieceOf(m.match.asked.Seat()))
		ghostShape.draw(area.Pad(1).Clear(), color.Normal)
	}
	if !m.board().Drops {
		cursorMark.draw(area, accent)
	}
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
