package classic

import (
	"math"

	"github.com/ppotui/ppotui/envs"
)

// The valley of Moore (1990).
const (
	valleyLeft, valleyRight = -1.2, 0.6
	carTopSpeed             = 0.07
)

// mountainCar is a car too weak to drive straight out of a valley.
type mountainCar struct {
	// The state is the position and the speed.
	*system
	continuous      bool
	goal, goalSpeed float64
}

// NewMountainCar makes MountainCar-v0.
func NewMountainCar(args *envs.Args) (envs.Env, error) { return newMountainCar(args, false, 0.5), nil }

// NewMountainCarContinuous makes MountainCarContinuous-v0.
func NewMountainCarContinuous(args *envs.Args) (envs.Env, error) {
	return newMountainCar(args, true, 0.45), nil
}

func newMountainCar(args *envs.Args, continuous bool, goal float64) *mountainCar {
	return &mountainCar{
		system:     newSystem(2),
		continuous: continuous,
		goal:       goal,
		goalSpeed:  args.Float("goal_velocity", 0, math.Inf(-1), math.Inf(1)),
	}
}

func (c *mountainCar) Spec() envs.Spec {
	spec := envs.Spec{
		Observation: envs.ObservationSpace{Size: 2},
		Action:      envs.Discrete(3),
		TimeLimit:   200,
		StepSeconds: 1.0 / 30,
	}
	if c.continuous {
		spec.Action = envs.Box(1, -1, 1)
		spec.TimeLimit = 999
	}
	return spec
}

func (c *mountainCar) Reset(seed uint64, out []envs.Outcome) error {
	c.restart(seed, 0.1, 0)
	c.state[0] -= 0.5
	observe(out[0].Obs, c.state...)
	return nil
}

// Step costs 1 with discrete actions. With continuous ones it charges for the
// throttle, and pays at the goal.
func (c *mountainCar) Step(actions []envs.Action, out []envs.Outcome) error {
	const goalReward = 100
	o := &out[0]
	if c.continuous {
		throttle := float64(actions[0].Continuous[0])
		o.Terminated = c.drive(0.0015 * clip(throttle, 1))
		o.Reward = -0.1 * throttle * throttle
		if o.Terminated {
			o.Reward += goalReward
		}
	} else {
		direction := float64(actions[0].Discrete[0] - 1)
		o.Terminated = c.drive(0.001 * direction)
		o.Reward = -1
	}
	observe(o.Obs, c.state...)
	return nil
}

// drive moves the car, and reports whether it has reached the goal.
func (c *mountainCar) drive(push float64) bool {
	speed := clip(c.state[1]+push-0.0025*math.Cos(3*c.state[0]), carTopSpeed)
	x := min(max(c.state[0]+speed, valleyLeft), valleyRight)
	if x == valleyLeft {
		speed = max(speed, 0)
	}
	c.state[0], c.state[1] = x, speed
	return x >= c.goal && speed >= c.goalSpeed
}

func (c *mountainCar) Draw(scene *envs.Scene) {
	const segments = 36
	// above returns the point that is a height off the road at x.
	above := func(x, height float64) envs.Point {
		sin, cos := math.Sincos(3 * x)
		return rodEnd(envs.Point{X: x, Y: 0.45 * sin}, math.Atan(1.35*cos), height)
	}
	scene.Min, scene.Max = envs.Point{X: valleyLeft - 0.05, Y: -0.5}, envs.Point{X: valleyRight + 0.05, Y: 0.7}
	for i := range segments {
		const width = (valleyRight - valleyLeft) / segments
		x := valleyLeft + width*float64(i)
		scene.Shapes = append(scene.Shapes, envs.Shape{From: above(x, 0), To: above(x+width, 0)})
	}
	x := c.state[0]
	post := above(c.goal, 0)
	top := envs.Point{X: post.X, Y: post.Y + 0.16}
	scene.Shapes = append(scene.Shapes,
		envs.Shape{From: post, To: top},
		envs.Shape{From: top, To: envs.Point{X: top.X + 0.05, Y: top.Y}, Radius: 0.02, Color: envs.Yellow},
		envs.Shape{From: above(x-0.03, 0.04), To: above(x+0.03, 0.04), Radius: 0.035, Color: envs.Blue},
	)
}
