package policy

import (
	"fmt"
	"slices"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/sides"
	"github.com/ppotui/ppotui/internal/protocol"
)

// replyFrames is how long the policy waits to move, so that the viewer sees its own move first.
const replyFrames = 5

// match is a game between a viewer and the policy, in the viewer's own playback.
type match struct {
	// asked is what the viewer last sent, and played adds the policy's replies to it.
	asked, played protocol.Match
	// framesWaited counts the frames since the last move.
	framesWaited int
}

// playableOf returns an environment's board game, or nil if it has none that a viewer can play.
func playableOf(env envs.Env, spec envs.Spec) envs.Playable {
	isForTwo := spec.Turns && slices.Equal(spec.Sides, []int{0, 1}) && spec.AgentsAreAlike()
	if !isForTwo || len(spec.Action.Choices) != 1 || len(spec.Action.Low) > 0 {
		return nil
	}
	playable, _ := env.(envs.Playable)
	return playable
}

// takeUp brings the game to where the viewer has it, or goes back to watching.
func (p *playback) takeUp(asked protocol.Match) error {
	m := &p.match
	isKnown := asked.Continues(m.asked) && m.asked.Continues(asked)
	if isKnown || p.playable == nil {
		return nil
	}
	m.asked = asked
	if !asked.IsOn() {
		m.played = protocol.Match{}
		return p.beginNextEpisode()
	}
	if !asked.Continues(m.played) {
		m.played = protocol.Match{Number: asked.Number}
		m.framesWaited = 0
		if err := p.Begin(p.policy.Config.EvalSeed, asked.Number); err != nil {
			return err
		}
	}
	for _, move := range asked.Moves[len(m.played.Moves):] {
		if err := p.makeMove(move); err != nil {
			return err
		}
	}
	return nil
}

// makeMove takes a given option for whichever agent's turn it is.
func (p *playback) makeMove(move int) error {
	allowed := p.allowedMoves()
	if move < 0 || move >= len(allowed) || !allowed[move] {
		return fmt.Errorf("the game does not allow option %d as move %d", move, p.Length+1)
	}
	// The policy is shown the position all the same, since it may have a memory.
	if err := p.chooseActions(); err != nil {
		return err
	}
	if err := p.Agents[p.mover()].Choose([]float32{float32(move)}); err != nil {
		return err
	}
	return p.finishMove()
}

// reply makes the policy's likeliest move, if it is due.
func (p *playback) reply() error {
	p.match.framesWaited++
	if p.Ended() || p.mover() == p.match.played.Seat() || p.match.framesWaited <= replyFrames {
		return nil
	}
	p.Stochastic = false
	if err := p.chooseActions(); err != nil {
		return err
	}
	return p.finishMove()
}

// finishMove takes the move that has been chosen, and adds it to the match.
func (p *playback) finishMove() error {
	p.match.played = p.match.played.With(p.Agents[p.mover()].Action.Discrete[0])
	p.match.framesWaited = 0
	return p.takeActions()
}

// mover returns the agent of two whose turn it is.
func (p *playback) mover() int {
	if p.Agents[0].ActsNext() {
		return 0
	}
	return 1
}

// allowedMoves says which options the mover may take. There are none once the game has ended.
func (p *playback) allowedMoves() []bool {
	action := p.policy.Spec.Action
	switch {
	case p.Ended():
		return nil
	case action.Masked:
		return slices.Clone(p.Agents[p.mover()].Mask)
	}
	return slices.Repeat([]bool{true}, action.Choices[0])
}

// describeGame returns what a frame says of a competitive game.
func (p *playback) describeGame() (*protocol.Game, error) {
	game := &protocol.Game{Winner: protocol.NoWinner}
	for side := range sides.Count(p.sides) {
		if p.Ended() && p.ResultOf(side) == Win {
			game.Winner = side
		}
	}
	if p.playable == nil {
		return game, nil
	}
	board := p.playable.Board()
	if board.Columns < 1 || len(board.Squares) == 0 || len(board.Squares)%board.Columns != 0 {
		return nil, fmt.Errorf("the board's %d squares do not make rows of %d", len(board.Squares), board.Columns)
	}
	board.Squares = slices.Clone(board.Squares) // The viewer keeps them, and the game may reuse them.
	game.Board = &board
	game.Mover = p.mover()
	game.Allowed = p.allowedMoves()
	game.Match = p.match.played
	return game, nil
}
