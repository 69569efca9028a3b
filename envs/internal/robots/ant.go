package robots

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/internal/physics"
	"github.com/ppotui/ppotui/envs/internal/physics/spatial"
	"github.com/ppotui/ppotui/internal/literal"
)

func antModel() *physics.Model {
	skin := physics.Surface{Friction: 1, Margin: 0.01, Softness: physics.DefaultSoftness()}
	shell, motor := material{Density: 5, Surface: skin}, bearing{Armature: 1, Damping: 1, Gear: 150}
	torso := physics.Body{Name: "torso", Pos: vec{Z: 0.75}, Joints: joints(physics.Joint{Kind: physics.Free}), Geoms: geoms(shell.ball(vec{}, 0.25))}
	for i, leg := range []struct {
		name      string
		out, axis vec
		low, high float64 // of the ankle
	}{
		{"front_left_leg", xyz(0.2, 0.2, 0), xyz(-1, 1, 0), 30, 70},
		{"front_right_leg", xyz(-0.2, 0.2, 0), xyz(1, 1, 0), -70, -30},
		{"back_leg", xyz(-0.2, -0.2, 0), xyz(-1, 1, 0), -70, -30},
		{"right_back_leg", xyz(0.2, -0.2, 0), xyz(1, 1, 0), 30, 70},
	} {
		limb := func(length float64) []physics.Geom { return geoms(shell.rod(vec{}, leg.out.Scale(length), 0.08)) }
		torso.Children = append(torso.Children, chain(
			physics.Body{Name: leg.name, Geoms: limb(1)},
			physics.Body{Name: "aux_" + strconv.Itoa(i+1), Pos: leg.out, Joints: joints(motor.hinge(alongZ, -30*degree, 30*degree)), Geoms: limb(1)},
			physics.Body{Name: "shin_" + strconv.Itoa(i+1), Pos: leg.out, Joints: joints(motor.hinge(leg.axis, leg.low*degree, leg.high*degree)), Geoms: limb(2)},
		))
	}
	return &physics.Model{
		Timestep: 0.01, Integrator: physics.RK4, Gravity: earthGravity, Floor: &physics.Floor{Surface: skin},
		ControlLimit: 1, MotorOrder: []int{6, 7, 0, 1, 2, 3, 4, 5},
		Roots: []physics.Body{torso},
	}
}

type ant struct {
	roamer
	stride
	health
	contactWeight float64
	// contactRange clips each contact load, before it is paid for or seen.
	contactRange interval
	showsLoads   bool
}

// NewAnt makes Ant-v5.
func NewAnt(args *envs.Args) (envs.Env, error) {
	model := antModel()
	r, err := newRobot(args, spatial.New, model, 5, view{
		elevation: 30 * degree, follows: true, min: envs.Point{X: -1.5, Y: -0.7}, max: envs.Point{X: 1.5, Y: 1.3}, backdrop: studdedFloor,
		colors: slices.Concat([]envs.Color{envs.Blue}, slices.Repeat([]envs.Color{envs.Green}, 6), []envs.Color{envs.Purple}),
	})
	if err != nil {
		return nil, err
	}
	main, err := findBody(args.String("main_body", "1"), names(model.Roots))
	if err != nil {
		return nil, err
	}
	return &ant{
		roamer:        newRoamer(args, r, readNoise(args, 0.1, true), func() vec { return r.sim.Locate(main, vec{}) }),
		stride:        readStride(args, 1, 0.5),
		health:        readHealth(args, 1, interval{0.2, 1}),
		contactWeight: weight(args, "contact_cost_weight", 5e-4),
		contactRange:  args.Range("contact_force_range", interval{-1, 1}),
		showsLoads:    args.Bool("include_cfrc_ext_in_observation", true),
	}, nil
}

// findBody reads a body's name, or its number in MuJoCo, where the world is 0.
func findBody(text string, bodies []string) (int, error) {
	if n, err := strconv.Atoi(text); err == nil && n >= 1 && n <= len(bodies) {
		return n - 1, nil
	}
	if i := slices.Index(bodies, text); i >= 0 {
		return i, nil
	}
	return 0, fmt.Errorf("env-arg main_body: %s is not a number from 1 to %d, or a name such as %s", literal.Quote(text), len(bodies), bodies[0])
}

func (a *ant) Spec() envs.Spec {
	size := a.jointValues()
	if a.showsLoads {
		size += len(a.loads)
	}
	return a.spec(size, 1000, "x_position")
}

func (a *ant) Reset(seed uint64, out []envs.Outcome) error {
	a.restart(seed, a.noise)
	a.Refresh()
	a.observe(out[0].Obs)
	return nil
}

func (a *ant) Step(actions []envs.Action, out []envs.Outcome) error {
	o := &out[0]
	distance, effort, err := a.roam(actions, o)
	if err != nil {
		return err
	}
	a.observe(o.Obs)
	world := a.contactRange.clip(0) // Gymnasium pays for the world's six zeros too.
	o.Reward = a.stride.reward(distance, a.stepSeconds(), effort) - a.contactWeight*(sumOfSquares(a.loads)+spatial.TwistSize*world*world)
	a.judge(o, a.z.holds(a.sim.Qpos[2]))
	return nil
}

// observe clips the loads, and writes the observation.
func (a *ant) observe(obs []float64) {
	for i, load := range a.loads {
		a.loads[i] = a.contactRange.clip(load)
	}
	copy(a.observeJoints(obs), a.loads) // There is no room for them unless they show.
}
