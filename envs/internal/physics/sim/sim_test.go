package sim

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ppotui/ppotui/envs/internal/lanes"
	"github.com/ppotui/ppotui/envs/internal/physics"
	"github.com/ppotui/ppotui/envs/internal/physics/dynamics"
)

var touchesAll = physics.Filter{Type: 1, Affinity: 1}

// starfish has a free body and six arms, which its motors can fold onto each other. It has no floor.
func starfish(integrator physics.Integrator) *Design {
	skin := physics.Surface{Softness: physics.DefaultSoftness()}
	body := physics.Body{
		Joints: []physics.Joint{{Kind: physics.Free}},
		Geoms:  []physics.Geom{{Radius: 0.1, Density: physics.Water, Filter: touchesAll, Surface: skin}},
	}
	model := &physics.Model{Timestep: 1e-3, Integrator: integrator}
	for arm := range 6 {
		sin, cos := math.Sincos(float64(arm) + 0.02*float64(arm*arm))
		out := physics.Vec{X: cos, Y: sin}
		rod := physics.Geom{
			Pos: out.Scale(0.25), Rot: physics.Towards(out), Radius: 0.04, HalfLength: 0.2,
			Density: physics.Water, Filter: touchesAll, Surface: skin,
		}
		body.Children = append(body.Children, physics.Body{
			Pos:    out.Scale(0.12),
			Joints: []physics.Joint{{Axis: out.Cross(physics.Vec{Z: 1}), Armature: 0.01, Damping: 0.5}},
			Geoms:  []physics.Geom{rod},
		})
		motor := physics.Actuator{Joint: 1 + arm, Gear: 15, Gain: 1, ControlRange: physics.Range{-1, 1}}
		model.Actuators = append(model.Actuators, motor)
	}
	model.Roots = []physics.Body{body}
	model.Contacts = model.PairGeoms(physics.Filter{}, physics.Surface{})
	return &Design{
		Model:   model,
		Steps:   10,
		Sensors: dynamics.Sensors{Inertias: true, Velocities: true, ContactForces: true},
		Scales:  unscaled,
	}
}

func newSim(t *testing.T, design *Design) *Sim {
	t.Helper()
	s, err := New(design)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

var folding = slices.Repeat([]float32{1}, 6)

// momentum returns the linear momentum, and the angular one about the centre of mass.
func momentum(s *Sim) (linear, angular physics.Vec) {
	s.Refresh()
	for body := range len(s.Velocities) / dynamics.TwistSize {
		i, v := s.Inertias[body*dynamics.InertiaSize:], s.Velocities[body*dynamics.TwistSize:]
		spin, speed, firstMoment, mass := vecOf(v), vecOf(v[3:]), vecOf(i[6:]), i[9]
		linear = linear.Plus(mass, speed).Add(spin.Cross(firstMoment))
		angular = angular.Add(firstMoment.Cross(speed)).Add(physics.Vec{
			X: i[0]*spin.X + i[3]*spin.Y + i[4]*spin.Z,
			Y: i[3]*spin.X + i[1]*spin.Y + i[5]*spin.Z,
			Z: i[4]*spin.X + i[5]*spin.Y + i[2]*spin.Z,
		})
	}
	return linear, angular
}

// roughen gives friction to every other contact, and to every hinge.
func roughen(design *Design) *Design {
	for i := 0; i < len(design.Model.Contacts); i += 2 {
		surface := &design.Model.Contacts[i].Surface
		surface.Dimensions, surface.Sliding = 3, 0.5
	}
	for _, j := range design.Model.Tree().Joints[1:] {
		j.FrictionLoss, j.Friction = 0.5, physics.DefaultSoftness()
	}
	return design
}

func TestARobotThatSqueezesItselfKeepsItsMomentum(t *testing.T) {
	t.Run("smooth", func(t *testing.T) { checkMomentum(t, starfish(physics.RK4)) })
	t.Run("rough", func(t *testing.T) { checkMomentum(t, roughen(starfish(physics.RK4))) })
}

func checkMomentum(t *testing.T, design *Design) {
	design.Model.Timestep, design.Steps = 1e-4, 100
	s := newSim(t, design)
	copy(s.Qvel, []float64{1, 0, -1, 2, 3, -1})
	linear, angular := momentum(s)
	for range 150 {
		s.Step(folding)
	}
	if s.batch.alone[variant{stepping, 3 * usualPairSlots, lanes.BestTarget(1)}] == nil {
		t.Fatal("the contacts never outnumbered the slots")
	}
	// The motors would turn the arms several times round, if they did not stop each other.
	if angle := slices.Max(s.Qpos[7:]); angle > math.Pi {
		t.Errorf("an arm has gone through the others, to %v", angle)
	}
	linearAfter, angularAfter := momentum(s)
	drift := linearAfter.Sub(linear).Length()/linear.Length() + angularAfter.Sub(angular).Length()/angular.Length()
	if !(drift < 1e-6) {
		t.Errorf("the momentum changed by %g of itself", drift)
	}
}

func TestEveryTargetAndEveryNumberOfSlotsGiveTheSameBits(t *testing.T) {
	for _, design := range []*Design{starfish(physics.RK4), starfish(physics.Euler), roughen(starfish(physics.Euler))} {
		design.Model.Gravity.Z = -9.81
		design.Model.FloorHeight = -0.15
		floor := physics.Surface{Dimensions: 3, Sliding: 1, Softness: physics.DefaultSoftness()}
		for geom := range design.Model.Tree().Geoms {
			design.Model.Contacts = append(design.Model.Contacts, physics.Contact{A: physics.Floor, B: geom, Surface: floor})
		}
		s, twin := newSim(t, design), newSim(t, design)
		var frames []*lanes.Frame
		for _, target := range lanes.Targets() {
			frames = append(frames, twin.compile(variant{stepping, 15, target}).NewFrame())
		}
		rng, mostPairs := rand.New(rand.NewPCG(1, 2)), 0
		for step := range 80 {
			controls := make([]float32, s.Motors())
			for i := range controls {
				controls[i] = 0.5 + rng.Float32()
			}
			s.Queue(controls)
			before := slices.Clone(s.all)
			s.Step(controls)
			for i, frame := range frames {
				copy(twin.all, before)
				run(frame, twin)
				mostPairs = max(mostPairs, twin.read(frame, 0, 15))
				if !slices.Equal(twin.all, s.all) {
					t.Fatalf("at step %d, %s gives\n%v, want\n%v", step, lanes.Targets()[i].Name, twin.all, s.all)
				}
			}
		}
		if mostPairs <= usualPairSlots {
			t.Errorf("only %d pairs touched at once", mostPairs)
		}
	}
}

func TestAStateMayEndInASolversGuess(t *testing.T) {
	s, restored := newSim(t, starfish(physics.Euler)), newSim(t, starfish(physics.Euler))
	s.Step(folding)
	state, _ := s.AppendBinary(nil)
	if err := restored.UnmarshalBinary(append(state, 0, 1, 1)); err != nil || !slices.Equal(restored.Qvel, s.Qvel) {
		t.Errorf("got %v, %v", restored.Qvel, err)
	}
	if restored.UnmarshalBinary(append(state, 7)) == nil {
		t.Error("it takes the state of another robot")
	}
}

func TestNewRefusesWhatItCannotSimulate(t *testing.T) {
	free, hinge := physics.Joint{Kind: physics.Free}, physics.Joint{Axis: physics.Vec{Y: 1}}
	for name, roots := range map[string][]physics.Body{
		"no body":         nil,
		"fixed root":      {{}},
		"free child":      {{Joints: []physics.Joint{hinge}, Children: []physics.Body{{Joints: []physics.Joint{free}}}}},
		"free and hinged": {{Joints: []physics.Joint{free, hinge}}},
	} {
		if _, err := New(&Design{Model: &physics.Model{Roots: roots}}); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}
