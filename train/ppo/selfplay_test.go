package ppo

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/ranks"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/train/checkpoint"
	"github.com/ppotui/ppotui/train/policy"
)

const nim = " env=" + testenv.Nim + " .pile=7 .spread=4 pool-size=2 pool-interval=1 "

// games has each kind of run in which agents take turns. Their pools fill, and games span rollouts.
var games = map[string]string{
	"self-play":    nim + "norm-obs=true norm-reward=true random-opening=3",
	"memory":       nim + ".wage=0.01 .limit=5 recompute-adv=true" + withLSTM,
	"unlike sides": nim + ".players=3 .unlike=true sides=0,1,0 central-critic=true scale-actions=true norm-obs=true",
	"async":        nim + "async=true" + withLSTM,
	"cooperation":  nim + ".rivals=false .wage=0.1 .players=3 central-critic=true share-policy=true norm-obs=true",
}

func TestAGameResumesBitForBitWithItsPool(t *testing.T) {
	for name, words := range games {
		words += " total-timesteps=448 save-interval=2 eval-interval=off"
		whole := newHarness(t, words+" workers=1")
		if !slices.Equal(newHarness(t, words+" workers=3").trainToEnd(), whole.trainToEnd()) {
			t.Errorf("%s: three workers give other weights", name)
		}
		for _, saved := range whole.saved(checkpoint.Scheduled) {
			resumed := restored(t, saved)
			resumed.trainToEnd()
			expectSameTensors(t, name, resumed.saved(checkpoint.Final)[0], whole.saved(checkpoint.Final)[0])
		}
	}
}

func expectSameTensors(t *testing.T, name string, got, want *checkpoint.Checkpoint) {
	t.Helper()
	got.Time, got.Trained = want.Time, want.Trained
	gotFile, err := got.Encode()
	testenv.Must(t, err)
	wantFile, err := want.Encode()
	testenv.Must(t, err)
	if !slices.Equal(gotFile, wantFile) {
		t.Errorf("%s: the final checkpoints differ", name)
	}
}

func TestRanksPlayTheGamesOfOneProcess(t *testing.T) {
	const oneStep = " num-envs=7 update-epochs=1 num-minibatches=1 norm-adv=batch total-timesteps=448"
	asLeader(t, func(group *ranks.Group) {
		for name, words := range games {
			alone, shared := newHarness(t, words+oneStep), newHarnessOn(t, words+oneStep, nil, group)
			alone.trainToEnd()
			shared.trainToEnd()
			expectSameMetrics(t, name, eventsOf[*protocol.Update](shared), eventsOf[*protocol.Update](alone))
		}
	})
}

func TestAFineTunedGameStartsAtItsSource(t *testing.T) {
	for name, words := range games {
		h := fineTuning(t, pretrained(t, words), words+" lr=0 total-timesteps=256")
		h.trainToEnd()
		if worst := slices.Max(h.curve(protocol.TagDivergence)); !(worst < 1e-6) {
			t.Errorf("%s: a policy that does not learn is %v from its source", name, worst)
		}
	}
}

func TestSelfPlayLearnsNim(t *testing.T) {
	// With 9 to 11 stones the first player can always win, by leaving a multiple of 4.
	h := newHarness(t, "env="+testenv.Nim+` .pile=9 .spread=2 preset=tuned num-envs=16 num-steps=64 hidden=32
		num-minibatches=4 update-epochs=4 pool-interval=4 total-timesteps=40k num-eval-runs=20`)
	h.trainToEnd()
	winRate := func(opponent *policy.Policy, tag string) float64 {
		options := policy.EvalOptions{Episodes: 200, Opponent: &policy.Opponent{Policy: opponent}}
		result, err := h.policy.Evaluate(t.Context(), options)
		testenv.Must(t, err)
		return result.Metrics().Get(tag)
	}
	if rate := winRate(nil, "eval/win_rate"); rate < 0.9 {
		t.Errorf("it wins %v of its games against random moves", rate)
	}
	first, all := winRate(h.policy, "eval/agent_0/win_rate"), winRate(h.policy, "eval/win_rate")
	if first != 1 || all != 0.5 {
		t.Errorf("against itself it wins %v of its games in the first seat and %v of all, want 1 and 0.5", first, all)
	}
	if ratings := h.curve(protocol.TagRating); ratings[len(ratings)-1] < 100 {
		t.Errorf("the ratings are %v", ratings)
	}
}

func TestTheRatingChoosesTheBestCheckpoint(t *testing.T) {
	h := newHarness(t, nim+"lr=0 eval-interval=1")
	h.trainToEnd()
	ratings := h.curve(protocol.TagRating)
	best := h.saved(checkpoint.Best)
	chosen := best[len(best)-1]
	if *chosen.Rating != slices.Max(ratings) || *chosen.Rating != ratings[chosen.Update-1] {
		t.Errorf("the best checkpoint, of update %d, is rated %v, among %v", chosen.Update, *chosen.Rating, ratings)
	}
	sum := 0.0
	for _, rate := range []string{protocol.WinRate, protocol.DrawRate, protocol.LossRate} {
		sum += h.curve(protocol.SelfPlayGroup + rate)[5]
	}
	if math.Abs(sum-1) > 1e-9 {
		t.Errorf("the rates add up to %v", sum)
	}
}

func TestWithoutARatingAGamesLatestPolicyIsItsBest(t *testing.T) {
	h := newHarness(t, nim+"self-play=false eval-interval=1")
	h.trainToEnd()
	best := h.saved(checkpoint.Best)
	if chosen := best[len(best)-1]; chosen.Update != h.updates {
		t.Errorf("the best checkpoint is of update %d, of %d", chosen.Update, h.updates)
	}
}

func TestAGameWithNoEndIsCutInEvaluations(t *testing.T) {
	h := newHarness(t, relay+".length=1000000 sides=0,1 self-play=true total-timesteps=64 num-eval-runs=2")
	h.trainToEnd()
	if got := h.lastEvaluation().Text; !strings.Contains(got, "1 cut at step 1,000") {
		t.Errorf("the evaluation says %q", got)
	}
}

func TestSettingsThatDoNotFitTheAgentsAreRefused(t *testing.T) {
	for words, want := range map[string]string{
		"self-play=true":                                   "needs several agents",
		relay + "self-play=true":                           "--sides 0,1",
		nim + "sides=0,1,1":                                "sides of 3 agents, and there are 2",
		nim + ".unlike=true share-policy=true":             "--no-share-policy",
		nim + ".players=3 sides=0,0,1 central-critic=true": "sides of one size; give --no-share-policy",
	} {
		if err := Check(testenv.Config(t, words), nil); !errorContains(err, want) {
			t.Errorf("%s: got %v, want %q", words, err, want)
		}
	}
}
