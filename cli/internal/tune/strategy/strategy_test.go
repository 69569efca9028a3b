package strategy

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestItBeatsRandomSearchOnSimulatedTasks(t *testing.T) {
	const tasks = 60
	for _, test := range []struct {
		budget, noise float64
		sparse        bool
	}{
		{budget: 15, noise: 0.05},
		{budget: 25, noise: 0.2},
		{budget: 50, noise: 0.1, sparse: true},
	} {
		random := meanQuality(method{}, test.budget, test.noise, test.sparse, tasks)
		tuned := meanQuality(method{tpe: true, prune: true, consensus: true}, test.budget, test.noise, test.sparse, tasks)
		t.Logf("%+v: %.3f, and %.3f at random", test, tuned, random)
		if tuned < random+0.03 {
			t.Errorf("%+v: the mean quality is %.3f, and random search has %.3f", test, tuned, random)
		}
	}
}

func TestProposalsFindTheBestChoiceAndRepeat(t *testing.T) {
	space := Space{{Levels: 5, Unordered: true, Centre: 0.1}, {Centre: 0.5}}
	search := func() (trials []Trial) {
		rng := rand.New(rand.NewPCG(1, 0))
		for range 60 {
			trial := Trial{Point: space.Propose(rng, trials)}
			if trial.Point[0] == 0.7 {
				trial.Score = 1
			}
			trials = append(trials, trial)
		}
		return trials
	}
	trials := search()
	hits := 0.0
	for _, trial := range trials[30:] {
		hits += trial.Score
	}
	if hits < 15 || !slices.Equal(trials[59].Point, search()[59].Point) {
		t.Errorf("%v of the last 30 trials made the best choice, or a seed does not repeat its search", hits)
	}
}

func TestEachDensitySumsToOne(t *testing.T) {
	const samples = 1000
	for _, d := range []Dimension{{}, {Levels: 4, Unordered: true}} {
		density := Space{d}.fit([]Trial{{Point: Point{0.02}}, {Point: Point{0.6}}}, []float64{3, 1})
		sum := 0.0
		for i := range samples {
			sum += math.Exp(density.logDensity(Point{(float64(i) + 0.5) / samples})) / samples
		}
		sum *= float64(max(d.Levels, 1))
		if math.Abs(sum-1) > 1e-4 {
			t.Errorf("in %+v the sum is %v", d, sum)
		}
	}
}

func TestPruning(t *testing.T) {
	nan := math.NaN()
	// ended returns a finished trial whose curve is at one value for two stages, and then at its score.
	ended := func(early, score float64) Trial {
		return Trial{Score: score, Curve: append([]float64{early, early}, slices.Repeat([]float64{score}, Stages-2)...)}
	}
	flat := ended(-200, -200)
	dense := []Trial{ended(50, 100), ended(40, 90), ended(45, 80), ended(10, 20), ended(5, 10)}
	for name, test := range map[string]struct {
		curve  []float64
		trials []Trial
		want   bool
	}{
		"far behind":              {[]float64{0, 20}, dense, true},
		"just begun":              {[]float64{0}, dense, false},
		"level with a leader":     {[]float64{0, 40}, dense, false},
		"no episode has ended":    {[]float64{nan, nan}, dense, false},
		"nearly done":             {make([]float64, Stages-1), dense, false},
		"too few to go by":        {[]float64{0, 0}, dense[:3], false},
		"nothing has learnt":      {[]float64{-201, -201}, []Trial{flat, flat, flat, flat}, false},
		"flat as the leader was":  {[]float64{-200, -200}, []Trial{ended(-200, -110), flat, flat, flat}, false},
		"flat among flat ones":    {[]float64{-200, -200, -200}, []Trial{ended(-200, -110), flat, flat, flat}, false},
		"a leader began as badly": {[]float64{0, 1}, append([]Trial{ended(0, 500)}, dense...), false},
		"a leader had no episode": {[]float64{0, 1}, append([]Trial{ended(nan, 500)}, dense...), false},
		"flat after most have risen": {
			[]float64{-200, -200, -200}, []Trial{ended(-200, -110), ended(-200, -120), ended(-200, -130), flat}, true,
		},
	} {
		if got := IsHopeless(test.curve, test.trials); got != test.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
