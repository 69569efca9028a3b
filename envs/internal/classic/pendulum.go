package classic

import (
	"math"

	"github.com/ppotui/ppotui/envs"
)

const (
	pendulumTimestep = 0.05
	pendulumTorque   = 2
	pendulumTopSpin  = 8
)

// pendulum is a rod of unit mass and length, to be swung up by a weak motor.
type pendulum struct {
	// The state is the angle from upright, and the spin.
	*system
	gravity  float64
	hideSpin bool
}

// NewPendulum makes Pendulum-v1.
func NewPendulum(args *envs.Args) (envs.Env, error) { return newPendulum(args, false), nil }

// NewPendulumNoVel makes PendulumNoVel-v1, which shows only the angle's cosine and sine.
func NewPendulumNoVel(args *envs.Args) (envs.Env, error) { return newPendulum(args, true), nil }

func newPendulum(args *envs.Args, hideSpin bool) *pendulum {
	return &pendulum{system: newSystem(2), gravity: args.Float("g", 10, -1000, 1000), hideSpin: hideSpin}
}

func (p *pendulum) Spec() envs.Spec {
	size := 3
	if p.hideSpin {
		size = 2
	}
	return envs.Spec{
		Observation: envs.ObservationSpace{Size: size},
		Action:      envs.Box(1, -pendulumTorque, pendulumTorque),
		TimeLimit:   200,
		StepSeconds: pendulumTimestep,
	}
}

func (p *pendulum) Reset(seed uint64, out []envs.Outcome) error {
	p.restart(seed, math.Pi, 1)
	p.observe(out[0].Obs)
	return nil
}

func (p *pendulum) Step(actions []envs.Action, out []envs.Outcome) error {
	angle, spin := wrap(p.state[0]), p.state[1]
	torque := clip(float64(actions[0].Continuous[0]), pendulumTorque)
	out[0].Reward = -(angle*angle + 0.1*spin*spin + 0.001*torque*torque)

	spinAccel := 1.5*p.gravity*math.Sin(angle) + 3*torque
	spin = clip(spin+pendulumTimestep*spinAccel, pendulumTopSpin)
	p.state[0] = angle + pendulumTimestep*spin
	p.state[1] = spin
	p.observe(out[0].Obs)
	return nil
}

func (p *pendulum) observe(obs []float64) {
	sin, cos := math.Sincos(p.state[0])
	if p.hideSpin {
		observe(obs, cos, sin)
	} else {
		observe(obs, cos, sin, p.state[1])
	}
}

func (p *pendulum) Draw(scene *envs.Scene) {
	scene.Min, scene.Max = envs.Point{X: -1.2, Y: -1.2}, envs.Point{X: 1.2, Y: 1.2}
	scene.Shapes = append(scene.Shapes,
		envs.Shape{From: envs.Point{Y: 1.1}, To: envs.Point{Y: 1.2}},
		envs.Shape{To: rodEnd(envs.Point{}, p.state[0], 1), Radius: 0.07, Color: envs.Yellow},
		envs.Shape{Radius: 0.09, Color: envs.Blue},
	)
}
