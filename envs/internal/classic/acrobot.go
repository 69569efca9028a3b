package classic

import (
	"math"

	"github.com/ppotui/ppotui/envs"
)

const acrobotTimestep = 0.2

// acrobot is Sutton's (1996) pair of hanging links, with a motor only between
// them. Each has unit mass, length and moment of inertia.
type acrobot struct {
	// The state is the first link's angle from straight down, the second's from
	// the first, and their rates.
	*system
}

// NewAcrobot makes Acrobot-v1.
func NewAcrobot(*envs.Args) (envs.Env, error) { return acrobot{newSystem(4)}, nil }

func (acrobot) Spec() envs.Spec {
	return envs.Spec{
		Observation: envs.ObservationSpace{Size: 6},
		Action:      envs.Discrete(3),
		TimeLimit:   500,
		StepSeconds: acrobotTimestep,
	}
}

func (a acrobot) Reset(seed uint64, out []envs.Outcome) error {
	a.restart(seed, 0.1, 0.1, 0.1, 0.1)
	a.observe(out[0].Obs)
	return nil
}

// acrobotRates solves M·a = f for the two joints' accelerations.
func acrobotRates(state [4]float64, torque float64) [4]float64 {
	const gravity = 9.8
	spin1, spin2 := state[2], state[3]
	sin, cos := math.Sincos(state[1])
	m11, m12, m22 := 3.5+cos, 1.25+cos/2, 1.25
	weight2 := gravity / 2 * math.Sin(state[0]+state[1])
	f1 := sin*spin2*(spin2/2+spin1) - 1.5*gravity*math.Sin(state[0]) - weight2
	f2 := torque - sin*spin1*spin1/2 - weight2
	det := m11*m22 - m12*m12
	return [4]float64{spin1, spin2, (m22*f1 - m12*f2) / det, (m11*f2 - m12*f1) / det}
}

// integrateAcrobot takes one step of the fourth-order Runge–Kutta method.
func integrateAcrobot(start [4]float64, torque float64) [4]float64 {
	const h = acrobotTimestep
	// Each stage's rates have a weight in the result, and lead to the next stage's state.
	stages := [...]struct{ weight, advance float64 }{{h / 6, h / 2}, {h / 3, h / 2}, {h / 3, h}, {h / 6, 0}}
	trial, end := start, start
	for _, stage := range &stages {
		for i, rate := range acrobotRates(trial, torque) {
			trial[i] = start[i] + stage.advance*rate
			end[i] += stage.weight * rate
		}
	}
	return end
}

// Step costs 1 until the tip has swung a link's length above the pivot.
func (a acrobot) Step(actions []envs.Action, out []envs.Outcome) error {
	torque := float64(actions[0].Discrete[0] - 1)
	end := integrateAcrobot([4]float64(a.state), torque)
	copy(a.state, []float64{wrap(end[0]), wrap(end[1]), clip(end[2], 4*math.Pi), clip(end[3], 9*math.Pi)})

	o := &out[0]
	a.observe(o.Obs)
	o.Reward = -1
	if _, tip := a.joints(); tip.Y > 1 {
		o.Reward = 0
		o.Terminated = true
	}
	return nil
}

func (a acrobot) joints() (elbow, tip envs.Point) {
	elbow = rodEnd(envs.Point{}, a.state[0], -1)
	return elbow, rodEnd(elbow, a.state[0]+a.state[1], -1)
}

func (a acrobot) observe(obs []float64) {
	sin1, cos1 := math.Sincos(a.state[0])
	sin2, cos2 := math.Sincos(a.state[1])
	observe(obs, cos1, sin1, cos2, sin2, a.state[2], a.state[3])
}

func (a acrobot) Draw(scene *envs.Scene) {
	elbow, tip := a.joints()
	scene.Min, scene.Max = envs.Point{X: -2.2, Y: -2.2}, envs.Point{X: 2.2, Y: 2.2}
	scene.Shapes = append(scene.Shapes,
		envs.Shape{From: envs.Point{X: -2.2, Y: 1}, To: envs.Point{X: 2.2, Y: 1}},
		envs.Shape{To: elbow, Radius: 0.09, Color: envs.Blue},
		envs.Shape{From: elbow, To: tip, Radius: 0.09, Color: envs.Green},
	)
}
