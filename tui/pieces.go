package tui

import (
	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/tui/internal/chart"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

// patch is a shape of any size. Each line has a character for the left, the middle and the right.
type patch struct{ top, middle, bottom, onlyLine string }

// draw fills an area with the shape. Its spaces leave what is there.
func (p *patch) draw(area screen.Area, style *screen.Style) {
	for y := range area.H {
		line := []rune(p.line(y, area.H))
		for x := range area.W {
			symbol := line[1]
			switch x {
			case 0:
				symbol = line[0]
			case area.W - 1:
				symbol = line[2]
			}
			if symbol != ' ' {
				area.Set(x, y, string(symbol), style)
			}
		}
	}
}

func (p *patch) line(y, height int) string {
	switch {
	case height == 1:
		return p.onlyLine
	case y == 0:
		return p.top
	case y == height-1:
		return p.bottom
	}
	return p.middle
}

// mark stands on both sides of a square. The marks differ in shape, for a screen with no colour.
type mark struct {
	unicode, ascii patch
	style          *screen.Style
}

var (
	lastMark    = mark{patch{"┌ ┐", "│ │", "└ ┘", "[ ]"}, patch{"[ ]", "[ ]", "[ ]", "[ ]"}, strong}
	winningMark = mark{patch{"╔ ╗", "║ ║", "╚ ╝", "◆ ◆"}, patch{"* *", "* *", "* *", "* *"}, screen.Green.Bold}
	cursorMark  = mark{patch{"▸ ◂", "▸ ◂", "▸ ◂", "▸ ◂"}, patch{"> <", "> <", "> <", "> <"}, accent}
)

func (m *mark) draw(square screen.Area) {
	if square.ASCII() {
		m.ascii.draw(square, m.style)
	} else {
		m.unicode.draw(square, m.style)
	}
}

// pieceLook is how one agent's pieces are drawn: solid or hollow, for a screen with no colour.
type pieceLook struct {
	isHollow bool
	symbol   string
	ascii    patch
	style    *screen.Style
}

// lookOf returns a piece's look. The colours are those of the built-in game's videos.
func lookOf(piece envs.Piece) pieceLook {
	if piece == envs.PieceOf(0) {
		return pieceLook{false, "●", patch{".#.", "###", "'#'", "###"}, screen.Red.Bold}
	}
	return pieceLook{true, "○", patch{".-.", "| |", "'-'", "OOO"}, screen.Amber.Bold}
}

func drawPiece(area screen.Area, piece envs.Piece) {
	look := lookOf(piece)
	switch {
	case area.ASCII():
		look.ascii.draw(area, look.style)
	case area.H == 1:
		area.Set(0, 0, look.symbol, look.style)
	default:
		chart.DrawDisc(area, look.isHollow, look.style)
	}
}

// pieceSpan returns an agent's piece as one character.
func pieceSpan(area screen.Area, agent int) screen.Span {
	look := lookOf(envs.PieceOf(agent))
	if area.ASCII() {
		return look.style.Text(look.ascii.onlyLine[:1])
	}
	return look.style.Text(look.symbol)
}
