package robots

import (
	"math"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/internal/physics"
	"github.com/ppotui/ppotui/envs/internal/physics/sim"
)

const poleLength = 0.6

type invertedPendulum struct {
	*robot
	noise resetNoise
}

// NewInvertedPendulum makes InvertedPendulum-v5, in which a cart balances a pole.
func NewInvertedPendulum(args *envs.Args) (envs.Env, error) {
	source := modelSource{
		id: "InvertedPendulum-v5", stockName: "inverted_pendulum.xml", stock: invertedPendulumModel,
		check: needAxes(2),
	}
	file, err := source.read(args)
	if err != nil {
		return nil, err
	}
	r, err := newRobot(args, file, &sim.Design{Steps: 2}, railFraming(1))
	if err != nil {
		return nil, err
	}
	return &invertedPendulum{robot: r, noise: readNoise(args, 0.01, uniformSpeeds)}, nil
}

func (p *invertedPendulum) Spec() envs.Spec { return p.spec(len(p.sim.Qpos)+len(p.sim.Qvel), 1000) }

func (p *invertedPendulum) Reset(seed uint64, out []envs.Outcome) error {
	p.restart(seed, p.noise)
	p.observe(out[0].Obs)
	return nil
}

// Step pays 1 while the pole is up.
func (p *invertedPendulum) Step(actions []envs.Action, out []envs.Outcome) error {
	const maxAngle = 0.2
	if _, err := p.advance(actions); err != nil {
		return err
	}
	o := &out[0]
	p.observe(o.Obs)
	if math.Abs(p.sim.Qpos[1]) <= maxAngle {
		o.Reward = 1
	} else {
		o.Reward = 0
		o.Terminated = true
	}
	return nil
}

func (p *invertedPendulum) observe(obs []float64) {
	n := copy(obs, p.sim.Qpos)
	copy(obs[n:], p.sim.Qvel)
}

func invertedPendulumModel() *physics.Model {
	pole := physics.Body{
		Name:   "pole",
		Joints: joints(jointDefaults{Damping: 1}.hinge(alongY, -90*degree, 90*degree)),
		Geoms:  geoms(noContact(physics.Water).rod(vec{}, xz(0.001, poleLength), 0.049)),
	}
	return &physics.Model{
		Timestep: 0.02, Integrator: physics.RK4, Gravity: earthGravity, Actuators: motors(0, 3, 100),
		Roots: onCart(jointDefaults{Damping: 1}, pole),
	}
}

// onCart returns a cart on a rail from −1 to 1, with a chain of poles on it.
func onCart(slider jointDefaults, poles ...physics.Body) []physics.Body {
	return []physics.Body{{
		Name:     "cart",
		Joints:   joints(slider.slide(alongX, -1, 1)),
		Geoms:    geoms(noContact(physics.Water).rod(vec{X: -0.1}, vec{X: 0.1}, 0.1)),
		Children: []physics.Body{chain(poles...)},
	}}
}

func railFraming(poles float64) framing {
	return framing{
		min:      envs.Point{X: -1.3, Y: -0.3},
		max:      envs.Point{X: 1.3, Y: poles*poleLength + 0.2},
		backdrop: table(vec{X: -1.2}, vec{X: 1.2}),
		colors:   []envs.Color{envs.Blue, envs.Yellow, envs.Green},
	}
}
