package ppo

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/train/checkpoint"
)

// dial is a game of one step: set a dial to 30% or to 70% of its range, by a cue. The best return is 1.
type dial struct {
	space envs.ActionSpace
	cue   uint64
}

func init() {
	envs.Register("Dial-v0", func(a *envs.Args) (envs.Env, error) {
		bounds := a.Range("range", [2]float64{-1, 1})
		space := envs.Box(1, float32(bounds[0]), float32(bounds[1]))
		space.Integer = []bool{a.Bool("integer", false)}
		return &dial{space: space}, nil
	})
}

func (d *dial) Spec() envs.Spec {
	return envs.Spec{Observation: envs.ObservationSpace{Size: 1}, Action: d.space}
}

func (d *dial) Reset(seed uint64, out []envs.Outcome) error {
	d.cue = seed % 2
	out[0].Obs[0] = float64(d.cue)
	return nil
}

func (d *dial) Step(actions []envs.Action, out []envs.Outcome) error {
	value, low, high := float64(actions[0].Continuous[0]), float64(d.space.Low[0]), float64(d.space.High[0])
	if value < low || value > high || d.space.Integer[0] && value != math.Round(value) {
		return fmt.Errorf("%v is not in the space", value)
	}
	out[0].Reward = 1 - math.Abs((value-low)/(high-low)-[]float64{0.3, 0.7}[d.cue])
	out[0].Terminated = true
	return nil
}

const dialWords = "env=Dial-v0 preset=tuned lr=0.01 total-timesteps=6400 num-eval-runs=20 "

func hasNote(notes []*protocol.Note, text string) bool {
	return slices.ContainsFunc(notes, func(n *protocol.Note) bool { return strings.Contains(n.Text, text) })
}

func TestAnyActionRangeIsLearnt(t *testing.T) {
	ranges := []string{".range=16,30", ".range=0,1000", ".range=-0.001,0.001", ".range=100,110 .integer=true"}
	for _, words := range ranges {
		h := newHarness(t, dialWords+words)
		h.trainToEnd()
		if got := h.lastEvaluation().Metrics.Get(protocol.TagEvalReturn); got < 0.95 {
			t.Errorf("%s: the return is %v", words, got)
		}
		if hasNote(h.notes(protocol.NoteWarning), "on a bound") {
			t.Errorf("%s: Health finds the action on a bound", words)
		}
	}
}

func TestHealthNoticesAnActionOnABound(t *testing.T) {
	for _, words := range []string{".range=16,30", ".range=-0.001,0.001"} {
		h := newHarness(t, "env=Dial-v0 "+words) // This is the cleanrl preset, which does not scale.
		h.trainToEnd()
		h.expectOneWarning("action 0 sits on a bound in 100% of the steps; start a run with --scale-actions")
	}
}

func TestTheBoundsLossBringsAMeanBackToWhereItActs(t *testing.T) {
	// Without scale-actions the mean starts at 0, and all its samples are clipped to 5.
	const words = "env=Dial-v0 .range=5,9 lr=0.05 total-timesteps=6400 num-eval-runs=20 "
	for coef, learns := range map[string]bool{"0": false, "0.1": true} {
		h := newHarness(t, words+"bounds-coef="+coef)
		h.trainToEnd()
		if got := h.lastEvaluation().Metrics.Get(protocol.TagEvalReturn); got > 0.75 != learns {
			t.Errorf("with bounds-coef %s, the return is %v", coef, got)
		}
	}
}

func TestOnlyBoundsThatClipHaveALoss(t *testing.T) {
	for words, want := range map[string]float64{
		".range=5,9":                    4.9 * 4.9,
		".range=-9,-5":                  4.9 * 4.9,
		".range=5,9 scale-actions=true": 0,
		".range=-1,inf":                 0,
	} {
		h := newHarness(t, "env=Dial-v0 lr=0 bounds-coef=1 total-timesteps=64 "+words)
		h.trainToEnd()
		if got := h.curve("losses/bounds_loss")[0]; math.IsNaN(got) || math.Abs(got-want) > 0.2 {
			t.Errorf("%s: the loss is %v, want %v", words, got, want)
		}
	}
}

func TestFineTuningKeepsTheActionMapUnlessTheBoundsAreFarOff(t *testing.T) {
	trained := newHarness(t, dialWords+".range=16,30 total-timesteps=64")
	trained.trainToEnd()
	source := trained.saved(checkpoint.Final)[0]
	for bounds, want := range map[string][2]float32{"10,40": {23, 7}, "40,50": {45, 5}, "0,1000": {500, 500}} {
		h := fineTuning(t, source, dialWords+"total-timesteps=64 .range="+bounds)
		h.trainToEnd()
		if got := h.policy.Members[0].ActionMap; got.Center[0] != want[0] || got.Scale[0] != want[1] {
			t.Errorf("%s: the map is %v, want %v", bounds, got, want)
		}
		if said := hasNote(h.notes(protocol.NoteInfo), "scaled to the new"); said != (want[0] != 23) {
			t.Errorf("%s: a note of a new map is %v", bounds, said)
		}
	}
}

func TestAResumeKeepsTheActionMapAndWarnsOfBoundsThatAreFarOff(t *testing.T) {
	trained := newHarness(t, dialWords+".range=16,30 total-timesteps=128")
	trained.trainToEnd()
	saved := trained.saved(checkpoint.Scheduled)[1]
	saved.Timeline.Now.SetEnvArg(envs.Arg{Key: "range", Value: "0,1000"}) // as if its code had changed
	h := restored(t, saved)
	h.trainToEnd()
	if h.policy.Members[0].ActionMap.Center[0] != 23 || !hasNote(h.notes(protocol.NoteWarning), "keeps its old scale") {
		t.Errorf("the map is %v, and the warnings are %v", h.policy.Members[0].ActionMap, h.notes(protocol.NoteWarning))
	}
}
