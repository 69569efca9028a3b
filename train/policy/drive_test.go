package policy

import (
	"context"
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/testenv"
)

// drive plays the rover at a step a frame, and moves the joystick at some frames.
func drive(t *testing.T, count int, moves map[int][]float64) (frames []*protocol.Frame) {
	t.Helper()
	p := newPolicy(t, "env="+testenv.Rover)
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Duration(count)*framePeriod+framePeriod/2)
		defer cancel()
		var joystick protocol.Joystick
		latest := func(context.Context) (Snapshot, error) { return Snapshot{Policy: p}, nil }
		Play(ctx, latest, &joystick, func(frame *protocol.Frame) {
			if asked, moved := moves[len(frames)]; moved {
				joystick.Take(protocol.Command{Op: protocol.Drive, Asked: asked})
			}
			frames = append(frames, frame)
		})
	})
	return frames
}

func TestADrivenEpisodeHasNoTimeLimitUntilItIsHandedBack(t *testing.T) {
	frames := drive(t, 50, map[int][]float64{2: {0.8, -9, 0}, 30: nil})
	driven := frames[30]
	forward, sideways := driven.Commands[0], driven.Commands[1]
	if driven.Length != 30 || forward.Asked != 0.8 || math.Abs(forward.Actual-0.4) > 0.01 || sideways.Asked != -0.5 {
		t.Errorf("the driven frame is %+v", driven)
	}
	if early := frames[3].Commands[0].Actual; early <= 0.125 || early >= 0.3 {
		t.Errorf("a step after it went from 0.125 to 0.4, the mean speed is %v", early)
	}
	if back := frames[31]; !back.Ended || back.Commands[0].Asked != 0.25 {
		t.Errorf("once it is handed back, the frame is %+v", back)
	}
	if next := frames[45]; !next.Ended || next.Length != 10 {
		t.Errorf("the next episode has not ended at the time limit: %+v", next)
	}
}

func TestValuesThatDoNotFitTheCommandsDriveNothing(t *testing.T) {
	for _, asked := range [][]float64{{1}, {1, 0, 0, 0}, {1, math.NaN(), 0}} {
		if last := drive(t, 2, map[int][]float64{0: asked})[2]; last.Problem != "" || last.Commands[0].Asked != 0.25 {
			t.Errorf("%v gives %+v", asked, last)
		}
	}
}

func TestAPlayerTakesUpNewRewardWeights(t *testing.T) {
	player, err := newPolicy(t, "env="+testenv.Rover).NewPlayer()
	testenv.Must(t, err)
	defer player.Close()
	testenv.Must(t, player.Begin(1, 0))
	testenv.Must(t, player.Act())
	player.Follow(newPolicy(t, "env="+testenv.Rover+" reward-alive=5"))
	testenv.Must(t, player.Act())
	if player.Return != 1+5 {
		t.Errorf("the return is %v", player.Return)
	}
}
