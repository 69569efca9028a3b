package tui

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/protocol"
)

// columnLetters name the columns of a board whose pieces drop, and are their keys. The digits turn the pages.
const columnLetters = "abcdefghijklmno"

// match is this viewer's games against the policy. They go on when it comes back from another page.
type match struct {
	// asked is what the playback was last sent. It is not on while the viewer watches.
	asked protocol.Match
	// begun and scored are the numbers of the last game to begin, and of the last to end.
	begun, scored int

	wins, draws, losses int
	// column and row are the cursor's. The row is of no use where pieces drop.
	column, row int
	// refusal says why the last key made no move.
	refusal string
}

// board returns the board on the Policy page, or nil.
func (m *model) board() *envs.Board {
	if m.frame == nil || m.frame.Game == nil {
		return nil
	}
	return m.frame.Game.Board
}

// receiveFrame passes over the frames that are from before the viewer's last move, and keeps the score.
func (m *model) receiveFrame(frame *protocol.Frame) {
	game := frame.Game
	if game != nil && !game.Match.Continues(m.match.asked) {
		return
	}
	if frame.Problem != "" { // The same moves could fail again.
		m.match.asked = protocol.Match{}
	}
	if game != nil && m.board() != nil && !m.frame.Game.Match.Continues(game.Match) {
		m.match.refusal = "" // The game has moved on.
	}
	m.frame = frame
	if game == nil || !frame.Ended || game.Match.Number <= m.match.scored {
		return
	}
	m.match.scored = game.Match.Number
	switch game.Winner {
	case protocol.NoWinner:
		m.match.draws++
	case game.Match.Seat():
		m.match.wins++
	default:
		m.match.losses++
	}
}

// playingKeys act on this viewer's own game. They come before all others, so a column's letter never steers the run.
func (m *model) playingKeys() []binding {
	board := m.board()
	if board == nil {
		return nil
	}
	bindings := []binding{
		{keys("enter"), hint{"enter", "play against the policy"}, isWatching, command((*model).beginGame)},
		{keys("enter"), hint{"enter", "next game"}, hasEndedGame, command((*model).beginGame)},
	}
	if board.Drops {
		letters := columnLetters[:min(board.Columns, len(columnLetters))]
		label := letters[:1] + "-" + letters[len(letters)-1:]
		bindings = append(bindings,
			binding{keys("left", "right"), hint{"← →", "choose"}, isInGame, directed((*model).moveAcross)},
			binding{keys("enter", "down"), hint{"enter", "drop"}, isInGame, command((*model).playAtCursor)},
			binding{strings.Split(letters, ""), hint{label, "drop there"}, isInGame, (*model).playInColumn},
			binding{strings.Split(letters, ""), hint{}, hasEndedGame, always(nil)},
		)
	} else {
		bindings = append(bindings,
			binding{keys("left", "right"), hint{"arrows", "choose"}, isInGame, directed((*model).moveAcross)},
			binding{keys("up", "down"), hint{}, isInGame, directed((*model).moveDown)},
			binding{keys("enter"), hint{"enter", "move"}, isInGame, command((*model).playAtCursor)},
		)
	}
	return append(bindings,
		binding{keys("p"), hint{"p", "pass"}, mayPass, command((*model).pass)},
		binding{keys("esc"), hint{"esc", "watch"}, isPlaying, command((*model).goBackToWatching)},
	)
}

// These say where those keys work, given that there is a board.

func isWatching(m *model) bool   { return onPolicy(m) && !m.match.asked.IsOn() }
func isPlaying(m *model) bool    { return onPolicy(m) && m.match.asked.IsOn() }
func hasEndedGame(m *model) bool { return isPlaying(m) && m.match.scored == m.match.asked.Number }
func isInGame(m *model) bool     { return isPlaying(m) && !hasEndedGame(m) }
func mayPass(m *model) bool      { return m.isViewersTurn() && m.allows(passOption(m.board())) }

// isViewersTurn is false too while the frame is from before the viewer's last move.
func (m *model) isViewersTurn() bool {
	game := m.frame.Game
	return isInGame(m) && game.Match.Continues(m.match.asked) && game.Mover == game.Match.Seat()
}

func (m *model) allows(option int) bool {
	allowed := m.frame.Game.Allowed
	return option < len(allowed) && allowed[option]
}

func passOption(board *envs.Board) int {
	if board.Drops {
		return board.Columns
	}
	return len(board.Squares)
}

func (m *model) beginGame() tea.Cmd {
	m.match.begun++
	m.match.column = m.board().Columns / 2
	m.match.row = m.board().Rows() / 2
	return m.sendMatch(protocol.Match{Number: m.match.begun})
}

func (m *model) goBackToWatching() tea.Cmd { return m.sendMatch(protocol.Match{}) }

func (m *model) sendMatch(asked protocol.Match) tea.Cmd {
	m.match.asked = asked
	return m.send(protocol.Command{Op: protocol.Move, Match: asked}, "")
}

// putGameAside keeps the policy's reply too, since newer weights might make another.
func (m *model) putGameAside() {
	if m.board() != nil && m.frame.Game.Match.Continues(m.match.asked) {
		m.match.asked = m.frame.Game.Match
	}
}

func (m *model) moveAcross(by int) { m.match.column = clamp(m.match.column+by, 0, m.board().Columns-1) }
func (m *model) moveDown(by int)   { m.match.row = clamp(m.match.row+by, 0, m.board().Rows()-1) }

func (m *model) playInColumn(letter string) tea.Cmd {
	m.match.column = strings.Index(columnLetters, letter)
	return m.playAtCursor()
}

func (m *model) playAtCursor() tea.Cmd {
	board := m.board()
	if board.Drops {
		return m.play(m.match.column, "No room in that column")
	}
	return m.play(m.match.row*board.Columns+m.match.column, "You cannot move there")
}

func (m *model) pass() tea.Cmd { return m.play(passOption(m.board()), "You cannot pass") }

// play makes a move, or else says why not.
func (m *model) play(option int, ifForbidden string) tea.Cmd {
	switch {
	case !m.isViewersTurn():
		m.match.refusal = "Wait for your turn"
	case !m.allows(option):
		m.match.refusal = ifForbidden
	default:
		return m.sendMatch(m.frame.Game.Match.With(option))
	}
	return nil
}
