package run

import (
	"slices"
	"testing"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/testenv"
)

func TestASelfPlayRunWithNoTrainerKeepsItsRatingAndRates(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	const words = "env=ConnectFour-v0 channels=2 encoder-size=8 self-play=true pool-share=1"
	r, err := New(testenv.Config(t, words), t.TempDir(), nil)
	testenv.Must(t, err)
	done, err := r.Train(t.Context(), Mode{})
	r.Close()
	testenv.Must(t, err)

	saved, err := Inspect(r.Dir(), false)
	testenv.Must(t, err)
	for _, tag := range append(protocol.RateTags(protocol.SelfPlayGroup), protocol.TagRating) {
		if got, want := saved.Status.SelfPlay.Get(tag), done.Metrics.Get(tag); got != want {
			t.Errorf("%s is %v, and the trainer's was %v", tag, got, want)
		}
	}
	hasLastRating := func(s protocol.SavedCheckpoint) bool { return s.Rating == done.Metrics.Get(protocol.TagRating) }
	if listed := Checkpoints(r.Dir()); !slices.ContainsFunc(listed, hasLastRating) {
		t.Errorf("no checkpoint has the last rating: %+v", listed)
	}
}
