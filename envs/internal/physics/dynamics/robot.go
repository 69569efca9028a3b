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
	// Tree numbers the model's parts.
	Tree *physics.Tree

	model     *physics.Model
	world     *link
	links     []*link // each after its parent
	bodies    []*body
	dofs      []*dof
	actuators []*actuator
	geoms     []*geom
	// pairs are the geoms that can touch each other, in groups of the same two links.
	pairs []*pairGroup
	// free says that the first six degrees of freedom are a free joint's.
	free bool

	g *lanes.Graph
	// origin is the point that all loads are about.
	origin vec
	// pairSlots holds each lane's contacts between links, and pairCount says how many there are.
	pairSlots []*pairSlot
	pairCount value
	// constrained is true where any constraint may be present.
	constrained mask
}

// link is the bodies that move as one. Its frame is its parent's in the reference
// pose, or a free body's own, and its anchor is its last joint's.
type link struct {
	number int
	up     *link
	dofs   []*dof
	bodies []*body
	// local is in the link's frame, from its anchor.
	local solid
	floor []*floorGeom

	frame  matrix
	anchor vec
	// center is that of mass, and rigid is the link's own inertia.
	center vec
	rigid  inertia
	// biasAccel is the acceleration when no joint accelerates, less gravity's.
	velocity, biasAccel twist
	// load is that of gravity, spin and the fluid.
	load twist
	// nearFloor is true where any of its geoms may touch the floor.
	nearFloor mask
	// accel is the solution, less biasAccel.
	accel twist
}

// body is a part of a link.
type body struct {
	number int
	link   *link
	// pose, inertial and local are in the link's frame. local is inertial at the program's scale.
	pose     physics.Pose
	inertial physics.Inertial
	local    solid
	// invWeight is its acceleration under a unit force, which sets the scale of its constraints.
	invWeight value
}

// dof is one degree of freedom.
type dof struct {
	*physics.Joint
	// index is the place of its velocity, and position that of its position.
	index, position int
	// offset leads from the last anchor to its own. That and axis are in the
	// frame that it moves.
	offset, axis vec
	invWeight    value
	limit        *limit       // nil without a range
	dry          *dryFriction // nil without friction loss

	// motion is what a unit of its velocity adds to its link's.
	motion twist
	// motor is its actuators' torque, and torque adds that of its spring and its damper.
	motor, torque value
	// servoDamping is the part of its actuators' damping that may be taken implicitly.
	servoDamping value

	// Given the acceleration p from above, its own is accel = invInertia·effort − reaction·p.
	invInertia, effort, accel value
	reaction                  twist
}

// geom is a shape. A capsule's or a cylinder's ends are at center ± half.
type geom struct {
	*physics.Geom
	body *body
	// These are in the link's frame.
	pose         physics.Pose
	center, half vec
}

// New returns a model's tree. Only the first body that moves may have a free joint.
func New(model *physics.Model) (*Robot, error) {
	r := &Robot{Tree: model.Tree(), model: model, world: &link{number: physics.World, frame: identity}}
	for _, b := range r.Tree.Bodies {
		if err := r.addBody(b); err != nil {
			return nil, err
		}
	}
	if len(r.links) == 0 {
		return nil, errors.New("the robot has no joint")
	}
	for i := range model.Actuators {
		a := &model.Actuators[i]
		joint := r.Tree.Joints[a.Joint]
		if joint.Kind == physics.Free {
			return nil, fmt.Errorf("actuator %q drives a free joint", a.Name)
		}
		r.actuators = append(r.actuators, &actuator{Actuator: a, dof: r.dofs[joint.Velocity]})
	}
	for _, c := range model.Contacts {
		if err := r.checkPair(c); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// Links returns the number of parts that move as one.
func (r *Robot) Links() int { return len(r.links) }

// Axes returns the number of hinges and slides.
func (r *Robot) Axes() int { return len(r.axes()) }

// axes returns the degrees of freedom that are not a free joint's.
func (r *Robot) axes() []*dof {
	if r.free {
		return r.dofs[freeDOFs:]
	}
	return r.dofs
}

func (r *Robot) addBody(described physics.TreeBody) error {
	b := &body{number: len(r.bodies), link: r.world, pose: physics.Pose{Pos: described.Pos, Rot: described.Rot}}
	if described.Parent != physics.World {
		parent := r.bodies[described.Parent]
		b.link, b.pose = parent.link, parent.pose.Then(b.pose)
	}
	free := slices.ContainsFunc(described.Joints, func(j physics.Joint) bool { return j.Kind == physics.Free })
	switch {
	case free && (len(r.links) > 0 || len(described.Joints) > 1 || described.Parent != physics.World):
		return fmt.Errorf("body %q is free, so it must be the first root that moves, with no other joint", described.Name)
	case free:
		r.addFreeLink(b, &described.Joints[0])
	case len(described.Joints) > 0:
		r.addLink(b, described.Joints)
	}

	b.inertial = described.OwnInertial().Moved(b.pose)
	r.bodies = append(r.bodies, b)
	b.link.bodies = append(b.link.bodies, b)
	for i := range described.Geoms {
		g := &described.Geoms[i]
		r.geoms = append(r.geoms, newGeom(g, b, b.pose.Then(physics.Pose{Pos: g.Pos, Rot: g.Rot})))
	}
	return nil
}

func newGeom(g *physics.Geom, b *body, pose physics.Pose) *geom {
	half := pose.Rot.Rotate(physics.Vec{Z: g.HalfLength})
	return &geom{Geom: g, body: b, pose: pose, center: snapped(pose.Pos), half: snapped(half)}
}

// addFreeLink adds three slides along the world's axes, and three turns about them.
func (r *Robot) addFreeLink(b *body, free *physics.Joint) {
	r.free = true
	r.beginLink(b)
	b.pose = physics.Pose{}
	joint := &physics.Joint{Kind: physics.Free, Armature: free.Armature, Damping: free.Damping}
	axes := []vec{identity.x, identity.y, identity.z}
	for _, axis := range axes {
		r.addDOF(b.link, &dof{Joint: joint, motion: twist{linear: axis}})
	}
	for _, axis := range axes {
		r.addDOF(b.link, &dof{Joint: joint, motion: twist{angular: axis}})
	}
}

func (r *Robot) addLink(b *body, joints []physics.Joint) {
	r.beginLink(b)
	for i := range joints {
		j := &joints[i]
		offset := b.pose.Locate(j.Anchor)
		b.pose.Pos = b.pose.Pos.Sub(offset)
		d := &dof{Joint: j, position: len(r.dofs), offset: snapped(offset), axis: snapped(b.pose.Rot.Rotate(j.Axis).Unit())}
		if r.free {
			d.position++
		}
		r.addDOF(b.link, d)
	}
}

func (r *Robot) beginLink(b *body) {
	b.link = &link{number: len(r.links), up: b.link}
	r.links = append(r.links, b.link)
}

func (r *Robot) addDOF(l *link, d *dof) {
	d.index = len(r.dofs)
	r.dofs = append(r.dofs, d)
	l.dofs = append(l.dofs, d)
}
