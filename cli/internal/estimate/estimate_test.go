package estimate

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var bootstrap = Bootstrap{Resamples: 10_000}

// The expected figures are NumPy's, from 400,000 resamples.
func TestEstimatesAgreeWithNumPy(t *testing.T) {
	x := [][]float64{{3281, 2550, 3670, 3506, 1426, 3633, 3473, 2980}, {4.1, 7.8, 5.2, 6.6, 4.9, 9.3}}
	y := [][]float64{{2619, 2550, 1810, 3100, 2283, 3400}, {5.2, 3.9, 6.0, 4.4, 7.1}}
	for name, test := range map[string]struct{ got, want Estimate }{
		"mean":               {bootstrap.Mean(x[0]), Estimate{3064.875, 2516.5, 3484.25}},
		"IQM":                {bootstrap.IQM(x[0]), Estimate{3310, 2559.25, 3572.75}},
		"mean of two":        {bootstrap.Mean(x[1], y[1]), Estimate{5.818333333333333, 4.9733, 6.7117}},
		"IQM of two":         {bootstrap.IQM(x[1], y[1]), Estimate{5.628571428571428, 4.7, 6.8}},
		"improvement":        {bootstrap.Improvement(x[:1], y[:1]), Estimate{0.7395833333333334, 0.4375, 0.9792}},
		"improvement on two": {bootstrap.Improvement(x, y), Estimate{0.6947916666666667, 0.4656, 0.8906}},
	} {
		got, want := test.got, test.want
		chance := 0.04 * (want.High - want.Low)
		isNear := math.Abs(got.Low-want.Low) < chance && math.Abs(got.High-want.High) < chance
		if !isNear || math.Abs(got.Value-want.Value) > 1e-12 {
			t.Errorf("%s is %v, not %v", name, got, want)
		}
	}
}

func TestTasksAreResampledApart(t *testing.T) {
	if got := bootstrap.Mean([]float64{0, 0, 0}, []float64{10, 10}); got != (Estimate{5, 5, 5}) {
		t.Errorf("with no spread within a task, the mean is %v", got)
	}
}

func TestOneRunGivesNoInterval(t *testing.T) {
	mean := bootstrap.Mean([]float64{7})
	improvement := bootstrap.Improvement([][]float64{{7}}, [][]float64{{1, 7, 8, 2}})
	if mean.Value != 7 || improvement.Value != 0.625 || mean.HasInterval() || improvement.HasInterval() {
		t.Errorf("the mean is %v, and the improvement %v", mean, improvement)
	}
}

func TestPropertiesOfRandomScores(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	scores := func() []float64 {
		all := make([]float64, 2+random.IntN(9))
		for i := range all {
			all[i] = float64(random.IntN(12)) // Some tie.
		}
		return all
	}
	quick := Bootstrap{Resamples: 200}
	for range 100 {
		x, y := scores(), scores()
		before := slices.Clone(x)
		iqm := quick.IQM(x)
		if !slices.Equal(x, before) || iqm.Low < slices.Min(x) || iqm.Low > iqm.High || iqm.High > slices.Max(x) {
			t.Fatalf("%v became %v, with an IQM of %v", before, x, iqm)
		}
		slices.Reverse(x)
		if reversed := quick.IQM(x); reversed != iqm {
			t.Fatalf("the order of %v changes %v to %v", before, iqm, reversed)
		}
		wins := quick.Improvement([][]float64{x}, [][]float64{y}).Value
		losses := quick.Improvement([][]float64{y}, [][]float64{x}).Value
		if math.Abs(wins+losses-1) > 1e-12 {
			t.Fatalf("%v beats %v with %v, and loses with %v", x, y, wins, losses)
		}
	}
}
