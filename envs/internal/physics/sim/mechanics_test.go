package sim

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ppotui/ppotui/envs/internal/physics"
	"github.com/ppotui/ppotui/envs/internal/physics/dynamics"
)

const gravity = 9.81

var unscaled = [ScaleCount][2]float64{{1, 1}, {1, 1}, {1, 1}}

// dropped returns a free body of 2 kg above the floor, which steps a second at a time.
func dropped(shape physics.Geom, floor physics.Surface) *Design {
	shape.Filter = touchesAll
	floor.Softness, floor.Priority = physics.DefaultSoftness(), 1
	model := &physics.Model{Timestep: 0.002, Gravity: physics.Vec{Z: -gravity}, Roots: []physics.Body{{
		Pos:      physics.Vec{Z: 0.3},
		Inertial: &physics.Inertial{Mass: 2, Moments: physics.Vec{X: 0.01, Y: 0.01, Z: 0.01}},
		Joints:   []physics.Joint{{Kind: physics.Free}},
		Geoms:    []physics.Geom{shape},
	}}}
	model.Contacts = model.PairGeoms(touchesAll, floor)
	return &Design{Model: model, Steps: 500, Scales: unscaled, Sensors: dynamics.Sensors{Footholds: [][]int{{0}}}}
}

func advance(s *Sim, steps int, controls ...float32) {
	for range steps {
		s.Step(controls)
	}
}

func TestEveryShapeComesToRestOnItsFlattestSide(t *testing.T) {
	sides := physics.Vec{X: 0.2, Y: 0.1, Z: 0.05}
	lying := physics.Turn(physics.Vec{Y: 1}, math.Pi/2)
	var wedge []physics.Vec
	for _, y := range []float64{-0.1, 0.1} {
		wedge = append(wedge, physics.Vec{X: -0.2, Y: y, Z: -0.05}, physics.Vec{X: 0.2, Y: y, Z: -0.05})
		wedge = append(wedge, physics.Vec{X: 0.1, Y: y, Z: 0.05})
	}
	for name, shape := range map[string]physics.Geom{
		"sphere":    {Radius: 0.05},
		"capsule":   {Radius: 0.05, HalfLength: 0.2, Rot: lying},
		"disc":      {Shape: physics.Cylinder, Radius: 0.2, HalfLength: 0.05},
		"roller":    {Shape: physics.Cylinder, Radius: 0.05, HalfLength: 0.2, Rot: lying},
		"box":       {Shape: physics.Box, HalfSides: sides},
		"ellipsoid": {Shape: physics.Ellipsoid, HalfSides: sides},
		"hull":      {Shape: physics.Hull, Vertices: wedge},
	} {
		design := dropped(shape, physics.Surface{Dimensions: 6, Sliding: 1, Spinning: 0.02, Rolling: 0.02})
		design.Model.Roots[0].Rot = physics.Turn(physics.Vec{X: 0.6, Y: 0.8}, 0.2)
		design.LinksVary = true
		s := newSim(t, design)
		s.LinkScales[0] = 1.5
		advance(s, 5)
		force, slip := s.Foothold(0)
		if !(math.Abs(s.Qpos[2]-0.05) < 1e-3 && math.Abs(force-3*gravity) < 1e-2 && slip < 1e-3) {
			t.Errorf("the %s is at a height of %v under %v N, and slips at %v", name, s.Qpos[2], force, slip)
		}
	}
}

func TestABoxSlidesOnlyWhenPulledHarderThanItsFriction(t *testing.T) {
	const friction = 0.4
	for _, pull := range []float64{0.3, 0.6} {
		box := physics.Geom{Shape: physics.Box, HalfSides: physics.Vec{X: 0.6, Y: 0.6, Z: 0.3}}
		design := dropped(box, physics.Surface{Dimensions: 3, Sliding: friction})
		design.Model.Gravity.X = pull * gravity
		s := newSim(t, design)
		advance(s, 2)
		if want := 2 * max(0, pull-friction) * gravity; !(math.Abs(s.Qvel[0]-want) < 0.05) {
			t.Errorf("under %v of its weight it reaches %v m/s, want %v", pull, s.Qvel[0], want)
		}
	}
}

// flywheel returns a unit of inertia on a hinge, which steps a tenth of a second at a time.
func flywheel(joint physics.Joint, actuator physics.Actuator) *Design {
	joint.Axis, joint.Friction = physics.Vec{Z: 1}, physics.DefaultSoftness()
	wheel := physics.Body{
		Inertial: &physics.Inertial{Mass: 1, Moments: physics.Vec{X: 1, Y: 1, Z: 1}},
		Joints:   []physics.Joint{joint},
	}
	model := &physics.Model{Timestep: 0.01, Roots: []physics.Body{wheel}, Actuators: []physics.Actuator{actuator}}
	return &Design{Model: model, Steps: 10, Scales: unscaled}
}

func TestAJointsForcesGiveTheSpeedThatTheyShould(t *testing.T) {
	motor := physics.Actuator{Gear: 2, Gain: 1}
	for name, tt := range map[string]struct {
		joint    physics.Joint
		actuator physics.Actuator
		want     float64 // after a second under a control of 3
	}{
		"motor":          {physics.Joint{}, motor, 6},
		"control range":  {physics.Joint{}, physics.Actuator{Gear: 2, Gain: 2, ControlRange: physics.Range{0, 1}}, 4},
		"force range":    {physics.Joint{}, physics.Actuator{Gear: 2, Gain: 2, ForceRange: physics.Range{0, 1}}, 2},
		"joint's range":  {physics.Joint{ActuatorRange: physics.Range{0, 1}}, motor, 1},
		"velocity servo": {physics.Joint{}, physics.Actuator{Gear: 2, Gain: 10, Damping: 10}, 1.5},
		"dry friction":   {physics.Joint{FrictionLoss: 1}, motor, 5},
		"stuck":          {physics.Joint{FrictionLoss: 7}, motor, 0},
	} {
		s := newSim(t, flywheel(tt.joint, tt.actuator))
		advance(s, 10, 3)
		if !(math.Abs(s.Qvel[0]-tt.want) < 0.01) {
			t.Errorf("%s: the speed is %v, want %v", name, s.Qvel[0], tt.want)
		}
	}
}

func TestImplicitFastSteadiesAServoThatEulerCannot(t *testing.T) {
	servo := physics.Actuator{Gear: 1, Gain: 5000, Stiffness: 5000, Damping: 500}
	for _, tt := range []struct {
		integrator       physics.Integrator
		explicit, steady bool
	}{{physics.Euler, false, false}, {physics.ImplicitFast, false, true}, {physics.ImplicitFast, true, false}} {
		servo.Explicit = tt.explicit
		design := flywheel(physics.Joint{}, servo)
		design.Model.Integrator = tt.integrator
		s := newSim(t, design)
		advance(s, 10, 0.5)
		if steady := math.Abs(s.Qpos[0]-0.5) < 1e-3; steady != tt.steady {
			t.Errorf("%+v: the joint is at %v", tt, s.Qpos[0])
		}
	}
}

func TestADelayKeepsTheEarlierControl(t *testing.T) {
	design := flywheel(physics.Joint{}, physics.Actuator{Gear: 1, Gain: 1})
	design.Delayed = true
	s := newSim(t, design)
	s.Delay[0] = 3
	advance(s, 1, 1)
	advance(s, 1, 100)
	if want := 0.01 * (10*1 + 7*100); math.Abs(s.Qvel[0]-want) > 1e-12 {
		t.Errorf("the speed is %v, want %v", s.Qvel[0], want)
	}
}

func TestTheCompiledRobotIsWhereItsTreeSays(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	random := func() physics.Vec {
		return physics.Vec{X: rng.NormFloat64(), Y: rng.NormFloat64(), Z: rng.NormFloat64()}
	}
	var grow func(depth int) []physics.Body
	grow = func(depth int) (bodies []physics.Body) {
		for range min(depth, 2) {
			body := physics.Body{Pos: random(), Rot: physics.Turn(random().Unit(), 1), Children: grow(depth - 1)}
			body.Geoms = []physics.Geom{{Radius: 0.1, Density: physics.Water}}
			for range rng.IntN(3) {
				kind := physics.JointKind(rng.IntN(2))
				body.Joints = append(body.Joints, physics.Joint{Kind: kind, Anchor: random(), Axis: random(), Ref: 0.3})
			}
			bodies = append(bodies, body)
		}
		return bodies
	}
	for trial := range 20 {
		design := &Design{Model: &physics.Model{Timestep: 0.01, Roots: grow(3)}, Steps: 1, Scales: unscaled}
		if trial%2 == 0 {
			design.Model.Roots[0].Joints = []physics.Joint{{Kind: physics.Free}}
		}
		for body := range design.Model.Tree().Bodies {
			design.Sensors.Points = append(design.Sensors.Points, dynamics.Point{Body: body, Offset: random()})
		}
		s := newSim(t, design)
		for i := range s.Qpos {
			s.Qpos[i] = rng.NormFloat64()
		}
		s.Refresh()
		for i, pose := range s.Tree().Place(slices.Clone(s.Qpos)) {
			if want := pose.Locate(design.Sensors.Points[i].Offset); !(s.Point(i).Sub(want).Length() < 1e-12) {
				t.Fatalf("trial %d: body %d has its point at %v, want %v", trial, i, s.Point(i), want)
			}
		}
	}
}
