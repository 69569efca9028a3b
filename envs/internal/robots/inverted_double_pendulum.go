package robots

import (
	"math"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/internal/mjcf"
	"github.com/ppotui/ppotui/envs/internal/physics"
	"github.com/ppotui/ppotui/envs/internal/physics/dynamics"
	"github.com/ppotui/ppotui/envs/internal/physics/sim"
)

type invertedDoublePendulum struct {
	*robot
	noise         resetNoise
	healthyReward float64
}

// NewInvertedDoublePendulum makes InvertedDoublePendulum-v5, in which a cart balances
// one pole on another.
func NewInvertedDoublePendulum(args *envs.Args) (envs.Env, error) {
	const upperPole, slider = 2, 0
	source := modelSource{
		id: "InvertedDoublePendulum-v5", stockName: "inverted_double_pendulum.xml", stock: invertedDoublePendulumModel,
		stockSites: []mjcf.Site{{Body: upperPole, Pos: vec{Z: poleLength}}},
		check:      needTip,
	}
	file, err := source.read(args)
	if err != nil {
		return nil, err
	}
	tip := dynamics.Point{Body: file.Sites[0].Body, Offset: file.Sites[0].Pos}
	sensors := dynamics.Sensors{Points: []dynamics.Point{tip}, LimitForces: []int{slider}}
	r, err := newRobot(args, file, &sim.Design{Steps: 5, Sensors: sensors}, railFraming(2))
	if err != nil {
		return nil, err
	}
	return &invertedDoublePendulum{
		robot:         r,
		noise:         readNoise(args, 0.1, normalSpeeds),
		healthyReward: readWeight(args, "healthy_reward", 10),
	}, nil
}

func needTip(file *mjcf.File) error {
	if len(file.Sites) == 0 || file.Sites[0].Body == physics.World {
		return file.Fault("the task needs the model's first <site> to be on the tip of the pole")
	}
	return needAxes(3)(file)
}

func (p *invertedDoublePendulum) reward(tip vec, healthy bool) float64 {
	lowerSpin, upperSpin := p.sim.Qvel[1], p.sim.Qvel[2]
	distanceCost := 0.01*tip.X*tip.X + (tip.Z-2)*(tip.Z-2)
	lowerSpinCost := 1e-3 * lowerSpin * lowerSpin
	upperSpinCost := 5e-3 * upperSpin * upperSpin
	reward := -(distanceCost + lowerSpinCost + upperSpinCost)
	if healthy {
		reward += p.healthyReward
	}
	return reward
}

func (p *invertedDoublePendulum) Spec() envs.Spec { return p.spec(3*len(p.sim.Qpos), 1000) }

func (p *invertedDoublePendulum) Reset(seed uint64, out []envs.Outcome) error {
	p.restart(seed, p.noise)
	p.sim.Refresh()
	p.observe(out[0].Obs)
	return nil
}

func (p *invertedDoublePendulum) Step(actions []envs.Action, out []envs.Outcome) error {
	const lowestTip = 1
	if _, err := p.advance(actions); err != nil {
		return err
	}
	tip := p.sim.Point(0)
	healthy := tip.Z > lowestTip

	o := &out[0]
	p.observe(o.Obs)
	o.Reward = p.reward(tip, healthy)
	o.Terminated = !healthy
	return nil
}

func (p *invertedDoublePendulum) observe(obs []float64) {
	qpos, qvel := p.Joints()
	angles := qpos[1:]
	obs[0] = qpos[0]
	sines, cosines, speeds := obs[1:], obs[1+len(angles):], obs[1+2*len(angles):]
	for i, angle := range angles {
		sines[i], cosines[i] = math.Sincos(angle)
	}
	bounds := interval{-10, 10}
	for i, speed := range qvel {
		speeds[i] = bounds.clip(speed)
	}
	obs[len(obs)-1] = bounds.clip(p.sim.LimitForces[0])
}

func invertedDoublePendulumModel() *physics.Model {
	pole := func(name string, z float64) physics.Body {
		return physics.Body{
			Name: name, Pos: vec{Z: z},
			Joints: joints(jointDefaults{Damping: 0.05}.hinge(alongY, 0, 0)),
			Geoms:  geoms(noContact(physics.Water).rod(vec{}, vec{Z: poleLength}, 0.045)),
		}
	}
	slider := jointDefaults{Damping: 0.05, Margin: 0.01}
	return &physics.Model{
		Timestep: 0.01, Integrator: physics.RK4, Gravity: earthGravity.Plus(1e-5, alongX),
		Actuators: motors(0, 1, 500),
		Roots:     onCart(slider, pole("lower pole", 0), pole("upper pole", poleLength)),
	}
}
