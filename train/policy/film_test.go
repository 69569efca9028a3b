package policy

import (
	"image"
	"math"
	"slices"
	"testing"

	"github.com/ppotui/ppotui/internal/testenv"
)

// frameLog is a video encoder that keeps the red of each frame's first pixel.
type frameLog struct {
	reds    []uint8
	size    image.Point
	seconds float64
}

func (r *frameLog) Add(frame *image.RGBA, seconds float64) error {
	r.reds = append(r.reds, frame.Pix[0])
	r.size = frame.Rect.Size()
	r.seconds += seconds
	return nil
}

func (*frameLog) Close() error { return nil }

func filmed(t *testing.T, words string, mostSteps int) (r frameLog) {
	t.Helper()
	filmer, err := newPolicy(t, words).NewFilmer(EvalOptions{Episodes: 2}, image.Pt(60, 60))
	testenv.Must(t, err)
	defer filmer.Close()
	_, err = filmer.Film(t.Context(), &r, func(steps int) bool { return steps == mostSteps })
	testenv.Must(t, err)
	return r
}

func TestAFilmShowsEpisodesFromStartToEnd(t *testing.T) {
	for mostSteps, want := range map[int][]uint8{
		9: {0, 10, 20, 30, 0, 10, 20, 30},
		4: {0, 10, 20, 30, 0, 10},
		3: {0, 10, 20, 30},
	} {
		r := filmed(t, ".render=steps .length=3", mostSteps)
		if !slices.Equal(r.reds, want) || r.size != image.Pt(60, 30) {
			t.Errorf("in %d steps, got %+v, want %v", mostSteps, r, want)
		}
	}
}

func TestAFilmRunsAtRealSpeed(t *testing.T) {
	// A frame takes 4 steps of 8 ms. The start and step 250 have one too.
	r := filmed(t, "env=Hopper-v5 .terminate_when_unhealthy=false", 250)
	if len(r.reds) != 64 || math.Abs(r.seconds-64*0.032) > 1e-9 {
		t.Errorf("got %d frames in %v s", len(r.reds), r.seconds)
	}
}
