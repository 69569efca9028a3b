package policy

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/testenv"
)

func TestEvaluationPlaysAFixedQuotaOfSeededEpisodes(t *testing.T) {
	p := newPolicy(t, ".vary=true .length=1")
	evaluate := func(episodes int, seed int64) Evaluation {
		e, err := p.Evaluate(t.Context(), EvalOptions{Episodes: episodes, Seed: seed})
		testenv.Must(t, err)
		return e
	}
	// Lengths are uniform on 1 to 10. Taking the first finishers would favour the short.
	many := evaluate(2000, 7)
	mean, std := many.MeanStd()
	if len(many.Returns) != 2000 || math.Abs(mean-5.5) > 0.2 || math.Abs(std-math.Sqrt(8.25)) > 0.2 {
		t.Errorf("%d episodes gave %v ± %v", len(many.Returns), mean, std)
	}
	picked := many.Metrics().Get("eval/env/picked")
	length := many.Metrics().Get(protocol.TagEvalLength)
	if math.Abs(picked+1-length) > 1e-9 {
		t.Errorf("the environment's own statistic is %v", picked)
	}
	sameSeed, otherSeed := evaluate(20, 7), evaluate(20, 8)
	if !slices.Equal(sameSeed.Returns, many.Returns[:20]) || slices.Equal(otherSeed.Returns, many.Returns[:20]) {
		t.Error("an episode does not depend on its seed and its number alone")
	}
}

func TestEvaluationLeavesTheNormalizerFrozen(t *testing.T) {
	p := newPolicy(t, "")
	before := p.Clone()
	_, err := p.Evaluate(t.Context(), EvalOptions{Episodes: 5, Stochastic: true})
	if err != nil || !reflect.DeepEqual(p.Members[0].ObsNorm, before.Members[0].ObsNorm) {
		t.Errorf("got %+v, %v", p.Members[0].ObsNorm, err)
	}
}

func TestEvaluationEndsOnFailureOrCancellation(t *testing.T) {
	for fail, want := range map[string]string{"error": "failed", "panic": "panicked", "nan": "observation 1 is NaN"} {
		_, err := newPolicy(t, ".fail_at=3 .fail="+fail).Evaluate(t.Context(), EvalOptions{Episodes: 1})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", fail, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := newPolicy(t, "").Evaluate(ctx, EvalOptions{Episodes: 1}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelling gives %v", err)
	}
}

func TestEpisodesInABatchAreThosePlayedOneByOne(t *testing.T) {
	p := newPolicy(t, "env=Hopper-v5")
	options := EvalOptions{Episodes: 19, Stochastic: true}
	together, err := p.Evaluate(t.Context(), options)
	testenv.Must(t, err)
	options.Step = func(_ int, player *Player) error { return player.Act() }
	oneByOne, err := p.Evaluate(t.Context(), options)
	testenv.Must(t, err)
	if !reflect.DeepEqual(together, oneByOne) || slices.Min(together.Lengths) == slices.Max(together.Lengths) {
		t.Errorf("got %+v, want %+v", together, oneByOne)
	}
}
