package robots

import (
	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/internal/physics"
	"github.com/ppotui/ppotui/envs/internal/physics/sim"
)

// NewSwimmer makes Swimmer-v5, in which a chain of three links swims along x.
func NewSwimmer(args *envs.Args) (envs.Env, error) {
	source := modelSource{
		id: "Swimmer-v5", stockName: "swimmer.xml", stock: swimmerModel,
		check: needFirstJoints("a slide along x and a slide along y", physics.Slide, physics.Slide),
	}
	file, err := source.read(args)
	if err != nil {
		return nil, err
	}
	r, err := newRobot(args, file, &sim.Design{Steps: 4}, framing{
		elevation: 90 * degree,
		follows:   true,
		min:       envs.Point{X: -2.8, Y: -1.8},
		max:       envs.Point{X: 1.4, Y: 1.8},
		backdrop:  floorFromAbove,
		colors:    []envs.Color{envs.Blue, envs.Green, envs.Purple},
	})
	if err != nil {
		return nil, err
	}
	return &locomotion{r, locomotionTask{
		reward: swimmerReward,
		weights: rewardWeights{
			forward: readWeight(args, "forward_reward_weight", 1),
			control: readWeight(args, "ctrl_cost_weight", 1e-4),
		},
		noise:           readNoise(args, 0.1, uniformSpeeds),
		hiddenPositions: readHiddenPositions(args, 2),
		speedRange:      unbounded(),
	}}, nil
}

func swimmerReward(w rewardWeights, t transition) float64 {
	return w.forwardReward(t) - w.controlCost(t)
}

func swimmerModel() *physics.Model {
	solid := noContact(physics.Water)
	joint := jointDefaults{Armature: 0.1}
	segment := func(name string, x float64) physics.Body {
		return physics.Body{
			Name: name, Pos: vec{X: x},
			Joints: joints(joint.hinge(alongZ, -100*degree, 100*degree)),
			Geoms:  geoms(solid.rod(vec{}, vec{X: -1}, 0.1)),
		}
	}
	head := physics.Body{
		Name:   "head",
		Joints: joints(joint.slide(alongX, 0, 0), joint.slide(alongY, 0, 0), joint.hinge(alongZ, 0, 0)),
		Geoms:  geoms(solid.rod(vec{X: 1.5}, vec{X: 0.5}, 0.1)),
	}
	return &physics.Model{
		Timestep: 0.01, Integrator: physics.RK4, Gravity: earthGravity,
		Actuators: motors(planarRootJoints, 1, 150, 150),
		Fluid:     physics.Fluid{Density: 4000, Viscosity: 0.1},
		Roots:     []physics.Body{chain(head, segment("middle", 0.5), segment("tail", -1))},
	}
}
