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

// importedNormalizer has an element that is clipped at 2, and a raw one.
func importedNormalizer(t *testing.T) *Normalizer {
	t.Helper()
	imported := NewNormalizer(2)
	imported.epsilons = []float64{0, 0}
	imported.Clips = []float64{2, math.MaxFloat32}
	imported.raw = []uint8{0, 1}
	var saved checkpoint.Checkpoint
	imported.State(saved.Saving(), "norm")

	loaded := NewNormalizer(2)
	tape := saved.Loading()
	loaded.State(tape, "norm")
	if err := tape.Err(); err != nil {
		t.Fatal(err)
	}
	return loaded.clone()
}

func TestElementsKeepTheirOwnClips(t *testing.T) {
	got := make([]float32, 2)
	importedNormalizer(t).Normalize(got, []float64{-50, 50}, 0)
	if got[0] != -2 || got[1] != 50 {
		t.Errorf("-50 and 50 became %v", got)
	}
}

func TestARawElementNeitherLearnsNorAdapts(t *testing.T) {
	observe := func(n *Normalizer) {
		moments := NewMoments(2)
		for i := range 2000 {
			value := float64(1000 + i%2)
			n.Observe(&moments, []float64{value, value})
		}
		n.Merge(&moments)
	}
	resumed := importedNormalizer(t)
	observe(resumed)

	fineTuned := importedNormalizer(t)
	adapter := NewAdapter(fineTuned)
	observe(adapter.Seen)
	adapter.Fit(fineTuned)

	for name, n := range map[string]*Normalizer{"resumed": resumed, "fine-tuned": fineTuned} {
		if n.Mean[0] < 999 || n.Mean[1] != 0 || n.InvStd(1) != 1 {
			t.Errorf("%s: the means are %v, and the variances %v", name, n.Mean, n.Var)
		}
	}
}
