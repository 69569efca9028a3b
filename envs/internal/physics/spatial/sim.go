package spatial

import "github.com/ppotui/ppotui/envs/internal/physics"

// freeDOFs is how many degrees of freedom a free joint has.
const freeDOFs = 6

// Sim is one robot: its constants, its state, and the working space to advance it.
type Sim struct {
	physics.State
	timestep     float64
	integrator   physics.Integrator
	gravity      vec
	fluid        physics.Fluid
	floorHeight  float64
	controlLimit float64

	world   link
	links   []link
	bodies  []body
	dofs    []dof
	motors  []*dof
	limited []*dof
	// Of the geoms, colliding can touch something, and floorGeoms can touch the floor.
	geoms                 []geom
	colliding, floorGeoms []*geom
	pairs                 []pair
	// free says that the first six degrees of freedom are a free joint's.
	free bool

	// The rest is working space, as of the state last evaluated.
	origin   vec
	rows     []row
	coupling coupling
	stage    stage
}

// link is the bodies that move as one. Its frame is the world's in the reference
// pose, and its anchor is its last joint's.
type link struct {
	up   *link
	dofs []dof
	// local is in the link's frame, from its anchor.
	local solid
	drag  drag

	frame  frame
	anchor vec
	// placed is local in the world, from the origin.
	placed solid
	// biasAccel is the acceleration when no joint accelerates, less gravity's.
	velocity, biasAccel twist
	// load is that of gravity, spin and the fluid.
	load twist

	// The link's part of the linear system m·a = x. Solving leaves a in x.
	m inertia
	x twist
}

// body is a part of a link.
type body struct {
	index int
	link  *link
	// origin and local are in the link's frame.
	origin vec
	local  solid
	physics.Constants
	// contact is working space.
	contact twist
}

// dof is one degree of freedom.
type dof struct {
	physics.Joint
	// index is the place of its velocity, and position that of its position.
	index, position int
	// up is the one before it on the way to the world, or nil.
	up *dof
	// offset leads from the last anchor to its own. That and axis are in the
	// frame that it moves.
	offset, axis vec
	limit        physics.Spring
	row          int

	motor float64
	// motion is what a unit of its velocity adds to its link's.
	motion twist
	// torque is that of its motor, spring and damper.
	torque float64

	// The dof's part of the linear system. Given the acceleration p from above,
	// its own is invInertia·(effort − reaction·p).
	armature, effort, invInertia float64
	reaction                     twist
}

// geom is a shape in its link's frame, and the parameters of its contact with the floor.
type geom struct {
	physics.Geom
	body *body
	link *link

	floor  physics.Surface
	spring physics.Spring
	row    int

	// Its ends are at center ± half, from the origin.
	center, half vec
}

// pair is two geoms that can touch. Only b may be a cylinder.
type pair struct {
	a, b *geom
	// reach is the furthest apart that their centres can be in contact.
	margin, reach float64
	spring        physics.Spring
	row           int
}

// Motors returns the number of controls.
func (s *Sim) Motors() int { return len(s.motors) }

// Step advances by a number of time steps under one control for each motor.
func (s *Sim) Step(controls []float32, steps int) {
	for i, d := range s.motors {
		d.motor = d.Gear * min(max(float64(controls[i]), -s.controlLimit), s.controlLimit)
	}
	for range steps {
		if s.integrator == physics.RK4 {
			s.rungeKutta()
		} else {
			s.euler()
		}
	}
}

// Refresh brings the derived values up to date with joints that have been set,
// with the motors off.
func (s *Sim) Refresh() {
	for _, d := range s.motors {
		d.motor = 0
	}
	s.evaluate(s.Qpos, s.Qvel)
	s.solve()
}
