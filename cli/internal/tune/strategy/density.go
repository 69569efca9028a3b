package strategy

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// These are standard deviations, in a dimension that is 1 long.
const priorWidth, narrowestKernel = 0.3, 0.12

// mixture is a density: the weighted mean of some kernels.
type mixture struct {
	kernels []kernel
	weights []float64
}

// fit returns a mixture of the prior and a kernel on each trial. Kernels narrow as they grow in number.
func (s Space) fit(trials []Trial, weights []float64) mixture {
	const narrowing = -0.3
	m := mixture{kernels: []kernel{s.prior()}, weights: slices.Concat([]float64{1}, weights)}
	width := max(priorWidth*math.Pow(float64(len(trials)+1), narrowing), narrowestKernel)
	for _, t := range trials {
		m.kernels = append(m.kernels, s.kernelAt(t.Point, width))
	}
	floats.Scale(1/floats.Sum(m.weights), m.weights)
	return m
}

func (m mixture) logDensity(point Point) float64 {
	terms := make([]float64, len(m.kernels))
	for i, k := range m.kernels {
		terms[i] = math.Log(m.weights[i])
		for j := range k {
			terms[i] += k[j].logDensity(point[j])
		}
	}
	return floats.LogSumExp(terms)
}

// kernel is a distribution around a point, with independent dimensions.
type kernel []marginal

func (s Space) prior() kernel { return s.kernelAt(s.centre(), priorWidth) }

func (s Space) kernelAt(centre Point, width float64) kernel {
	k := make(kernel, len(s))
	for i, d := range s {
		if d.Unordered {
			k[i] = choiceMarginal{Dimension: d, level: d.snap(centre[i]), chanceOfAny: 2 * width}
		} else {
			k[i] = newNormalMarginal(d, centre[i], width)
		}
	}
	return k
}

func (k kernel) draw(rng *rand.Rand) Point {
	point := make(Point, len(k))
	for i := range k {
		point[i] = k[i].draw(rng)
	}
	return point
}

// marginal is a kernel in one dimension.
type marginal interface {
	draw(rng *rand.Rand) float64
	logDensity(x float64) float64
}

// normalMarginal is a normal distribution, cut off at 0 and 1.
type normalMarginal struct {
	Dimension
	normal distuv.Normal
	// below and inside are the normal's mass below 0, and from 0 to 1.
	below, inside float64
	logPeak       float64
}

func newNormalMarginal(d Dimension, centre, width float64) *normalMarginal {
	const leastLevels = 0.4 // A kernel has to reach the next level.
	if d.Levels > 0 {
		width = max(width, leastLevels/float64(d.Levels))
	}
	m := &normalMarginal{Dimension: d, normal: distuv.Normal{Mu: centre, Sigma: width}}
	m.below = m.normal.CDF(0)
	m.inside = m.normal.CDF(1) - m.below
	m.logPeak = m.normal.LogProb(centre) - math.Log(m.inside)
	return m
}

func (m *normalMarginal) draw(rng *rand.Rand) float64 {
	x := m.normal.Quantile(m.below + rng.Float64()*m.inside)
	return m.snap(min(max(x, 0), 1))
}

func (m *normalMarginal) logDensity(x float64) float64 {
	z := (x - m.normal.Mu) / m.normal.Sigma
	return m.logPeak - z*z/2
}

// choiceMarginal keeps one level of an unordered dimension, but for a chance that it takes any.
type choiceMarginal struct {
	Dimension
	level, chanceOfAny float64
}

func (m choiceMarginal) draw(rng *rand.Rand) float64 {
	if rng.Float64() < m.chanceOfAny {
		return m.snap(rng.Float64())
	}
	return m.level
}

func (m choiceMarginal) logDensity(x float64) float64 {
	chance := m.chanceOfAny / float64(m.Levels)
	if m.snap(x) == m.level {
		chance += 1 - m.chanceOfAny
	}
	return math.Log(chance)
}
