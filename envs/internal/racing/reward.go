package racing

import (
	"math"

	"github.com/ppotui/ppotui/envs"
)

// wallMargin is how near the car's centre may come to a wall at no cost, in metres.
const wallMargin = 0.8

// move is what the car did in a step.
type move struct {
	// laps and metres are its progress along the centreline.
	laps, metres float64
	// offset and misalignment are how much its deviation from the centreline grew.
	offset, misalignment float64
	// speed, slip and clearance are as the step left them.
	speed, slip, clearance float64
	// crashes is 0 or 1.
	crashes float64
}

// terms are the parts of the reward. A run that was stored without weights means
// these, so they must not change. The tuned preset has its own.
var terms = [...]struct {
	name   string
	weight float64
	value  func(move) float64
}{
	{"lap", 100, func(m move) float64 { return m.laps }},
	{"metre", 0, func(m move) float64 { return m.metres }},
	{"crash", -100, func(m move) float64 { return m.crashes }},
	{"offset", 0, func(m move) float64 { return m.offset }},
	{"misalignment", 0, func(m move) float64 { return m.misalignment }},
	{"drag", 0, move.drag},
	{"slip", 0, move.slide},
	{"wall", 0, move.nearnessToWall},
}

func square(x float64) float64 { return x * x }

// drag grows faster with speed than progress does, so that some speed is the best.
func (m move) drag() float64 { return square(m.speed) * stepSeconds }

// slide warns of a spin before it is too late. It is bounded, since the slip angle in a spin is not.
func (m move) slide() float64 { return min(square(m.slip), 1) * m.speed * stepSeconds }

func (m move) nearnessToWall() float64 { return square(max(1-m.clearance/wallMargin, 0)) * stepSeconds }

func readWeights(args *envs.Args) (weights [len(terms)]float64) {
	for i, term := range terms {
		weights[i] = args.Float("reward_"+term.name, term.weight, math.Inf(-1), math.Inf(1))
	}
	return weights
}

func (r *race) RewardTerms() (all []envs.RewardTerm) {
	for i, term := range terms {
		all = append(all, envs.RewardTerm{Name: term.name, Weight: r.weights[i]})
	}
	return all
}

func (r *race) SetRewardWeight(term int, weight float64) { r.weights[term] = weight }

func (r *race) reward(m move) (sum float64) {
	for i := range terms {
		sum += r.weights[i] * terms[i].value(m)
	}
	return sum
}
