package settings_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/testenv"
)

// newTimeline has updates of 100 steps, and a rate that falls from 1 to 0 at step 1,000.
func newTimeline(t *testing.T) *settings.Timeline {
	t.Helper()
	timeline, err := settings.NewTimeline(testenv.Config(t, "num-envs=1 num-steps=100 total-timesteps=1000 lr=1"), 0)
	testenv.Must(t, err)
	return &timeline
}

func edit(t *testing.T, timeline *settings.Timeline, step int64, words string) {
	t.Helper()
	_, err := timeline.Edit(step, testenv.Layer(words).Values...)
	testenv.Must(t, err)
}

func TestTheRateAfterAnEdit(t *testing.T) {
	for _, tt := range []struct {
		at    int64
		words string
		rates map[int64]float64
	}{
		{0, "gamma=1", map[int64]float64{0: 1, 900: 0.1, 1000: 0}},
		{600, "lr=0.8", map[int64]float64{600: 0.8, 800: 0.4, 1000: 0}},
		{1000, "total-timesteps=4000", map[int64]float64{1000: 0.75, 2000: 0.5}},
		{1000, "lr=0.3 total-timesteps=4000", map[int64]float64{1000: 0.3, 2000: 0.2}},
		{600, "anneal-lr=false", map[int64]float64{600: 0.4, 900: 0.4}},
		{1000, "anneal-lr=false total-timesteps=2000", map[int64]float64{1000: 0.5, 1900: 0.5}},
	} {
		timeline := newTimeline(t)
		edit(t, timeline, tt.at, tt.words)
		for step, want := range tt.rates {
			if got := timeline.Rate(step); math.Abs(got-want) > 1e-12 {
				t.Errorf("after %s at %d, the rate at %d is %v, want %v", tt.words, tt.at, step, got, want)
			}
		}
	}
}

func TestABadEditChangesNothing(t *testing.T) {
	for words, want := range map[string]string{
		"gamma=0.5 lr=-1":              "out of range",
		"gamma=0.5 hidden=4":           "cannot change",
		"batch-size=200":               "cannot change",
		"num-minibatches=101":          "has only 100",
		"total-timesteps=400":          "already at step 500",
		"gamma=0.5 entropy-coef=0.001": "unknown setting",
	} {
		timeline := newTimeline(t)
		_, err := timeline.Edit(500, testenv.Layer(words).Values...)
		expectBadInput(t, words, err, want)
		if !reflect.DeepEqual(timeline, newTimeline(t)) {
			t.Errorf("%s left a trace", words)
		}
	}
}

func TestTheStoredScheduleRepeatsLiveEdits(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	edits := []string{
		"lr=0.123456789", "anneal-lr=false", "anneal-lr=true", "total-timesteps=1750",
		"minibatch-size=7", "target-kl=0.1 lr=0.5",
	}
	for range 50 {
		steered := newTimeline(t)
		var want []settings.Config
		for step := int64(0); step < 1000; step += 100 {
			for range rng.IntN(3) {
				edit(t, steered, step, edits[rng.IntN(len(edits))])
			}
			want = append(want, steered.At(step))
		}

		start, err := fromYAML(string(steered.Start.YAML()))
		testenv.Must(t, err)
		replayed, err := settings.NewTimeline(start, 0)
		testenv.Must(t, err)
		for i := range int64(10) {
			_, err := replayed.Advance(100 * i)
			if got := replayed.At(100 * i); err != nil || !reflect.DeepEqual(got, want[i]) {
				t.Fatalf("update %d has %+v, %v; want %+v", i, got, err, want[i])
			}
		}
	}
}

func TestAScheduledEditWaitsForTheNextBoundary(t *testing.T) {
	flags := testenv.Layer("env=Script-v0 num-envs=1 num-steps=100 total-steps=1k")
	c, err := fromYAML("schedule:\n- {step: 450, lr: 0.2}\n- {step: 0, gamma: 0.5}", flags)
	testenv.Must(t, err)
	timeline, err := settings.NewTimeline(c, 0)
	testenv.Must(t, err)
	early, _ := timeline.Advance(400)
	due, _ := timeline.Advance(500)
	if len(early) != 1 || len(due) != 1 || due[0].Step != 500 || timeline.Rate(500) != 0.2 || timeline.Rate(750) != 0.1 {
		t.Errorf("got %v and then %v", early, due)
	}
}

func TestResumeTakesOnlyWhatMayChange(t *testing.T) {
	timeline := newTimeline(t)
	changes, err := timeline.Resume(500, testenv.Layer("env=Script-v0 seed=1 gamma=0.99 workers=3 lr=1"))
	if err != nil || len(changes) != 1 || timeline.Rate(500) != 1 || timeline.Start.Workers != 3 {
		t.Errorf("got %v, %v", changes, err)
	}
	for words, want := range map[string]string{
		"env=Hopper-v5":  "is of Script-v0, not Hopper-v5",
		"seed=2":         "seed cannot change",
		".length=9":      "other env-args",
		"batch-size=200": "num-envs cannot",
	} {
		_, err := timeline.Resume(500, testenv.Layer(words))
		expectBadInput(t, words, err, want)
	}
}

func TestLeadsTo(t *testing.T) {
	untouched, at300, at500 := newTimeline(t), newTimeline(t), newTimeline(t)
	edit(t, at300, 300, "gamma=0.5")
	edit(t, at500, 500, "gamma=0.5")
	for i, tt := range []struct {
		earlier *settings.Timeline
		step    int64
		later   *settings.Timeline
		want    bool
	}{
		{untouched, 300, at300, true}, {untouched, 400, at300, false}, {at300, 400, at300, true},
		{at300, 400, at500, false}, {at300, 300, untouched, false}, {untouched, 900, untouched, false},
	} {
		if got := tt.earlier.LeadsTo(tt.step, tt.later, 800); got != tt.want {
			t.Errorf("case %d: got %v", i, got)
		}
	}
}
