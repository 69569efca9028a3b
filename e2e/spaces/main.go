//go:build e2e

// Spaces is ppotui with one more environment, which has the kinds of action and
// the awkward observations that the built-in ones lack.
package main

import (
	"math"
	"math/rand/v2"

	"github.com/ppotui/ppotui/cli"
	"github.com/ppotui/ppotui/envs"
)

// mimic pays for actions that follow a random signal. It also observes a
// constant, a rare spike, and a noise around an offset.
type mimic struct {
	action         envs.ActionSpace
	offset, signal float64
	rng            *rand.Rand
}

func (m *mimic) Spec() envs.Spec {
	return envs.Spec{Observation: envs.ObservationSpace{Size: 4}, Action: m.action, TimeLimit: 10}
}

func (m *mimic) Reset(seed uint64, out []envs.Outcome) error {
	m.rng = rand.New(rand.NewPCG(seed, 0))
	m.observe(out[0].Obs)
	return nil
}

func (m *mimic) Step(actions []envs.Action, out []envs.Outcome) error {
	for _, value := range actions[0].Continuous {
		out[0].Reward -= math.Abs(float64(value) - m.signal)
	}
	for i, option := range actions[0].Discrete {
		if option == int((m.signal+1)/2*float64(m.action.Choices[i])) {
			out[0].Reward++
		}
	}
	m.observe(out[0].Obs)
	return nil
}

// observe gives only values that float32 holds, so that the model sees what the policy did.
func (m *mimic) observe(obs []float64) {
	m.signal = 2*m.rng.Float64() - 1
	spike := math.Floor(m.rng.Float64() + 0.004)
	for i, value := range []float64{m.signal, 0.1, spike, m.offset + m.rng.NormFloat64()} {
		obs[i] = float64(float32(value))
	}
}

func main() {
	envs.Register("Mimic-v0", func(args *envs.Args) (envs.Env, error) {
		m := &mimic{offset: args.Float("offset", 0, 0, 1e9)}
		if inf := float32(math.Inf(1)); args.Bool("continuous", false) {
			m.action.Low, m.action.High = []float32{-0.5, -inf, 0, -inf}, []float32{0.25, 0.125, inf, inf}
		}
		m.action.Choices = []int{3, 2, 4}[:args.Int("choices", 0, 0, 3)]
		return m, nil
	})
	cli.Main()
}
