package policy

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/model/device/cpu"
	"github.com/ppotui/ppotui/train/checkpoint"
)

func newPolicy(t *testing.T, words string) *Policy {
	t.Helper()
	c := testenv.Config(t, words)
	spec, err := Describe(&c)
	testenv.Must(t, err)
	p := New(c, spec, cpu.New())
	p.Members[0].Net.Initialize(rand.New(rand.NewPCG(1, 2)), 0)
	return p
}

func TestTheNormalizerMatchesTheWholeSample(t *testing.T) {
	rng, n, m := rand.New(rand.NewPCG(1, 2)), NewNormalizer(1), NewMoments(1)
	var all []float64
	for batch := range 20 {
		part := NewMoments(1)
		for range 1 + rng.IntN(500) {
			all = append(all, float64(batch)+3*rng.NormFloat64())
			n.Observe(&part, all[len(all)-1:])
		}
		m.Absorb(&part)
		n.Merge(&m)
	}
	mean, variance := stat.PopMeanVariance(all, nil)
	if math.Abs(n.Mean[0]-mean) > 1e-6 || math.Abs(n.Var[0]-variance) > 1e-5 {
		t.Errorf("got %v and %v, want %v and %v", n.Mean, n.Var, mean, variance)
	}
	out := make([]float32, 1)
	for z, want := range map[float64]float32{2: 2, -50: -10} {
		if n.Normalize(out, []float64{mean + z*math.Sqrt(variance)}); math.Abs(float64(out[0]-want)) > 1e-5 {
			t.Errorf("%v deviations give %v", z, out[0])
		}
	}
}

func TestTheEnvironmentGetsActionsWithinBounds(t *testing.T) {
	for words, want := range map[string][]float32{"": {1, -0.5}, "clip-actions=false": {3, -0.5}} {
		in, err := newPolicy(t, words+" .choices=true").NewInstance()
		testenv.Must(t, err)
		action := []float32{3, -0.5, 2, 1}
		testenv.Must(t, errors.Join(in.Choose(0, action), in.Step()))
		if !slices.Equal(in.Agents[0].Action.Continuous, want) || !slices.Equal(in.Agents[0].Action.Discrete, []int{2, 1}) || action[0] != 3 {
			t.Errorf("%q: the environment got %v, and the sample became %v", words, in.Agents[0].Action, action)
		}
	}
}

func TestEvaluationPlaysAFixedQuotaOfSeededEpisodes(t *testing.T) {
	p := newPolicy(t, ".vary=true .length=1")
	evaluate := func(episodes int, seed int64) Evaluation {
		e, err := p.Evaluate(t.Context(), EvalOptions{Episodes: episodes, Seed: seed})
		testenv.Must(t, err)
		return e
	}
	// Lengths are uniform on 1 to 10. Taking the first finishers would favour the short.
	many := evaluate(2000, 7)
	if mean, std := many.MeanStd(); len(many.Returns) != 2000 || math.Abs(mean-5.5) > 0.2 || math.Abs(std-math.Sqrt(8.25)) > 0.2 {
		t.Errorf("%d episodes gave %v ± %v", len(many.Returns), mean, std)
	}
	if picked := many.Metrics().Get("eval/env/picked"); math.Abs(picked+1-many.Metrics().Get(protocol.TagEvalLength)) > 1e-9 {
		t.Errorf("the environment's own statistic is %v", picked)
	}
	if !slices.Equal(evaluate(20, 7).Returns, many.Returns[:20]) || slices.Equal(evaluate(20, 8).Returns, many.Returns[:20]) {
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

func TestARecordingHoldsEveryStepRaw(t *testing.T) {
	path := filepath.Join(t.TempDir(), "steps.jsonl")
	testenv.Must(t, os.WriteFile(path, []byte("my notes, not a recording"), 0o600))
	if _, err := NewRecorder(path); err == nil {
		t.Fatal("it would overwrite another file")
	}
	testenv.Must(t, os.Remove(path))

	recorder, err := NewRecorder(path)
	testenv.Must(t, err)
	_, err = newPolicy(t, "env=Hopper-v5 time-limit=4").Evaluate(t.Context(), EvalOptions{Episodes: 2, Stochastic: true, Step: recorder.Step})
	testenv.Must(t, errors.Join(err, recorder.Close()))

	data, err := os.ReadFile(path)
	testenv.Must(t, err)
	var previous []float64
	lines := slices.Collect(strings.Lines(string(data)))
	for i, line := range lines {
		var s struct {
			Episode, T              int
			Obs, Action, Qpos, Qvel []float64
			NextObs                 []float64 `json:"next_obs"`
			Truncated               bool
		}
		testenv.Must(t, json.Unmarshal([]byte(line), &s))
		if s.Episode != i/4 || s.T != i%4 || s.Truncated != (s.T == 3) || s.T > 0 && !slices.Equal(s.Obs, previous) ||
			!slices.Equal(s.Obs[:5], s.Qpos[1:]) || len(s.Qvel) != 6 || slices.Max(s.Action) > 1 || slices.Min(s.Action) < -1 {
			t.Errorf("line %d is %s", i, line)
		}
		previous = s.NextObs
	}
	if len(lines) != 8 {
		t.Errorf("%d lines, want 8", len(lines))
	}
}

func TestLoadNamesAChangeOfAgentsOrImages(t *testing.T) {
	const relay = "env=" + testenv.Relay + " channels=2 encoder-size=4 "
	for _, c := range []struct{ trained, played, want string }{
		{".agents=3", ".agents=2", "the number of agents is 2, and was 3 in training"},
		{".agents=2", ".agents=3", "the number of agents is 3, and was 2 in training"},
		{".agents=2", ".agents=1", "the number of agents is 1, and was 2 in training"},
		{".agents=1", ".agents=2", "the number of agents is 2, and was 1 in training"},
		// The convolution gives as many features as the vector has, so every shape fits.
		{".image=8 .blind=true", "", "it was trained on images"},
		{"", ".image=8 .blind=true", "it was trained without images"},
		{"share-policy=true .agents=2", "share-policy=true .agents=5", ""},
		{".image=8", ".image=9", ""},
	} {
		var saved checkpoint.Checkpoint
		newPolicy(t, relay+c.trained).State(saved.Saving())
		_, err := Load(&saved, testenv.Config(t, relay+c.played), cpu.New())
		if (err == nil) != (c.want == "") || err != nil && (!usage.Is(err) || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
