package strategy

import (
	"math"
	"math/rand/v2"
	"slices"
)

// task is a simulated training problem. Each setting has a best value, and few matter much.
type task struct {
	space            Space
	optimum, weights []float64
	// noise is the deviation of a run's quality from seed to seed.
	noise float64
	// sparse makes a curve flat at 0 until its run finds the reward, which a poor one never does.
	sparse bool
}

func newTask(rng *rand.Rand, noise float64, sparse bool) *task {
	t := &task{noise: noise, sparse: sparse}
	for i, levels := range []int{0, 4, 0, 6, 5, 4, 0, 3, 5, 2} {
		d := Dimension{Levels: levels}
		d.Centre = d.snap(0.5)
		t.space = append(t.space, d)
		t.optimum = append(t.optimum, 0.1+0.8*rng.Float64())
		t.weights = append(t.weights, 6*math.Pow(0.65, float64(i)))
	}
	return t
}

// quality is a point's mean score, from 0 to 1.
func (t *task) quality(point Point) float64 {
	var distance float64
	for i, x := range point {
		distance += t.weights[i] * (x - t.optimum[i]) * (x - t.optimum[i])
	}
	return math.Exp(-distance)
}

// run returns a whole run. The first setting is like a learning rate: a high one starts faster,
// wherever it ends, so early curves mislead.
func (t *task) run(rng *rand.Rand, point Point) Trial {
	final := t.quality(point) + t.noise*rng.NormFloat64()
	start := 0.0
	if t.sparse {
		start = 0.3 + 0.4*rng.Float64()
		if final < 0.6 {
			final = 0
		}
	}
	trial := Trial{Point: point, Score: final}
	for stage := range Stages {
		trained := max(float64(stage+1)/Stages-start, 0) / (1 - start)
		learnt := math.Pow(trained, 1.6-1.2*point[0])
		trial.Curve = append(trial.Curve, final*learnt*(1+t.noise*rng.NormFloat64()))
	}
	return trial
}

// method is a way to search.
type method struct{ tpe, prune, consensus bool }

// search spends a budget, counted in whole runs, and returns its trials.
func (t *task) search(rng *rand.Rand, m method, budget float64) []Trial {
	trials := []Trial{t.run(rng, t.space.centre())}
	for spent := 1.0; spent < budget; {
		point := t.space.Uniform(rng)
		if m.tpe {
			point = t.space.Propose(rng, trials)
		}
		trial := t.run(rng, point)
		for stages := 1; m.prune && stages <= len(trial.Curve); stages++ {
			if IsHopeless(trial.Curve[:stages], trials) {
				trial = Trial{Point: point, Curve: trial.Curve[:stages], Score: math.NaN()}
			}
		}
		spent += float64(len(trial.Curve)) / Stages
		trials = append(trials, trial)
	}
	return trials
}

// tune searches, tries the baseline and two finalists on three more seeds, and returns the winner's quality.
func (t *task) tune(rng *rand.Rand, m method, budget float64) float64 {
	trials := t.search(rng, m, budget)
	finalists := []Point{trials[0].Point}
	if consensus := t.space.Consensus(trials); m.consensus && consensus != nil {
		finalists = append(finalists, consensus)
	}
	for _, trial := range slices.SortedStableFunc(slices.Values(trials[1:]), Compare)[:3-len(finalists)] {
		finalists = append(finalists, trial.Point)
	}
	var winner Point
	best := math.Inf(-1)
	for _, point := range finalists {
		sum := t.run(rng, point).Score + t.run(rng, point).Score + t.run(rng, point).Score
		if sum > best {
			winner, best = point, sum
		}
	}
	return t.quality(winner)
}

// meanQuality is the mean result of a method over some tasks, which are the same for every method.
func meanQuality(m method, budget, noise float64, sparse bool, tasks int) float64 {
	var sum float64
	for seed := range uint64(tasks) {
		rng := rand.New(rand.NewPCG(seed, 0))
		sum += newTask(rng, noise, sparse).tune(rng, m, budget)
	}
	return sum / float64(tasks)
}
