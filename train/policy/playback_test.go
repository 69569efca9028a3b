package policy

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ppotui/ppotui/internal/protocol"
)

// watch plays for some simulated time, with a policy whose step is the time in milliseconds.
func watch(t *testing.T, words string, duration time.Duration) (frames []*protocol.Frame) {
	t.Helper()
	p := newPolicy(t, words)
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), duration)
		defer cancel()
		start := time.Now()
		latest := func(context.Context) (Snapshot, error) { return Snapshot{p, time.Since(start).Milliseconds()}, nil }
		Play(ctx, latest, new(protocol.Joystick), func(frame *protocol.Frame) { frames = append(frames, frame) })
	})
	return frames
}

func TestPlaybackRunsAtRealSpeedWithTheNewestPolicy(t *testing.T) {
	frames := watch(t, "env=Hopper-v5 .terminate_when_unhealthy=false", 2050*time.Millisecond)
	last := frames[len(frames)-1]
	if len(frames) != 21 || last.Length != 250 || last.Step < 1500 || len(last.Scene.Shapes) < 4 { // 2 s of 8 ms steps
		t.Errorf("frame %d is at step %d, from the policy of %d", len(frames), last.Length, last.Step)
	}
}

func TestPlaybackStartsAnotherEpisode(t *testing.T) {
	frames := watch(t, "env=CartPole-v1 time-limit=5", 550*time.Millisecond)
	if !frames[1].Ended || frames[5].Ended || frames[5].Length != 0 {
		t.Errorf("got %+v and then %+v", frames[1], frames[5])
	}
}

func TestPlaybackSaysWhenThereIsNoPicture(t *testing.T) {
	if frames := watch(t, "", time.Second); len(frames) != 1 || !strings.Contains(frames[0].Problem, "no picture") {
		t.Errorf("got %+v", frames)
	}
}

func TestPlaybackShrinksAnEnvironmentsOwnFrames(t *testing.T) {
	frames := watch(t, ".render=steps", 150*time.Millisecond)
	a, b := frames[0].Picture, frames[1].Picture
	if a.Rect.Dx() != 320 || a.Rect.Dy() != 160 || a.Pix[0] != 0 || b.Pix[0] != 20 {
		t.Errorf("got %v with a red of %d, and then %d", a.Rect, a.Pix[0], b.Pix[0])
	}
}

func TestPlaybackSaysWhereRenderingPanics(t *testing.T) {
	frames := watch(t, ".render=panic", time.Second)
	if len(frames) != 1 || !strings.Contains(frames[0].Problem, "the painter panicked (at painter.go:") {
		t.Errorf("got %+v", frames)
	}
}

func TestPlaybackSaysWhenRenderingFails(t *testing.T) {
	frames := watch(t, ".render=error", time.Second)
	if len(frames) != 2 || frames[1].Problem != "Script-v0 could not be rendered: the painter failed" {
		t.Errorf("got %d frames, the last with %q", len(frames), frames[len(frames)-1].Problem)
	}
}
