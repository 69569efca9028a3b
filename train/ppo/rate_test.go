package ppo

import (
	"math"
	"slices"
	"testing"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/ranks"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/train/checkpoint"
)

const rateTag = "charts/learning_rate"

func isNear(got, want float64) bool { return math.Abs(got-want) <= 1e-9*want }

func TestTheRateFollowsTheKL(t *testing.T) {
	const updates = 20
	for _, tt := range []struct {
		words                 string
		first, desired        float64
		annealed              bool
		wantsRise, wantsAFall bool
	}{
		{"lr=1e-4 desired-kl=1e-4 anneal-lr=false", 1e-4, 1e-4, false, true, false},
		{"lr=1e-2 desired-kl=1e-5 anneal-lr=false", 1e-2, 1e-5, false, false, true},
		{"lr=1e-4 desired-kl=1e-4 anneal-lr=true", 1e-4, 1e-4, true, true, false},
		{"lr=1e-3 desired-kl=100 anneal-lr=false", 1e-3, 100, false, true, false},
		{"lr=1e-4 desired-kl=1e-20 anneal-lr=false", 1e-4, 1e-20, false, false, true},
	} {
		h := newHarness(t, ".aim=1 "+tt.words)
		h.trainToEnd()
		rates, kls := h.curve(rateTag), h.curve(protocol.TagKL)
		unannealed := tt.first
		rose, fell := false, false
		for i := range updates {
			left := 1.0
			if tt.annealed {
				left -= float64(i) / updates
			}
			if !isNear(rates[i], left*unannealed) {
				t.Fatalf("%s: update %d has the rate %v, want %v", tt.words, i, rates[i], left*unannealed)
			}
			if kls[i] > 2*left*tt.desired {
				unannealed = max(unannealed/1.5, 1e-5)
				fell = true
			} else if kls[i] < left*tt.desired/2 {
				unannealed = min(unannealed*1.5, 1e-2)
				rose = true
			}
		}
		if tt.wantsRise && !rose || tt.wantsAFall && !fell {
			t.Errorf("%s: the rates are %v", tt.words, rates)
		}
	}
}

func TestARateBeyondTheBoundsMovesOnlyTowardsThem(t *testing.T) {
	for _, tt := range []struct{ base, klRatio, want float64 }{
		{0.1, 0.1, 1}, {0.1, 10, 1 / 1.5}, {1e-6, 10, 1}, {1e-6, 0.1, 1.5}, {1e-3, math.NaN(), 1},
	} {
		if got := nextRateScale(1, tt.base, tt.klRatio); got != tt.want {
			t.Errorf("%+v: got %v", tt, got)
		}
	}
}

func TestAnEditSetsAnAdaptedRateAndTheStatusShowsIt(t *testing.T) {
	h := newHarness(t, "lr=1e-4 desired-kl=100 anneal-lr=false save-interval=1 total-timesteps=448")
	var shown []float64
	_, err := h.steer(Options{}, func() {
		for _, words := range []string{"ent-coef=0", "ent-coef=0", "lr=1e-4", "ent-coef=0", "gamma=0.9", "desired-kl=off"} {
			testenv.Must(t, h.do(protocol.Set, words).Err())
			statuses := eventsOf[*protocol.Status](h)
			shown = append(shown, statuses[len(statuses)-1].Settings().LearningRate)
			h.must(protocol.Step)
		}
		h.must(protocol.Continue)
	})
	testenv.Must(t, err)
	want := []float64{1e-4, 1.5e-4, 1e-4, 1.5e-4, 2.25e-4, 1e-4}
	if got := h.curve(rateTag)[:len(want)]; !slices.EqualFunc(got, want, isNear) || !slices.Equal(shown, got) {
		t.Errorf("the rates are %v, and were shown as %v; want %v", got, shown, want)
	}
	for _, saved := range h.saved(checkpoint.Scheduled) {
		saved.Timeline.Start.Schedule = h.timeline.Start.Schedule
		h.expectSameEndFrom("edits", saved)
	}
}

func TestRanksAgreeOnTheRate(t *testing.T) {
	asLeader(t, func(group *ranks.Group) {
		h := newHarnessOn(t, ".aim=1 num-envs=7 lr=1e-4 desired-kl=1e-4 anneal-lr=false", nil, group)
		_, err := h.steer(Options{}, func() { // It fails if the ranks' weights differ.
			h.must(protocol.Step, protocol.Step, protocol.Step)
			testenv.Must(t, h.do(protocol.Set, "lr=2e-4").Err())
			h.must(protocol.Continue)
		})
		testenv.Must(t, err)
		if rates := h.curve(rateTag); rates[2] <= rates[0] || rates[3] != 2e-4 || rates[4] <= rates[3] {
			t.Errorf("the rates are %v", rates)
		}
	})
}
