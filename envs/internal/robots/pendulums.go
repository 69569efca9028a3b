package robots

import (
	"math"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/internal/physics"
	"github.com/ppotui/ppotui/envs/internal/physics/spatial"
)

const poleLength = 0.6

// onCart returns a cart on a rail from −1 to 1, with a chain of poles on it.
func onCart(slider bearing, poles ...physics.Body) []physics.Body {
	return []physics.Body{{
		Name: "cart", Joints: joints(slider.slide(alongX, -1, 1)),
		Geoms:    geoms(ghost(physics.Water).rod(vec{X: -0.1}, vec{X: 0.1}, 0.1)),
		Children: []physics.Body{chain(poles...)},
	}}
}

func railView(poles float64) view {
	return view{
		min: envs.Point{X: -1.3, Y: -0.3}, max: envs.Point{X: 1.3, Y: poles*poleLength + 0.2},
		backdrop: table(vec{X: -1.2}, vec{X: 1.2}), colors: []envs.Color{envs.Blue, envs.Yellow, envs.Green},
	}
}

type invertedPendulum struct {
	*spatialRobot
	noise
}

// NewInvertedPendulum makes InvertedPendulum-v5.
func NewInvertedPendulum(args *envs.Args) (envs.Env, error) {
	r, err := newRobot(args, spatial.New, &physics.Model{
		Timestep: 0.02, Integrator: physics.RK4, Gravity: earthGravity, ControlLimit: 3,
		Roots: onCart(bearing{Damping: 1, Gear: 100}, physics.Body{
			Name: "pole", Joints: joints(bearing{Damping: 1}.hinge(alongY, -90*degree, 90*degree)),
			Geoms: geoms(ghost(physics.Water).rod(vec{}, xz(0.001, poleLength), 0.049)),
		}),
	}, 2, railView(1))
	return &invertedPendulum{r, readNoise(args, 0.01, false)}, err
}

func (p *invertedPendulum) Spec() envs.Spec { return p.spec(4, 1000) }

func (p *invertedPendulum) Reset(seed uint64, out []envs.Outcome) error {
	p.restart(seed, p.noise)
	p.observe(out[0].Obs)
	return nil
}

func (p *invertedPendulum) Step(actions []envs.Action, out []envs.Outcome) error {
	if _, err := p.advance(actions); err != nil {
		return err
	}
	o := &out[0]
	p.observe(o.Obs)
	o.Reward = 0
	(&health{reward: 1, terminates: true}).judge(o, math.Abs(p.sim.Qpos[1]) <= 0.2)
	return nil
}

func (p *invertedPendulum) observe(obs []float64) { copy(obs[copy(obs, p.sim.Qpos):], p.sim.Qvel) }

type invertedDoublePendulum struct {
	*spatialRobot
	noise
	health
}

// NewInvertedDoublePendulum makes InvertedDoublePendulum-v5.
func NewInvertedDoublePendulum(args *envs.Args) (envs.Env, error) {
	pole := func(name string, z float64) physics.Body {
		return physics.Body{
			Name: name, Pos: vec{Z: z}, Joints: joints(bearing{Damping: 0.05}.hinge(alongY, 0, 0)),
			Geoms: geoms(ghost(physics.Water).rod(vec{}, vec{Z: poleLength}, 0.045)),
		}
	}
	r, err := newRobot(args, spatial.New, &physics.Model{
		Timestep: 0.01, Integrator: physics.RK4, Gravity: earthGravity.Plus(1e-5, alongX), ControlLimit: 1,
		Roots: onCart(bearing{Damping: 0.05, Gear: 500, Margin: 0.01}, pole("lower pole", 0), pole("upper pole", poleLength)),
	}, 5, railView(2))
	return &invertedDoublePendulum{r, readNoise(args, 0.1, true), health{reward: weight(args, "healthy_reward", 10), terminates: true}}, err
}

func (p *invertedDoublePendulum) Spec() envs.Spec { return p.spec(9, 1000) }

func (p *invertedDoublePendulum) Reset(seed uint64, out []envs.Outcome) error {
	p.restart(seed, p.noise)
	p.sim.Refresh()
	p.observe(out[0].Obs)
	return nil
}

func (p *invertedDoublePendulum) Step(actions []envs.Action, out []envs.Outcome) error {
	const upperPole = 2
	if _, err := p.advance(actions); err != nil {
		return err
	}
	o, tip, spin := &out[0], p.sim.Locate(upperPole, vec{Z: poleLength}), p.sim.Qvel[1:]
	p.observe(o.Obs)
	o.Reward = -(0.01*tip.X*tip.X + (tip.Z-2)*(tip.Z-2) + 1e-3*spin[0]*spin[0] + 5e-3*spin[1]*spin[1])
	p.judge(o, tip.Z > 1)
	return nil
}

func (p *invertedDoublePendulum) observe(obs []float64) {
	qpos, qvel := p.Joints()
	obs[0] = qpos[0]
	obs[1], obs[3] = physics.Sincos(qpos[1])
	obs[2], obs[4] = physics.Sincos(qpos[2])
	for i, value := range [...]float64{qvel[0], qvel[1], qvel[2], p.sim.LimitForce(0)} {
		obs[5+i] = interval{-10, 10}.clip(value)
	}
}
