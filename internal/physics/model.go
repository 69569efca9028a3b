// Package physics describes articulated robots, and holds the mathematics that
// does not depend on how many dimensions an engine works in: the inertia of
// shapes, the pairing of geoms, and soft constraints.
//
// The model of dynamics is MuJoCo's (Todorov, Erez and Tassa, 2012). Units are
// metres, kilograms, seconds and radians, and z is up.
package physics

// Vec is a point or a direction.
type Vec struct {
	X, Y, Z float64
}

// Integrator is a way to advance a robot by one time step.
type Integrator int

const (
	// Euler is semi-implicit, and implicit in joint damping.
	Euler Integrator = iota
	// RK4 is the classic fourth-order Runge–Kutta method.
	RK4
)

// Gravity is the downward acceleration.
const Gravity = 9.81

// Model is a robot on the floor z = 0. In its reference pose every body's axes
// are the world's.
type Model struct {
	Timestep   float64
	Integrator Integrator
	// TotalMass, unless 0, scales all masses and inertias to add up to it.
	TotalMass float64
	// Floor is the floor's surface.
	Floor Surface
	// SelfCollision lets geoms touch each other without friction, unless
	// their bodies are the same or are parent and child.
	SelfCollision bool
	// Root is the body that the others hang from.
	Root Body
}

// Body is a rigid part. Bodies, joints and motors are numbered depth first.
type Body struct {
	Name string
	// Pos is the body's origin in its parent's frame.
	Pos      Vec
	Joints   []Joint
	Geoms    []Capsule
	Children []Body
}

// JointKind is the motion that a joint allows.
type JointKind int

// The kinds of joint.
const (
	Hinge JointKind = iota
	Slide
)

// Joint is one degree of freedom between a body and its parent.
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
	// Range limits the position, unless both ends are 0.
	Range [2]float64
	// Limit is how the ends of Range yield.
	Limit Softness
	// Gear, unless 0, gives the joint a motor whose force is Gear times a
	// control between −1 and 1.
	Gear float64
}

// Limited reports whether the joint has a range.
func (j *Joint) Limited() bool { return j.Range != [2]float64{} }
