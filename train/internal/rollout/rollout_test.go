package rollout

import (
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/model/device/cpu"
	"github.com/ppotui/ppotui/train/policy"
)

// collect returns a first rollout under a linear critic that values step t of an
// episode at 10·t, unless the words turn the normaliser on.
func collect(t *testing.T, words string, gamma float64) *Collector {
	t.Helper()
	config := testenv.Config(t, "hidden=none norm-obs=false norm-reward=false num-envs=1 num-minibatches=1 "+words)
	spec, err := policy.Describe(&config)
	testenv.Must(t, err)
	p := policy.New(config, spec, cpu.New())
	p.Members[0].Net.Critic[0].Weight.Of(p.Members[0].Net.Params)[0] = 10
	p.Members[0].Net.Refresh()

	c, err := New(p, nil, replicas(p), nil)
	testenv.Must(t, err)
	t.Cleanup(c.Close)
	testenv.Must(t, errors.Join(c.WarmUp(), c.Start()))
	testenv.Must(t, c.Collect(0, gamma))
	return c
}

func replicas(p *policy.Policy) (all []*model.Replica) {
	for _, m := range p.Members {
		all = append(all, m.Net.On(cpu.New()))
	}
	return all
}

func expectClose(t *testing.T, what string, got []float32, want ...float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(g float32, w float64) bool { return math.Abs(float64(g)-w) <= 1e-4*(1+math.Abs(w)) }) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// In these three, γ = λ = 0.5 and each reward is 1, so δ(t) = 1 + V(t+1)/2 − V(t)
// and A(t) = δ(t) + A(t+1)/4.

func TestATimeLimitBootstrapsAndCutsTheTrace(t *testing.T) {
	c := collect(t, ".length=0 .limit=2 num-steps=4", 0.5)
	c.EstimateAdvantages(0.5, 0.5)
	const last = 1 + 20.0/2 - 10 // from the final observation, not from the reset one
	expectClose(t, "advantages", c.Groups[0].Advantages, 6+last/4, last, 6+last/4, last)
}

func TestATerminationDoesNotBootstrap(t *testing.T) {
	c := collect(t, ".length=2 .limit=2 num-steps=4", 0.5)
	c.EstimateAdvantages(0.5, 0.5)
	const last = 1.0 - 10
	expectClose(t, "advantages", c.Groups[0].Advantages, 6+last/4, last, 6+last/4, last)
	expectClose(t, "returns", c.Groups[0].Returns, 6+last/4, 1, 6+last/4, 1)
}

func TestARolloutsLastStepBootstrapsPastItsEnd(t *testing.T) {
	c := collect(t, ".length=0 num-steps=3 num-envs=2", 0.5)
	c.EstimateAdvantages(0.5, 0.5)
	const third, second = 1 + 30.0/2 - 20, 1 + (1+30.0/2-20)/4
	expectClose(t, "advantages", c.Groups[0].Advantages, 6+second/4, second, third, 6+second/4, second, third)
}

func TestEveryRowIsARealStep(t *testing.T) {
	c := collect(t, ".length=3 num-steps=7", 1)
	var steps []float32
	for row := range 7 {
		steps = append(steps, c.Groups[0].Obs.Row(row)[0])
	}
	expectClose(t, "observed steps", steps, 0, 1, 2, 0, 1, 2, 0)
	expectClose(t, "rewards", c.Groups[0].rewards, 1, 1, 1, 1, 1, 1, 1)
}

func TestAdvantagesMatchTheirDefinition(t *testing.T) {
	const rows, gamma, lambda = 300, 0.97, 0.9
	rng := rand.New(rand.NewPCG(1, 2))
	random := func() []float32 {
		column := make([]float32, rows)
		for i := range column {
			column[i] = float32(rng.NormFloat64())
		}
		return column
	}
	b := &Buffer{
		Samples: device.Samples{Values: random(), Advantages: random(), Returns: random()},
		rewards: random(), bootstrapValues: random(), endings: make([]ending, rows),
	}
	for range 30 {
		b.endings[rng.IntN(rows)] = ending(1 + rng.IntN(3))
	}
	b.endings[rows-1] = unfinished
	b.EstimateAdvantages(gamma, lambda)

	want := make([]float64, rows)
	for row := range want {
		for k := row; ; k++ {
			var next float32
			switch b.endings[k] {
			case continues:
				next = b.Values[k+1]
			case truncated, unfinished:
				next = b.bootstrapValues[k]
			case terminated, padding:
			}
			want[row] += math.Pow(gamma*lambda, float64(k-row)) * float64(b.rewards[k]+gamma*next-b.Values[k])
			if b.endings[k] != continues {
				break
			}
		}
	}
	expectClose(t, "advantages", b.Advantages, want...)
}

func TestALastRewardDoesNotLeakIntoTheNextReturn(t *testing.T) {
	c := collect(t, "norm-reward=true .length=2 .last_reward=99 num-steps=4", 0.5)
	returns := []float64{1, 100.5, 1, 100.5} // R ← R/2 + r, and then cleared
	var want []float64
	for i, reward := range []float64{1, 100, 1, 100} {
		_, variance := stat.PopMeanVariance(returns[:i+1], nil)
		want = append(want, min(reward/math.Sqrt(variance), 10))
	}
	want[0] = 10 // One sample has no variance yet.
	expectClose(t, "scaled rewards", c.Groups[0].rewards, want...)
}

func TestEpisodesArePooledOverEnvironments(t *testing.T) {
	// Lengths are 8 to 17, so in 12 steps some environments end no episode.
	c := collect(t, ".length=8 .vary=true .reward=2 norm-reward=true num-envs=30 num-steps=12 workers=3", 0.9)
	var returns []float64
	for e := range 30 {
		if length := 8 + float64(c.Groups[0].Obs.Row(12 * e)[1]); length <= 12 {
			returns = append(returns, 2*length)
		}
	}
	got := c.Episodes
	picked, _ := got.Stats.Mean(0)
	if len(returns) == 30 || got.Returns.Count != len(returns) || got.Returns.Min != slices.Min(returns) || got.Returns.Max != slices.Max(returns) {
		t.Errorf("got %+v, want those of %v", got.Returns, returns)
	}
	mean := stat.Mean(returns, nil)
	expectClose(t, "means", []float32{float32(got.Returns.Mean()), float32(got.RecentReturn()), float32(got.Lengths.Mean()), float32(picked)}, mean, mean, mean/2, mean/2-8)
}

func TestTheRecentReturnIsOfTheLast100Episodes(t *testing.T) {
	e := &Episodes{openReturns: make([]float64, 1), openLengths: make([]int64, 1)}
	for i := range 250 {
		e.step(0, float64(i), true)
	}
	if got := e.RecentReturn(); got != 199.5 {
		t.Errorf("got %v, want the mean of 150 to 249", got)
	}
}

func TestTheNormalizerIsPrimedAndThenFixedDuringARollout(t *testing.T) {
	c := collect(t, "norm-obs=true .length=5 num-steps=100", 1)
	// Steps 0 to 4 have mean 2 and variance 2, from the first row on.
	for row := range 100 {
		expectClose(t, "observation", c.Groups[0].Obs.Row(row)[:1], float64(row%5-2)/math.Sqrt2)
	}
	if count := c.policy.Members[0].ObsNorm.Count; math.Abs(count-(warmUpSteps+100)) > 0.01 {
		t.Errorf("the normaliser has seen %v observations", count)
	}
}

func TestLockstepCollectsTheSameRollout(t *testing.T) {
	free := collect(t, ".vary=true .limit=9 .aim=1 num-envs=70 num-steps=20 workers=3", 0.9)
	together, err := New(free.policy, nil, replicas(free.policy), cpu.New())
	testenv.Must(t, err)
	defer together.Close()
	testenv.Must(t, errors.Join(together.Start(), together.Collect(0, 0.9)))
	if !reflect.DeepEqual(together.Groups[0].Buffer, free.Groups[0].Buffer) {
		t.Error("the rollouts differ")
	}
}

func TestTheStoredActionIsNotClipped(t *testing.T) {
	if c := collect(t, "num-steps=100", 1); slices.Max(c.Groups[0].Actions.Data) <= 1 {
		t.Error("no sample of a unit Gaussian is above 1")
	}
}
