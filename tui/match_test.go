package tui

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/protocol"
)

// position returns a frame of a game whose rows are words of x, o and dots. A capital is the last move.
// Any empty square is allowed, or where pieces drop, any column with room.
func position(rows string, drops bool, match protocol.Match) *protocol.Frame {
	board := &envs.Board{Columns: strings.Index(rows, " "), Drops: drops}
	game := &protocol.Game{Winner: protocol.NoWinner, Board: board, Mover: len(match.Moves) % 2, Match: match}
	pieces := map[string]envs.Piece{"x": envs.PieceOf(0), "o": envs.PieceOf(1)}
	for _, letter := range strings.Split(strings.ReplaceAll(rows, " ", ""), "") {
		lower := strings.ToLower(letter)
		board.Squares = append(board.Squares, envs.Square{Piece: pieces[lower], Last: letter != lower})
		game.Allowed = append(game.Allowed, letter == ".")
	}
	if drops {
		game.Allowed = game.Allowed[:board.Columns]
	}
	return &protocol.Frame{Length: len(match.Moves), Game: game}
}

func ended(frame *protocol.Frame, winner int) *protocol.Frame {
	frame.Ended = true
	frame.Game.Winner = winner
	return frame
}

func game(number int, moves ...int) protocol.Match {
	return protocol.Match{Number: number, Moves: moves}
}

func move(match protocol.Match) protocol.Command {
	return protocol.Command{Op: protocol.Move, Match: match}
}

const emptyRows = "..... ....."

// inFirstGame returns a driver whose turn it is, on an empty board.
func inFirstGame(t *testing.T, o Options, drops bool) *driver {
	t.Helper()
	d := onPolicyPage(t, o, nil)
	d.events(position(emptyRows, drops, protocol.Match{}))
	d.shows("against itself", "enter play against the policy", "!return")
	d.keys("enter").sent(move(game(1)))
	d.events(position(emptyRows, drops, game(1)))
	return d
}

func TestTheKeysMakeAMove(t *testing.T) {
	for _, test := range []struct {
		drops bool
		keys  string
		want  int
	}{
		{true, "enter", 2},
		{true, "left left left down", 0},
		{true, "right enter enter a", 3}, // The later keys come before the reply.
		{true, "e", 4},
		{false, "enter", 7},
		{false, "up up right enter", 3},
	} {
		inFirstGame(t, Options{ReadOnly: true}, test.drops).keys(test.keys).sent(move(game(1, test.want)))
	}
}

func TestAForbiddenMoveIsRefusedInWords(t *testing.T) {
	d := inFirstGame(t, Options{}, true)
	d.events(position("O.... x....", true, game(1, 0, 0)))
	d.keys("a p").sent()
	d.shows("Your move", "No room in that column")
	d.keys("b").sent(move(game(1, 0, 0, 1)))
	d.events(position("o.... xX...", true, game(1, 0, 0, 1)))
	d.keys("c").shows("The policy's move", "Wait for your turn", "!No room")
	d.sent()
}

func TestAnExtraOptionIsAPass(t *testing.T) {
	d := inFirstGame(t, Options{}, false)
	d.shows("!p pass")
	d.frame.Game.Allowed = append(d.frame.Game.Allowed, true)
	d.shows("p pass")
	d.keys("p").sent(move(game(1, 10)))
}

func TestEachGameIsScoredOnceAndTheSeatsAlternate(t *testing.T) {
	d := inFirstGame(t, Options{}, true)
	d.shows("● You", "○ Policy")
	won := ended(position(emptyRows, true, game(1)), 0)
	d.events(won, won)
	d.shows("You win!", "● wins", "You     1", "Policy  0")
	d.keys("c d enter").sent(move(game(2)))
	d.events(won, ended(position(emptyRows, true, game(2)), 0))
	d.shows("● Policy", "○ You", "The policy wins", "You     1", "Policy  1", "Draws   0")
	d.keys("enter").events(ended(position(emptyRows, true, game(3)), protocol.NoWinner))
	d.shows("A draw", "Draws   1")
	if d.quit {
		t.Error("a column's letter has detached")
	}
}

func TestAGameOutlastsAVisitToAnotherPageUntilEsc(t *testing.T) {
	d := inFirstGame(t, Options{}, true).keys("a")
	d.sent(move(game(1, 0)))
	d.events(position("..... xO...", true, game(1, 0, 1)))
	d.keys("1 3").sent(
		protocol.Command{Op: protocol.StopPlaying}, protocol.Command{Op: protocol.Play, Match: game(1, 0, 1)})
	d.events(position("..... xO...", true, game(1, 0, 1)))
	d.shows("a-e drop there", "!c checkpoint")
	d.keys("?").shows("game: drop there", "game: watch", "!checkpoint now", "go to a page")
	d.keys("x esc c").sent(move(protocol.Match{}), protocol.Command{Op: protocol.Checkpoint})
}

func TestAGameThatFailsIsGivenUp(t *testing.T) {
	d := inFirstGame(t, Options{}, true)
	d.events(&protocol.Frame{Problem: "the game panicked"})
	d.shows("the game panicked")
	d.keys("1 3").sent(protocol.Command{Op: protocol.StopPlaying}, protocol.Command{Op: protocol.Play})
}

func TestABoardReadsWithoutColour(t *testing.T) {
	rows := strings.Repeat("....... ", 5) + "xoX...."
	for ascii, want := range map[bool]string{false: "◆●◆ ○ [●] ·", true: "*#* O [#] ."} {
		d := onPolicyPage(t, Options{Terminal: Terminal{ASCII: ascii}}, nil)
		frame := position(rows, true, protocol.Match{})
		frame.Game.Board.Squares[35].Winning = true
		d.events(frame)
		d.tell(tea.WindowSizeMsg{Width: leastWidth, Height: leastHeight})
		d.shows(want)
		d.events(position(strings.Repeat("... ", 19), false, protocol.Match{}))
		d.shows("needs a larger window")
	}
}

func TestAWatchedGameHasAResultAndNoReturn(t *testing.T) {
	d := onPolicyPage(t, Options{}, nil)
	d.events(&protocol.Frame{Ended: true, Game: &protocol.Game{Winner: 1}})
	d.shows("side 1 wins", "!return", "!play against")
	d.events(&protocol.Frame{Ended: true, Game: &protocol.Game{Winner: protocol.NoWinner}})
	d.shows("a draw")
}
