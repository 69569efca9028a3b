package rollout

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/ppotui/ppotui/model/device"
)

// In the first four tests, γ = λ = 0.5 and each reward is 1, so δ(t) = 1 + V(t+1)/2 − V(t)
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

func TestALostLifeEndsTheReturnButNotTheEpisode(t *testing.T) {
	c := collect(t, ".length=4 .life_at=2 .reward=7 clip-reward=1 num-steps=4", 0.5)
	c.EstimateAdvantages(0.5, 0.5)
	const second, last = 1.0 - 10, 1.0 - 30
	expectClose(t, "advantages", c.Groups[0].Advantages, 6+second/4, second, -4+last/4, last)
	if want := (Summary{Count: 1, Sum: 28, Min: 28, Max: 28}); c.Episodes.Returns != want {
		t.Errorf("the episodes' returns are %+v, want %+v", c.Episodes.Returns, want)
	}
}

func TestMemoryOutlastsALostLife(t *testing.T) {
	c := collect(t, withLSTM+".length=3 .life_at=2 num-steps=4", 0.5)
	expectClose(t, "continues", c.Groups[0].Continues, 1, 1, 0, 0)
}

func TestARolloutsLastStepBootstrapsPastItsEnd(t *testing.T) {
	c := collect(t, ".length=0 num-steps=3 num-envs=2", 0.5)
	c.EstimateAdvantages(0.5, 0.5)
	const third = 1 + 30.0/2 - 20
	const second = 1 + third/4
	expectClose(t, "advantages", c.Groups[0].Advantages, 6+second/4, second, third, 6+second/4, second, third)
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
	ends := []ending{terminated, truncated, unfinished, lifeLost}
	for range 30 {
		b.endings[rng.IntN(rows)] = ends[rng.IntN(len(ends))]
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
			case terminated, padding, lifeLost, unanswered, unused:
			}
			want[row] += math.Pow(gamma*lambda, float64(k-row)) * float64(b.rewards[k]+gamma*next-b.Values[k])
			if b.endings[k] != continues {
				break
			}
		}
	}
	expectClose(t, "advantages", b.Advantages, want...)
}
