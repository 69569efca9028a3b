// Package physics describes articulated robots, as plain data. Package dynamics traces a
// description's equations of motion, and package sim compiles and runs them.
//
// The model of dynamics is MuJoCo's (Todorov, Erez and Tassa, 2012). Units are
// metres, kilograms, seconds and radians, and z is up.
package physics

// Integrator is a way to advance a robot by one time step.
type Integrator int

const (
	// Euler is semi-implicit, and implicit in joint damping.
	Euler Integrator = iota
	// RK4 is the classic fourth-order Runge–Kutta method.
	RK4
	// ExplicitEuler is Euler with explicit damping.
	ExplicitEuler
	// ImplicitFast is Euler, and also implicit in the actuators' damping. A fluid stays explicit.
	ImplicitFast
)

// Model is a robot and its surroundings. Bodies, joints and geoms are numbered from 0,
// depth first, with a body's own before its children's.
type Model struct {
	Timestep   float64
	Integrator Integrator
	Gravity    Vec
	Fluid      Fluid
	// TotalMass, unless 0, scales all masses and inertias to add up to it.
	TotalMass float64
	// Roots are the bodies that hang from the world.
	Roots []Body
	// Actuators are in the order of the controls.
	Actuators []Actuator

	// FloorHeight is that of the level plane which [Floor] stands for.
	FloorHeight float64
	// Contacts lists all that can touch. See [Model.PairGeoms].
	Contacts []Contact
	// Elliptic makes the floor's cones of friction elliptic. Otherwise they are pyramids, as they
	// always are between links.
	Elliptic bool
	// ImpedanceRatio is MuJoCo's impratio, which hardens contacts that have friction. 0 means 1.
	ImpedanceRatio float64
}

// Fluid is what the robot moves through. The zero value is a vacuum.
type Fluid struct {
	Density, Viscosity float64
	Wind               Vec
}

// Body is a rigid part. A body without joints is welded to its parent, which may be the world.
type Body struct {
	Name string
	// Pos and Rot are the body's frame in its parent's.
	Pos Vec
	Rot Quat
	// Inertial, unless it is nil, takes the place of the geoms' mass.
	Inertial *Inertial
	Joints   []Joint
	Geoms    []Geom
	Children []Body
}

// JointKind is the motion that a joint allows.
type JointKind int

const (
	// Hinge turns about an axis.
	Hinge JointKind = iota
	// Slide moves along an axis.
	Slide
	// Free moves in every way, and uses only the Armature and the Damping of its [Joint]. Its
	// position is a point and a quaternion, w first. Its velocity is a linear one
	// in the world's frame and an angular one in the body's.
	Free
)

// Joint is how a body moves against its parent.
type Joint struct {
	Name string
	Kind JointKind
	// Anchor and Axis are in the body's frame.
	Anchor, Axis Vec
	// Ref is the joint's position in the reference pose.
	Ref float64
	// Armature is the inertia of the joint's rotor.
	Armature float64
	// Damping, Stiffness and SpringRef give the force −Damping·v − Stiffness·(q − SpringRef).
	Damping, Stiffness, SpringRef float64
	// Range limits the position. A limit acts from Margin before its end, and Limit is its softness.
	Range  Range
	Margin float64
	Limit  Softness
	// FrictionLoss is the force of dry friction, and Friction its softness.
	FrictionLoss float64
	Friction     Softness
	// ActuatorRange clamps the sum of the actuators' forces on the joint.
	ActuatorRange Range
}

// Range is a lowest and a highest value. The zero value means that there is no limit.
type Range [2]float64

// Limited reports whether there is a limit.
func (r Range) Limited() bool { return r != Range{} }

// Clamp returns the nearest value within the range.
func (r Range) Clamp(x float64) float64 {
	if !r.Limited() {
		return x
	}
	return min(max(x, r[0]), r[1])
}

// Actuator drives a hinge or a slide, with Gear times the force
//
//	Gain·control + Bias − Stiffness·Gear·q − Damping·Gear·v
//
// So a motor has a Gain of 1. A position servo has kp for its Gain and its Stiffness, and kv for
// its Damping. A velocity servo has kv for its Gain and its Damping.
type Actuator struct {
	Name                           string
	Joint                          int
	Gear                           float64
	Gain, Bias, Stiffness, Damping float64
	// ControlRange clamps the control, and ForceRange the force before the gear.
	ControlRange, ForceRange Range
	// Explicit keeps its Damping explicit under [ImplicitFast], as a controller outside
	// the simulation would have it.
	Explicit bool
}

// Constants are what is derived for a body.
type Constants struct {
	// Inertia is about the line along y through the centre of mass.
	Mass, Inertia float64
	// JointInvWeight is that of the last joint that moves the body, if it is a hinge.
	InvWeight, JointInvWeight float64
}
