package protocol

import (
	"slices"

	"github.com/ppotui/ppotui/envs"
)

// Match is a game between one viewer and the policy. It holds every move, so any playback
// can take it up. The zero value is no game: the viewer watches.
type Match struct {
	// Number counts the viewer's games from 1.
	Number int
	// Moves are the options that both players have taken, in order.
	Moves []int
}

// IsOn reports whether there is a game.
func (m Match) IsOn() bool { return m.Number > 0 }

// Seat returns the agent that the viewer plays: 0 in the first game, and then each in turn.
func (m Match) Seat() int { return (m.Number + 1) % 2 }

// Continues reports whether the match is an earlier one, with or without more moves.
func (m Match) Continues(earlier Match) bool {
	known := len(earlier.Moves)
	return m.Number == earlier.Number && len(m.Moves) >= known && slices.Equal(m.Moves[:known], earlier.Moves)
}

// With returns the match after one more move, and leaves this one as it is.
func (m Match) With(move int) Match {
	m.Moves = append(slices.Clip(m.Moves), move)
	return m
}

// Game is what a [Frame] says of a competitive game.
type Game struct {
	// Winner is the side that has won, or NoWinner.
	Winner int

	// Board is nil unless the game is [envs.Playable]. The rest is set only with it.
	Board *envs.Board
	// Mover is the agent whose turn it is, and Allowed says which options it may take. They
	// mean nothing once the game has ended.
	Mover   int
	Allowed []bool
	// Match is the viewer's, as far as it has been played.
	Match Match
}

// NoWinner is the winner of a game that is drawn, or has not ended.
const NoWinner = -1
