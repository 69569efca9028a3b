package tui

import (
	"fmt"
	"strconv"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

// drawGame draws the box beside a board: who plays which piece, how the game stands, and the score.
func (m *model) drawGame(area screen.Area) {
	const playersAt, stateAt, scoreAt = 1, 4, 8
	game := m.frame.Game
	title := []screen.Span{plain.Text("Game"), muted.Text(" against itself")}
	if game.Match.IsOn() {
		title = []screen.Span{plain.Text(fmt.Sprint("Game ", game.Match.Number)), muted.Text(" against you")}
	}
	inside := area.Box(border, title...).Pad(1)

	for agent := range 2 {
		turn, name := plain.Text("  "), plain.Text(" Policy")
		if game.Match.IsOn() && agent == game.Match.Seat() {
			name.Text = " You"
		}
		if agent == game.Mover && !m.frame.Ended {
			turn, name.Style = accent.Text("▸ "), strong
		}
		inside.Print(0, playersAt+agent, turn, pieceSpan(inside, agent), name)
	}
	y := inside.Wrap(stateAt, m.gameState())
	inside.Wrap(y, caution.Text(m.match.refusal))

	if m.match.begun > 0 {
		_, score := inside.SplitY(scoreAt)
		row := func(name string, games int) []screen.Span {
			return []screen.Span{muted.Text(name), strong.Text(strconv.Itoa(games))}
		}
		rows := [][]screen.Span{row("You", m.match.wins), row("Policy", m.match.losses), row("Draws", m.match.draws)}
		score.Table([]screen.Column{{Gap: 2}, {}}, rows)
	}
}

// gameState says whose move it is, or how the game has ended.
func (m *model) gameState() screen.Span {
	game := m.frame.Game
	switch {
	case !game.Match.IsOn():
		return accent.Text("Press enter to play against the policy")
	case !m.frame.Ended && game.Mover == game.Match.Seat():
		return accent.Text("Your move")
	case !m.frame.Ended:
		return muted.Text("The policy's move…")
	case game.Winner == protocol.NoWinner:
		return strong.Text("A draw")
	case game.Winner == game.Match.Seat():
		return screen.Green.Bold.Text("You win!")
	}
	return bad.Text("The policy wins")
}

// gameResult names the winner of a game that has ended, by its piece if it has one.
func gameResult(area screen.Area, game *protocol.Game) []screen.Span {
	switch {
	case game.Winner == protocol.NoWinner:
		return spans(strong, "a draw")
	case game.Board != nil:
		return []screen.Span{pieceSpan(area, game.Winner), strong.Text(" wins")}
	}
	return spans(strong, fmt.Sprintf("side %d wins", game.Winner))
}
