package ppo

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/ranks"
	"github.com/ppotui/ppotui/model/device/cpu"
)

func TestEachAgentHasItsOwnCurves(t *testing.T) {
	h := newHarness(t, relay+"total-timesteps=64")
	h.trainToEnd()
	for tag, want := range map[string]float64{
		"agent_0/" + protocol.TagReturn: 3,
		"agent_1/" + protocol.TagReturn: 10,
		protocol.TagReturn:              6.5,
		"agent_0/" + protocol.TagLength: 3,
	} {
		if got := h.curve(tag)[0]; got != want {
			t.Errorf("%s is %v, want %v", tag, got, want)
		}
	}
	// In 16 steps agent 0 takes 10, and is trained on no others.
	early, late := h.learners[0].last.Losses, h.learners[1].last.Losses
	if early.Samples != 2*4*10 || late.Samples != 2*4*16 {
		t.Errorf("the agents were trained on %v and %v samples", early.Samples, late.Samples)
	}
	if got := h.curve("agent_1/losses/value_loss")[0]; got != late.Value/late.Samples {
		t.Errorf("agent 1's value loss is %v, from %+v", got, late)
	}
}

func TestAnAgentThatWaitsOutARolloutLeavesTheTeamsCurvesWhole(t *testing.T) {
	// Agent 0 ends with the first rollout, and agent 1 with the second.
	h := newHarness(t, relay+".length=2 num-steps=2 total-timesteps=16")
	h.trainToEnd()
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
		acted := newHarnessOn(t, waiting+words+" total-timesteps=4", nil, group)
		acted.trainToEnd()
		waited := newHarnessOn(t, waiting+words+" total-timesteps=20", nil, group)
		waited.trainToEnd()
		before, after := acted.learners[0], waited.learners[0]
		if !slices.Equal(after.Net.Params, before.Net.Params) || after.Steps != before.Steps {
			t.Errorf("with %q, Adam went from step %d to %d while the agent waited", words, before.Steps, after.Steps)
		}
	}
	for _, words := range []string{"", "backend=gorgonia", "async=true"} {
		expectKept(words, nil)
	}
	asLeader(t, func(group *ranks.Group) { expectKept("", group) })
}

func TestRanksSkipTheSameMinibatchesOfPadding(t *testing.T) {
	// Each minibatch is one row, which only one rank has. In each of 4 environments the
	// agents take 1, 3 and 5 real steps.
	asLeader(t, func(group *ranks.Group) {
		h := newHarnessOn(t, waiting+"num-steps=5 num-minibatches=20 update-epochs=1 total-timesteps=20", nil, group)
		h.trainToEnd() // It fails if the ranks' weights differ.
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
	if !slices.Equal(one.trainToEnd(), two.trainToEnd()) {
		t.Error("the weights differ")
	}
	const minibatches = 50 * 2 * 4 // updates × epochs × minibatches
	if steps := two.learners[0].Steps; steps >= minibatches || steps != one.learners[0].Steps {
		t.Errorf("of %d minibatches, two cores stepped on %d and one on %d", minibatches, steps, one.learners[0].Steps)
	}
}
