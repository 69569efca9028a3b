package classic

import (
	"math"

	"github.com/ppotui/ppotui/envs"
)

// The cart and pole of Barto, Sutton and Anderson (1983).
const (
	cartMass       = 1.0
	poleMass       = 0.1
	poleHalfLength = 0.5
	cartForce      = 10.0
	cartGravity    = 9.8
	cartTimestep   = 0.02
	trackHalfWidth = 2.4
	poleMaxAngle   = 12 * math.Pi / 180
)

type cartPole struct {
	// The state is the cart's position and speed, then the pole's angle and spin.
	*system
	// stepReward and fallReward are paid while the pole is up and when it falls.
	stepReward, fallReward float64
	hideVelocities         bool
}

// NewCartPole makes CartPole-v1.
func NewCartPole(args *envs.Args) (envs.Env, error) { return newCartPole(args, false), nil }

// NewCartPoleNoVel makes CartPoleNoVel-v1, which shows only the position and the angle.
func NewCartPoleNoVel(args *envs.Args) (envs.Env, error) { return newCartPole(args, true), nil }

func newCartPole(args *envs.Args, hideVelocities bool) *cartPole {
	c := &cartPole{system: newSystem(4), stepReward: 1, fallReward: 1, hideVelocities: hideVelocities}
	if args.Bool("sutton_barto_reward", false) {
		c.stepReward, c.fallReward = 0, -1
	}
	return c
}

func (c *cartPole) Spec() envs.Spec {
	size := 4
	if c.hideVelocities {
		size = 2
	}
	return envs.Spec{
		Observation: envs.ObservationSpace{Size: size},
		Action:      envs.Discrete(2),
		TimeLimit:   500,
		StepSeconds: cartTimestep,
	}
}

func (c *cartPole) Reset(seed uint64, out []envs.Outcome) error {
	c.restart(seed, 0.05, 0.05, 0.05, 0.05)
	c.observe(out[0].Obs)
	return nil
}

func (c *cartPole) Step(actions []envs.Action, out []envs.Outcome) error {
	const mass = cartMass + poleMass
	const moment = poleMass * poleHalfLength

	speed, angle, spin := c.state[1], c.state[2], c.state[3]
	force := cartForce * float64(2*actions[0].Discrete[0]-1)
	sin, cos := math.Sincos(angle)
	drive := (force + moment*spin*spin*sin) / mass
	spinAccel := (cartGravity*sin - cos*drive) / (poleHalfLength * (4.0/3 - poleMass*cos*cos/mass))
	accel := drive - moment*spinAccel*cos/mass

	for i, rate := range [...]float64{speed, accel, spin, spinAccel} {
		c.state[i] += cartTimestep * rate
	}

	o := &out[0]
	c.observe(o.Obs)
	o.Reward = c.stepReward
	if math.Abs(c.state[0]) > trackHalfWidth || math.Abs(c.state[2]) > poleMaxAngle {
		o.Reward = c.fallReward
		o.Terminated = true
	}
	return nil
}

func (c *cartPole) observe(obs []float64) {
	if c.hideVelocities {
		observe(obs, c.state[0], c.state[2])
	} else {
		observe(obs, c.state...)
	}
}

func (c *cartPole) Draw(scene *envs.Scene) {
	x := c.state[0]
	cartLeft, cartRight := envs.Point{X: x - 0.2, Y: 0.12}, envs.Point{X: x + 0.2, Y: 0.12}
	pivot := envs.Point{X: x, Y: 0.2}
	scene.Min = envs.Point{X: -trackHalfWidth - 0.4, Y: -0.2}
	scene.Max = envs.Point{X: trackHalfWidth + 0.4, Y: 1.5}
	scene.Shapes = append(scene.Shapes,
		envs.Shape{From: envs.Point{X: -trackHalfWidth}, To: envs.Point{X: trackHalfWidth}},
		envs.Shape{From: cartLeft, To: cartRight, Radius: 0.1, Color: envs.Blue},
		envs.Shape{From: pivot, To: rodEnd(pivot, -c.state[2], 2*poleHalfLength), Radius: 0.03, Color: envs.Yellow},
	)
}
