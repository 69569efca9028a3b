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
)

// Model is a robot and its surroundings.
type Model struct {
	Timestep   float64
	Integrator Integrator
	Gravity    Vec
	// TotalMass, unless 0, scales all masses and inertias to add up to it.
	TotalMass float64
	// Floor is nil if there is none.
	Floor *Floor
	Fluid Fluid
	// SelfCollision lets geoms touch each other without friction, unless they
	// move as one or as parent and child.
	SelfCollision bool
	// Each control is clamped to ±ControlLimit. MotorOrder gives, for the first
	// controls, the number of the motor that each drives.
	ControlLimit float64
	MotorOrder   []int
	// Roots are the bodies that hang from the world.
	Roots []Body
}

// Floor is a level plane.
type Floor struct {
	Height  float64
	Surface Surface
}

// Fluid is what the robot moves through. The zero value is a vacuum.
type Fluid struct {
	Density, Viscosity float64
}

// Body is a rigid part. Bodies, joints and motors are numbered depth first,
// from 0. A body without joints is welded to its parent.
type Body struct {
	Name string
	// Pos is the body's origin in its parent's frame, and Pitch the turn of its
	// frame about the parent's y.
	Pos      Vec
	Pitch    float64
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
	// Free moves in every way, and uses no other field of its [Joint]. Its
	// position is a point and a quaternion, w first. Its velocity is a linear one
	// in the world's frame and an angular one in the body's.
	Free
)

// Joint is how a body moves against its parent.
type Joint struct {
	Kind JointKind
	// Anchor and Axis are in the body's frame.
	Anchor, Axis Vec
	// Ref is the joint's position in the reference pose.
	Ref float64
	// Armature is the inertia of the joint's rotor.
	Armature float64
	// Damping and Stiffness give the force −Damping·v − Stiffness·q.
	Damping, Stiffness float64
	// Range limits the position, unless both ends are 0. A limit acts from
	// Margin before its end, and Limit is its softness.
	Range  [2]float64
	Margin float64
	Limit  Softness
	// Gear, unless 0, gives the joint a motor whose force is Gear times a control.
	Gear float64
}

// Limited reports whether the joint has a range.
func (j *Joint) Limited() bool { return j.Range != [2]float64{} }

// Constants are what is derived for a body.
type Constants struct {
	// Inertia is about the line along y through the centre of mass.
	Mass, Inertia float64
	// JointInvWeight is that of the last joint that moves the body, if it is a hinge.
	InvWeight, JointInvWeight float64
}
