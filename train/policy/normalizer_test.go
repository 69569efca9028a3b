package policy

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/train/checkpoint"
)

func TestTheNormalizerMatchesTheWholeSample(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	n := NewNormalizer(1)
	m := NewMoments(1)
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
		n.Normalize(out, []float64{mean + z*math.Sqrt(variance)}, 0)
		if math.Abs(float64(out[0]-want)) > 1e-5 {
			t.Errorf("%v deviations give %v", z, out[0])
		}
	}
}

func TestValuesInTinyUnitsAreNormalisedByTheirBounds(t *testing.T) {
	n, moments := NewNormalizer(2), NewMoments(2)
	n.fitNarrow([]envs.Narrow{{Index: 1, Low: 5, High: 5 + 1e-6}})
	for i := range 1000 {
		n.Observe(&moments, []float64{1e-6 * float64(i%2), 5 + 1e-6*float64(i%2)})
	}
	n.Merge(&moments)
	var saved checkpoint.Checkpoint
	n.State(saved.Saving(), "norm")
	loaded := NewNormalizer(2)
	loaded.State(saved.Loading(), "norm")

	got := make([]float32, 2)
	loaded.Normalize(got, []float64{1e-6, 5 + 1e-6}, 0)
	if got[0] > 0.01 || math.Abs(float64(got[1]-1)) > 1e-3 {
		t.Errorf("got %v, want only the second to be 1", got)
	}
}

func TestASquashingNormalizerLearnsAndScalesTheSoftsign(t *testing.T) {
	n := NewNormalizer(1)
	n.Squashes = true
	m := NewMoments(1)
	for range 1000 {
		n.Observe(&m, []float64{-1}) // It becomes −0.5.
		n.Observe(&m, []float64{9})  // It becomes 0.9.
	}
	n.Merge(&m)
	out := make([]float32, 1)
	for x, want := range map[float64]float64{-1: -1, 0.25: 0, 9: 1, 1e300: 0.8 / 0.7} {
		n.clone().Normalize(out, []float64{x}, 0)
		if math.Abs(float64(out[0])-want) > 1e-5 {
			t.Errorf("%v gives %v, want %v", x, out[0], want)
		}
	}
}
