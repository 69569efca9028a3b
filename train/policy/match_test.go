package policy

import (
	"context"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/testenv"
)

const smallGame = "env=ConnectFour-v0 channels=2 encoder-size=8"

// playAgainst plays for some frames, from a match. The viewer answers each frame with a match, or with nil.
func playAgainst(
	t *testing.T, p *Policy, start protocol.Match, count int, viewer func(*protocol.Frame) *protocol.Match,
) (frames []*protocol.Frame) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Duration(count)*framePeriod-framePeriod/2)
		defer cancel()
		var joystick protocol.Joystick
		joystick.Take(protocol.Command{Op: protocol.Play, Match: start})
		latest := func(context.Context) (Snapshot, error) { return Snapshot{Policy: p}, nil }
		Play(ctx, latest, &joystick, func(frame *protocol.Frame) {
			frames = append(frames, frame)
			if match := viewer(frame); match != nil {
				joystick.Take(protocol.Command{Op: protocol.Move, Match: *match})
			}
		})
	})
	return frames
}

func doNothing(*protocol.Frame) *protocol.Match { return nil }

func takeFirstOption(frame *protocol.Frame) *protocol.Match {
	game := frame.Game
	if frame.Ended || game.Mover != game.Match.Seat() {
		return nil
	}
	return new(game.Match.With(slices.Index(game.Allowed, true)))
}

func TestThePolicyRepliesWithItsLikeliestMovesFromEitherSeat(t *testing.T) {
	p := newPolicy(t, smallGame+" lstm-hidden-size=4")
	for number, viewersSeat := range map[int]int{1: 0, 2: 1, 3: 0} {
		player, err := p.NewPlayer()
		testenv.Must(t, err)
		testenv.Must(t, player.Begin(0, 0))
		var want []int
		for mover := 0; !player.Ended(); mover = 1 - mover {
			testenv.Must(t, player.chooseActions())
			agent := &player.Agents[mover]
			if mover == viewersSeat {
				agent.Action.Discrete[0] = slices.Index(agent.Mask, true)
			}
			want = append(want, agent.Action.Discrete[0])
			testenv.Must(t, player.takeActions())
		}

		frames := playAgainst(t, p, protocol.Match{Number: number}, 200, takeFirstOption)
		last := frames[len(frames)-1]
		if !last.Ended || !slices.Equal(last.Game.Match.Moves, want) {
			t.Errorf("game %d went %v, want %v", number, last.Game.Match.Moves, want)
		}
	}
}

func TestAPlaybackTakesUpAGameWhereItStands(t *testing.T) {
	p := newPolicy(t, smallGame)
	for _, test := range []struct {
		moves  []int
		winner int
	}{
		{[]int{0, 1, 0, 1}, protocol.NoWinner},
		{[]int{0, 1, 0, 1, 0, 1, 0}, 0},
		{[]int{0, 1, 0, 1, 0, 1, 2, 1}, 1},
	} {
		for _, frame := range playAgainst(t, p, protocol.Match{Number: 1, Moves: test.moves}, 30, doNothing) {
			if frame.Length != len(test.moves) || frame.Game.Winner != test.winner {
				t.Fatalf("after %v, move %d has the winner %d", test.moves, frame.Length, frame.Game.Winner)
			}
		}
	}
	for _, moves := range [][]int{{7}, {-1}, {0, 0, 0, 0, 0, 0, 0}, {0, 1, 0, 1, 0, 1, 0, 1}} {
		frames := playAgainst(t, p, protocol.Match{Number: 1, Moves: moves}, 1, doNothing)
		if !strings.Contains(frames[0].Problem, "does not allow") {
			t.Errorf("%v gave %+v", moves, frames[0])
		}
	}
}

func TestWatchedGamesGoOnAfterAMatchAndDiffer(t *testing.T) {
	goBackToWatching := func(*protocol.Frame) *protocol.Match { return new(protocol.Match) }
	frames := playAgainst(t, newPolicy(t, smallGame), protocol.Match{Number: 1}, 500, goBackToWatching)
	var endings []*protocol.Game
	for i, frame := range frames[1:] {
		if frame.Game.Match.IsOn() {
			t.Fatalf("frame %d is still of the match", i+1)
		}
		if frame.Ended && !frames[i].Ended {
			endings = append(endings, frame.Game)
		}
	}
	if len(endings) < 2 || slices.Equal(endings[0].Board.Squares, endings[1].Board.Squares) {
		t.Errorf("%d games ended, and the first two must differ", len(endings))
	}
}
