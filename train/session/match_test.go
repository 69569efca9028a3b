package session

import (
	"testing"
	"time"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/testenv"
)

// playOneMove opens a game in a column, and waits for the policy's reply.
func playOneMove(t *testing.T, dir string, column int) {
	t.Helper()
	v := newViewer(t, dir)
	opening := protocol.Match{Number: 1, Moves: []int{column}}
	testenv.Must(t, (<-v.Send(protocol.Command{Op: protocol.Move, Match: opening})).Err())
	timeout := time.After(20 * time.Second)
	for {
		select {
		case frame := <-v.frames:
			match := frame.Game.Match
			if match.IsOn() && !match.Continues(opening) {
				t.Fatalf("the viewer who opened in column %d is shown %v", column, match)
			}
			if len(match.Moves) == 2 {
				return
			}
		case <-timeout:
			t.Fatal("the policy has not replied")
		}
	}
}

func TestEachViewerPlaysItsOwnGameWithATrainerAndWithout(t *testing.T) {
	dir, stop := servePaused(t, "env=ConnectFour-v0 channels=2 encoder-size=8")
	playOneMove(t, dir, 0)
	playOneMove(t, dir, 6)
	stop()
	playOneMove(t, dir, 3)
}
