package main

import (
	"encoding/binary"
	"math"
	"math/rand/v2"

	"github.com/ppotui/ppotui/envs"
)

const (
	timestep   = 0.1 // s
	thrust     = 2.0 // m/s² at full action
	rink       = 1.0 // m from the centre to each wall
	goalRadius = 0.1 // m
	parkSpeed  = 0.3 // m/s
)

// puck is a game of pushing a puck over windy ice, to park it in a goal.
type puck struct {
	drag, gusts float64

	// state and source are all that changes, and so all that a checkpoint needs.
	state  struct{ Position, Velocity, Goal [2]float64 }
	source rand.PCG
	rng    *rand.Rand
}

// The optional interfaces are found at run time, so have the compiler check them.
var (
	_ envs.Saver  = (*puck)(nil)
	_ envs.Drawer = (*puck)(nil)
)

// newPuck is called for each instance. ppotui reports the arguments that are
// malformed, out of range or unknown.
func newPuck(args *envs.Args) (envs.Env, error) {
	p := &puck{
		drag:  args.Float("drag", 0.5, 0, 5),  // 1/s
		gusts: args.Float("gusts", 0.3, 0, 5), // m/s², as a standard deviation
	}
	p.rng = rand.New(&p.source)
	return p, nil
}

func (*puck) Spec() envs.Spec {
	return envs.Spec{
		Observation: envs.ObservationSpace{Size: 4},
		Action:      envs.Box(2, -1, 1),
		TimeLimit:   100,
		StepSeconds: timestep,
		Stats:       []string{"parked"}, // charted as env/parked
	}
}

func (p *puck) Reset(seed uint64, out []envs.Outcome) error {
	p.source.Seed(seed, 0)
	somewhere := func() float64 { return 0.8 * rink * (2*p.rng.Float64() - 1) }
	for i := range 2 {
		p.state.Position[i] = somewhere()
		p.state.Velocity[i] = 0
		p.state.Goal[i] = somewhere()
	}
	p.observe(out[0].Obs)
	return nil
}

func (p *puck) Step(actions []envs.Action, out []envs.Outcome) error {
	s := &p.state
	o := &out[0]
	for i, push := range actions[0].Continuous {
		gust := p.gusts * p.rng.NormFloat64()
		s.Velocity[i] += timestep * (thrust*float64(push) + gust - p.drag*s.Velocity[i])
		s.Position[i] += timestep * s.Velocity[i]
		if math.Abs(s.Position[i]) > rink {
			s.Position[i] = math.Copysign(rink, s.Position[i])
			s.Velocity[i] = 0
		}
	}
	p.observe(o.Obs)

	distance := math.Hypot(s.Goal[0]-s.Position[0], s.Goal[1]-s.Position[1])
	speed := math.Hypot(s.Velocity[0], s.Velocity[1])
	if distance < goalRadius && speed < parkSpeed {
		o.Reward = 1
		o.Stats[0] = 1
		o.Terminated = true
	} else {
		o.Reward = -timestep * distance
		o.Stats[0] = 0
	}
	return nil
}

// observe writes the way to the goal, and then the velocity.
func (p *puck) observe(obs []float64) {
	for i := range 2 {
		obs[i] = p.state.Goal[i] - p.state.Position[i]
		obs[2+i] = p.state.Velocity[i]
	}
}

// AppendBinary saves the generator too, or a resumed run would meet other gusts.
func (p *puck) AppendBinary(b []byte) ([]byte, error) {
	b, err := binary.Append(b, binary.LittleEndian, &p.state)
	if err != nil {
		return nil, err
	}
	return p.source.AppendBinary(b)
}

func (p *puck) UnmarshalBinary(b []byte) error {
	n, err := binary.Decode(b, binary.LittleEndian, &p.state)
	if err != nil {
		return err
	}
	return p.source.UnmarshalBinary(b[n:])
}

// Draw shows the game on the Policy page, and in videos.
func (p *puck) Draw(scene *envs.Scene) {
	const edge = rink + goalRadius
	scene.Min, scene.Max = envs.Point{X: -edge, Y: -edge}, envs.Point{X: edge, Y: edge}
	corner := envs.Point{X: rink, Y: rink}
	for range 4 {
		next := envs.Point{X: -corner.Y, Y: corner.X}
		scene.Shapes = append(scene.Shapes, envs.Shape{From: corner, To: next, Color: envs.Grey})
		corner = next
	}
	scene.Shapes = append(scene.Shapes, disc(p.state.Goal, goalRadius, envs.Green))
	scene.Shapes = append(scene.Shapes, disc(p.state.Position, goalRadius/2, envs.Red))
}

func disc(at [2]float64, radius float64, color envs.Color) envs.Shape {
	centre := envs.Point{X: at[0], Y: at[1]}
	return envs.Shape{From: centre, To: centre, Radius: radius, Color: color}
}
