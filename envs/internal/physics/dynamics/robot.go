package dynamics

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ppotui/ppotui/envs/internal/lanes"
	"github.com/ppotui/ppotui/envs/internal/physics"
)

// A free joint has so many degrees of freedom, and one position more.
const freeDOFs = 6

// Robot is a model's tree of links, and the values that have last been traced for it.
type Robot struct {
	// Rest is the joints' positions in the reference pose.
	Rest []float64

	model  *physics.Model
	world  *link
	links  []*link // each after its parent
	bodies []*body
	dofs   []*dof
	motors []*dof
	geoms  []*geom
	pairs  []*pair
	// free says that the first six degrees of freedom are a free joint's.
	free bool

	g *lanes.Graph
	// origin is the point that all loads are about.
	origin vec
	// pairSlots holds each lane's contacts between links, and pairCount says how many there are.
	pairSlots []*pairSlot
	pairCount value
	// constrained is true where any constraint is present.
	constrained mask
}

// link is the bodies that move as one. Its frame is the world's in the reference
// pose, and its anchor is its last joint's.
type link struct {
	number int
	up     *link
	dofs   []*dof
	// local is in the link's frame, from its anchor.
	local solid
	// box is the sides of the box that a fluid takes it for.
	box   physics.Vec
	floor []*floorContact

	frame  matrix
	anchor vec
	// center is that of mass, and rigid is the link's own inertia.
	center vec
	rigid  inertia
	// biasAccel is the acceleration when no joint accelerates, less gravity's.
	velocity, biasAccel twist
	// load is that of gravity, spin and the fluid.
	load twist
	// accel is the solution, less biasAccel.
	accel twist
}

// body is a part of a link.
type body struct {
	number int
	link   *link
	// origin and local are in the link's frame.
	origin vec
	local  solid
	// invWeight is its acceleration under a unit force, which sets the scale of its constraints.
	invWeight value
}

// dof is one degree of freedom.
type dof struct {
	physics.Joint
	// index is the place of its velocity, and position that of its position.
	index, position int
	// offset leads from the last anchor to its own. That and axis are in the
	// frame that it moves.
	offset, axis vec
	invWeight    value
	limit        *limit // nil without a range

	// motion is what a unit of its velocity adds to its link's.
	motion twist
	// torque is that of its motor, its spring and its damper.
	motor, torque value

	// Given the acceleration p from above, its own is accel = invInertia·effort − reaction·p.
	invInertia, effort, accel value
	reaction                  twist
}

// geom is a shape. Its ends are at center ± half in its link's frame.
type geom struct {
	physics.Geom
	body         *body
	center, half vec
}

// New returns a model's tree. Only the first root may have a free joint, and a root must have
// a joint. A cylinder never touches the floor or another cylinder, and must stay upright.
func New(model *physics.Model) (*Robot, error) {
	if len(model.Roots) == 0 {
		return nil, errors.New("the robot has no body")
	}
	r := &Robot{model: model, world: &link{frame: identity}}
	for i := range model.Roots {
		if err := r.addBody(&model.Roots[i], pose{link: r.world, frame: identity}); err != nil {
			return nil, err
		}
	}
	motors := slices.Clone(r.motors)
	for i, motor := range model.MotorOrder {
		r.motors[i] = motors[motor]
	}
	return r, nil
}

// DOFs returns the number of velocities.
func (r *Robot) DOFs() int { return len(r.dofs) }

// Motors returns the number of controls.
func (r *Robot) Motors() int { return len(r.motors) }

// Bodies returns the number of bodies.
func (r *Robot) Bodies() int { return len(r.bodies) }

// pose is where a body is in its link's frame.
type pose struct {
	link   *link
	frame  matrix
	origin vec
}

// place returns where a point of the body is.
func (p *pose) place(point physics.Vec) vec {
	return p.origin.plusProduct(p.frame, constVec(point)).snapped()
}

func (r *Robot) addBody(described *physics.Body, at pose) error {
	at.origin = at.place(described.Pos)
	at.frame = at.frame.turned(identity.y, lanes.Const(described.Pitch))
	free := slices.ContainsFunc(described.Joints, func(j physics.Joint) bool { return j.Kind == physics.Free })
	switch {
	case free && (len(r.links) > 0 || len(described.Joints) > 1 || described.Pitch != 0):
		return fmt.Errorf("body %s is free, so it must be the first root, level, and have no other joint", described.Name)
	case free:
		r.addFreeLink(&at)
	case len(described.Joints) > 0:
		r.addLink(described.Joints, &at)
	case at.link == r.world:
		return fmt.Errorf("body %s is a root, so it must have a joint", described.Name)
	}

	own := &body{number: len(r.bodies), link: at.link, origin: at.origin}
	r.bodies = append(r.bodies, own)
	for _, g := range described.Geoms {
		half := at.frame.times(constVec(g.Axis.Scale(g.HalfLength))).snapped()
		r.geoms = append(r.geoms, &geom{Geom: g, body: own, center: at.place(g.Center), half: half})
	}
	for i := range described.Children {
		if err := r.addBody(&described.Children[i], at); err != nil {
			return err
		}
	}
	return nil
}

// addFreeLink adds three slides along the world's axes, and three turns about them.
func (r *Robot) addFreeLink(at *pose) {
	r.free = true
	r.Rest = []float64{constant(at.origin.x), constant(at.origin.y), constant(at.origin.z), 1, 0, 0, 0}
	at.origin = vec{}
	r.beginLink(at)
	axes := []vec{identity.x, identity.y, identity.z}
	for _, axis := range axes {
		r.addDOF(at.link, &dof{Joint: physics.Joint{Kind: physics.Free}, motion: twist{linear: axis}})
	}
	for _, axis := range axes {
		r.addDOF(at.link, &dof{Joint: physics.Joint{Kind: physics.Free}, motion: twist{angular: axis}})
	}
}

func (r *Robot) addLink(joints []physics.Joint, at *pose) {
	r.beginLink(at)
	for _, j := range joints {
		offset := at.place(j.Anchor)
		at.origin = at.origin.sub(offset)
		axis := at.frame.times(constVec(j.Axis)).unit().snapped()
		r.addDOF(at.link, &dof{Joint: j, position: len(r.Rest), offset: offset, axis: axis})
		r.Rest = append(r.Rest, j.Ref)
	}
}

func (r *Robot) beginLink(at *pose) {
	at.link = &link{number: len(r.links), up: at.link}
	r.links = append(r.links, at.link)
}

func (r *Robot) addDOF(l *link, d *dof) {
	d.index = len(r.dofs)
	r.dofs = append(r.dofs, d)
	l.dofs = append(l.dofs, d)
	if d.Gear != 0 {
		r.motors = append(r.motors, d)
	}
}
