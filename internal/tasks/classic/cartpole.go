// Package classic holds the classic control tasks, as Gymnasium defines them.
package classic

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"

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
	// state is the cart's position and speed, then the pole's angle and spin.
	state [4]float64
	// stepReward and fallReward are paid while the pole is up and when it falls.
	stepReward, fallReward float64

	source rand.PCG
	rng    *rand.Rand
}

// NewCartPole makes CartPole-v1.
func NewCartPole(args *envs.Args) (envs.Env, error) {
	c := &cartPole{stepReward: 1, fallReward: 1}
	c.rng = rand.New(&c.source)
	if args.Bool("sutton_barto_reward", false) {
		c.stepReward, c.fallReward = 0, -1
	}
	return c, nil
}

func (*cartPole) Spec() envs.Spec {
	return envs.Spec{
		Observation: envs.ObservationSpace{Size: 4},
		Action:      envs.Discrete(2),
		TimeLimit:   500,
		StepSeconds: cartTimestep,
	}
}

func (c *cartPole) Reset(seed uint64, out []envs.Outcome) error {
	c.source.Seed(seed, seed)
	for i := range c.state {
		c.state[i] = 0.1*c.rng.Float64() - 0.05
	}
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
	swing := (cartGravity*sin - cos*drive) / (poleHalfLength * (4.0/3 - poleMass*cos*cos/mass))
	accel := drive - moment*swing*cos/mass

	for i, rate := range [...]float64{speed, accel, spin, swing} {
		c.state[i] += cartTimestep * rate
	}

	o := &out[0]
	c.observe(o.Obs)
	o.Reward = c.stepReward
	if math.Abs(c.state[0]) > trackHalfWidth || math.Abs(c.state[2]) > poleMaxAngle {
		o.Reward, o.Terminated = c.fallReward, true
	}
	return nil
}

// observe rounds to float32, as Gymnasium does.
func (c *cartPole) observe(obs []float64) {
	for i, value := range c.state {
		obs[i] = float64(float32(value))
	}
}

func (c *cartPole) AppendBinary(b []byte) ([]byte, error) {
	for _, value := range c.state {
		b = binary.LittleEndian.AppendUint64(b, math.Float64bits(value))
	}
	return b, nil
}

func (c *cartPole) UnmarshalBinary(b []byte) error {
	if want := 8 * len(c.state); len(b) != want {
		return fmt.Errorf("the cart's state takes %d bytes, not %d", want, len(b))
	}
	_, err := binary.Decode(b, binary.LittleEndian, &c.state)
	return err
}

func (c *cartPole) Draw(scene *envs.Scene) {
	const axle = 0.2
	x := c.state[0]
	sin, cos := math.Sincos(c.state[2])
	scene.Min, scene.Max = envs.Point{X: -trackHalfWidth - 0.4, Y: -0.2}, envs.Point{X: trackHalfWidth + 0.4, Y: 1.5}
	scene.Shapes = append(scene.Shapes,
		envs.Shape{From: envs.Point{X: -trackHalfWidth}, To: envs.Point{X: trackHalfWidth}},
		envs.Shape{From: envs.Point{X: x - 0.2, Y: 0.12}, To: envs.Point{X: x + 0.2, Y: 0.12}, Radius: 0.1, Color: envs.Blue},
		envs.Shape{
			From:   envs.Point{X: x, Y: axle},
			To:     envs.Point{X: x + 2*poleHalfLength*sin, Y: axle + 2*poleHalfLength*cos},
			Radius: 0.03,
			Color:  envs.Yellow,
		},
	)
}
