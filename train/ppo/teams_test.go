package ppo

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/ranks"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/model/device/cpu"
	"github.com/ppotui/ppotui/train/checkpoint"
	"github.com/ppotui/ppotui/train/policy"
)

const (
	relay     = " env=" + testenv.Relay + " "
	remembers = " lstm-hidden-size=12 lstm-layers=2 seq-len=8 use-last-action-reward=true "
	sees      = " .image=20 channels=3,4 encoder-size=10 "
)

// networks has each kind of run besides one perceptron's. Episodes end inside chunks.
var networks = map[string]string{
	"memory":        ".agents=1" + remembers,
	"whole rollout": ".agents=1 lstm-hidden-size=5 seq-len=auto recompute-adv=true",
	"pixels alone":  ".agents=1 .blind=true" + sees,
	"team":          "",
	"everything":    ".limit=4 .agents=3 recompute-adv=true" + remembers + sees,
	"async":         ".limit=4 async=true norm-value=true recompute-adv=true" + remembers + sees,
	"shared":        "share-policy=true" + remembers + sees,
}

func TestTheRatioIsOneBeforeTheFirstStep(t *testing.T) {
	for name, words := range networks {
		// With a rate of 0, every minibatch is as the first. A ratio further off than clip-coef counts as clipped.
		h := newHarness(t, relay+"lr=0 clip-coef=1e-4 total-timesteps=320 "+words)
		for _, m := range h.policy.Members { // The first policy hardly depends on its input.
			head := m.Net.Actor[len(m.Net.Actor)-1].Weight.Of(m.Net.Params)
			for i := range head {
				head[i] *= 300
			}
			m.Net.Refresh()
		}
		h.rollout.SyncWeights()
		if h.finished(); slices.Max(h.curve(protocol.TagClipFraction)) != 0 {
			t.Errorf("%s: the shares of ratios that are off are %v", name, h.curve(protocol.TagClipFraction))
		}
	}
}

func TestResumesAndWorkersLeaveEveryNetworksBitsAlone(t *testing.T) {
	for name, words := range networks {
		words = relay + ".recall=1 total-timesteps=320 save-interval=1 " + words
		whole := newHarness(t, words+" workers=1")
		want := whole.finished()
		if !slices.Equal(newHarness(t, words+" workers=3").finished(), want) {
			t.Errorf("%s: three workers give other weights", name)
		}
		for _, saved := range whole.saved(checkpoint.Scheduled) {
			h := restored(t, saved)
			if !slices.Equal(h.finished(), want) || h.rollout.Episodes.RecentReturn() != whole.rollout.Episodes.RecentReturn() {
				t.Errorf("%s: resuming from step %d gives another run", name, saved.Step)
			}
		}
	}
}

func TestOnlyMemoryRecallsACue(t *testing.T) {
	const words = relay + ".recall=50 num-envs=16 total-timesteps=15k lr=0.01 update-epochs=4 num-eval-runs=200 eval-interval=off "
	for network, want := range map[string]float64{"": 0.5, remembers: 1, remembers + sees + ".blind=true share-policy=true": 1} {
		h := newHarness(t, words+network)
		done, err := h.runWith(t.Context(), Options{})
		testenv.Must(t, err)
		for _, tag := range []string{"eval/env/recalled", "eval/agent_0/env/recalled", "eval/agent_1/env/recalled"} {
			if got := done.Metrics.Get(tag); !(math.Abs(got-want) < 0.12) {
				t.Errorf("with %q, %s is %v, want %v", network, tag, got, want)
			}
		}
	}
}

func TestEachAgentHasItsOwnCurves(t *testing.T) {
	h := newHarness(t, relay+"total-timesteps=64")
	h.finished()
	for tag, want := range map[string]float64{"agent_0/" + protocol.TagReturn: 3, "agent_1/" + protocol.TagReturn: 10, protocol.TagReturn: 6.5, "agent_0/" + protocol.TagLength: 3} {
		if got := h.curve(tag)[0]; got != want {
			t.Errorf("%s is %v, want %v", tag, got, want)
		}
	}
	// In 16 steps agent 0 takes 10, and is trained on no others.
	if early, late := h.learners[0].last.Losses, h.learners[1].last.Losses; early.Samples != 2*4*10 || late.Samples != 2*4*16 ||
		h.curve("agent_1/losses/value_loss")[0] != late.Value/late.Samples {
		t.Errorf("got %+v and %+v", early, late)
	}
}

func TestAnAgentThatWaitsOutARolloutLeavesTheTeamsCurvesWhole(t *testing.T) {
	// Agent 0 ends with the first rollout, and agent 1 with the second.
	h := newHarness(t, relay+".length=2 num-steps=2 total-timesteps=16")
	h.finished()
	second := eventsOf[*protocol.Update](h)[1].Metrics
	for _, m := range second {
		if math.IsNaN(m.Value) || strings.HasPrefix(m.Tag, "agent_0/losses/") {
			t.Errorf("%s is %v", m.Tag, m.Value)
		}
	}
	for _, tag := range []string{protocol.TagExplainedVariance, "losses/unclipped_grad_norm"} {
		if second.Get(tag) != second.Get("agent_1/"+tag) {
			t.Errorf("the team's %s is %v, and its one player's %v", tag, second.Get(tag), second.Get("agent_1/"+tag))
		}
	}
}

// waiting is a team whose agent 0 acts in the first rollout, and waits through the next four.
const waiting = relay + ".agents=3 .length=1 num-steps=1 weight-decay=0.1 anneal-lr=false "

func TestAnAgentThatWaitsKeepsItsWeights(t *testing.T) {
	expectKept := func(words string, group *ranks.Group) {
		acted := sharedHarness(t, waiting+words+" total-timesteps=4", nil, group)
		acted.finished()
		waited := sharedHarness(t, waiting+words+" total-timesteps=20", nil, group)
		waited.finished()
		before, after := acted.learners[0], waited.learners[0]
		if !slices.Equal(after.Net.Params, before.Net.Params) || after.Steps != before.Steps {
			t.Errorf("with %q, Adam went from step %d to %d while the agent waited", words, before.Steps, after.Steps)
		}
	}
	for _, words := range []string{"", "backend=gorgonia", "async=true"} {
		expectKept(words, nil)
	}
	leading(t, func(group *ranks.Group) { expectKept("", group) })
}

func TestRanksSkipTheSameMinibatchesOfPadding(t *testing.T) {
	// Each minibatch is one row, which only one rank has. In each of 4 environments the
	// agents take 1, 3 and 5 real steps.
	leading(t, func(group *ranks.Group) {
		h := sharedHarness(t, waiting+"num-steps=5 num-minibatches=20 update-epochs=1 total-timesteps=20", nil, group)
		h.finished() // It fails if the ranks' weights differ.
		for agent, want := range []int64{4, 12, 20} {
			if got := h.learners[agent].Steps; got != want {
				t.Errorf("agent %d took %d optimiser steps, want %d", agent, got, want)
			}
		}
	})
}

func TestTwoCoresSkipPaddingAsOneDoes(t *testing.T) {
	const words = waiting + "share-policy=true num-minibatches=4 norm-adv=batch total-timesteps=200 workers=1"
	one, two := newHarness(t, words), newHarness(t, words)
	two.learners[0].UseSecondCore(cpu.New())
	if !slices.Equal(one.finished(), two.finished()) {
		t.Error("the weights differ")
	}
	const minibatches = 50 * 2 * 4 // updates × epochs × minibatches
	if steps := two.learners[0].Steps; steps >= minibatches || steps != one.learners[0].Steps {
		t.Errorf("of %d minibatches, two cores stepped on %d and one on %d", minibatches, steps, one.learners[0].Steps)
	}
}

func TestHealthWaitsForEnoughEpisodes(t *testing.T) {
	// Whether an episode pays is a coin's toss, so the first returns are all or nothing.
	for seed := range 60 {
		h := newHarness(t, fmt.Sprint(relay, ".agents=1 .length=8 .recall=1000 lr=0 num-envs=1 num-steps=8 total-timesteps=400 seed=", seed))
		h.finished()
		for _, note := range h.notes(protocol.NoteWarning) {
			if strings.Contains(note.Text, "the return fell") {
				t.Errorf("seed %d: %s", seed, note.Text)
			}
		}
	}
}

func TestImpossibleNetworksAreRefusedWithTheNumbers(t *testing.T) {
	for words, want := range map[string]string{
		"lstm-hidden-size=8 num-steps=100 seq-len=16":                  "seq-len 16 does not divide num-steps (100); try --seq-len 10",
		"lstm-hidden-size=8 seq-len=auto num-envs=3 num-minibatches=4": "has only 3 chunks of 2048 steps",
		".image=35": "35×35 pixels, and 3 convolutions need at least 36×36",
		".image=1000 num-envs=4096 num-steps=1000":                           "a batch of 4096 × 1000 steps, with 5.72 MiB of images in each, is too large",
		"lstm-hidden-size=4096 seq-len=auto num-steps=50M num-minibatches=1": "a chunk of 50000000 steps is too large",
	} {
		c, err := settings.Resolve(testenv.Layer(relay + "preset=cleanrl " + words))
		if err == nil {
			_, err = New(c, nil, nil)
		}
		if err == nil || !usage.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", words, err)
		}
	}
}

func TestASharedNetworksSamplesMustFitAnIndex(t *testing.T) {
	for words, refused := range map[string]bool{"share-policy=true .agents=3": true, "share-policy=true .agents=2": false, ".agents=3": false} {
		c := testenv.Config(t, relay+"num-envs=1000 num-steps=1M "+words)
		spec, err := policy.Describe(&c)
		testenv.Must(t, err)
		if err := checkMemory(&c, spec, nil, math.MaxInt64); (err != nil) != refused {
			t.Errorf("%s: got %v", words, err)
		}
	}
}
