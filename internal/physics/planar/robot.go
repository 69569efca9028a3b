package planar

import (
	"errors"
	"fmt"
	"math"

	"github.com/ppotui/ppotui/internal/physics"
)

const (
	maxLinks = 7
	maxDOF   = maxLinks + 2
	// firstHinge is the joint coordinate of link 0's hinge, after the slides.
	firstHinge = 2
)

// Robot is a compiled [physics.Model]. It never changes, so simulations share it.
type Robot struct {
	timestep   float64
	integrator physics.Integrator
	mass       float64
	origin     Vec // the root's anchor when its slides are at 0
	rest       []float64

	links  []link
	motors []int // the link that each control drives
	geoms  []geom
	pairs  []pair
	rows   int // how many constraint rows can exist at once

	// fixed is the part of the mass matrix that does not depend on the pose.
	fixed matrix
}

// link is a body and its hinge. Its frame's origin is the hinge's anchor.
type link struct {
	physics.Joint
	parent int     // −1 for the root
	sign   float64 // the turn in the plane for a unit of joint position
	offset Vec     // the anchor, in the parent's frame

	mass, inertia float64 // inertia is about center
	center        Vec
	// moment is the first moment of mass about the anchor, with all that hangs
	// from each child's anchor counted as a point mass there.
	moment Vec

	invWeight, jointInvWeight float64
	limit                     physics.Spring
	limitRow                  int
}

// geom is a capsule in its link's frame, and the law of its contact with the floor.
type geom struct {
	link         int
	center, half Vec // the ends are center ± half
	radius       float64
	reach        float64 // from the centre to the furthest point
	surface      physics.Surface

	floor  physics.Surface
	spring physics.Spring
	row    int
}

// pair is two geoms that can touch.
type pair struct {
	a, b   int
	margin float64
	spring physics.Spring
	row    int
}

// Compile works out a model's constants. The root must have a slide along x, a
// slide along z and a hinge, and every other body one hinge, all about ±y.
func Compile(model *physics.Model) (*Robot, error) {
	root := &model.Root
	if len(root.Joints) != 3 || !isSlide(root.Joints[0], physics.Vec{X: 1}) || !isSlide(root.Joints[1], physics.Vec{Z: 1}) {
		return nil, errors.New("a planar robot's root must slide along x and z, and then turn")
	}
	r := &Robot{timestep: model.Timestep, integrator: model.Integrator}
	r.rest = []float64{root.Joints[0].Ref, root.Joints[1].Ref}
	if err := r.addBody(root, root.Joints[firstHinge:], -1, Vec{}); err != nil {
		return nil, err
	}
	r.origin = r.links[0].offset.sub(Vec{r.rest[0], r.rest[1]})
	r.sumMasses(model.TotalMass)
	r.measureInvWeights()
	r.planConstraints(model)
	return r, nil
}

func isSlide(joint physics.Joint, axis physics.Vec) bool {
	return joint.Kind == physics.Slide && joint.Axis == axis
}

func (r *Robot) addBody(body *physics.Body, joints []physics.Joint, parent int, parentAnchor Vec) error {
	if len(joints) != 1 || joints[0].Kind != physics.Hinge || math.Abs(joints[0].Axis.Y) != 1 {
		return fmt.Errorf("body %s of a planar robot must have one hinge, about y", body.Name)
	}
	index := len(r.links)
	if index == maxLinks {
		return fmt.Errorf("a planar robot may have at most %d bodies", maxLinks)
	}
	anchor := flatten(joints[0].Anchor)
	l := link{
		Joint:  joints[0],
		parent: parent,
		sign:   -joints[0].Axis.Y,
		offset: flatten(body.Pos).add(anchor).sub(parentAnchor),
	}
	var moment Vec
	for _, capsule := range body.Geoms {
		center := flatten(capsule.Center).sub(anchor)
		mass, inertia := capsule.Inertia()
		l.mass += mass
		l.inertia += inertia + mass*center.dot(center)
		moment = moment.add(center.scale(mass))
		r.geoms = append(r.geoms, geom{
			link:    index,
			center:  center,
			half:    flatten(capsule.Axis).scale(capsule.HalfLength),
			radius:  capsule.Radius,
			reach:   capsule.HalfLength + capsule.Radius,
			surface: capsule.Surface,
		})
	}
	l.center = moment.scale(1 / l.mass)
	l.inertia -= l.mass * l.center.dot(l.center)

	r.mass += l.mass
	r.links = append(r.links, l)
	r.rest = append(r.rest, l.Ref)
	if l.Gear != 0 {
		r.motors = append(r.motors, index)
	}
	for i := range body.Children {
		child := &body.Children[i]
		if err := r.addBody(child, child.Joints, index, anchor); err != nil {
			return err
		}
	}
	return nil
}

// sumMasses fills in the links' moments and the fixed part of the mass matrix.
func (r *Robot) sumMasses(total float64) {
	scale := 1.0
	if total != 0 {
		scale, r.mass = total/r.mass, total
	}
	n := len(r.links)
	r.fixed[n][n], r.fixed[n+1][n+1] = r.mass, r.mass
	subtree := make([]float64, n)
	for i := n - 1; i >= 0; i-- {
		l := &r.links[i]
		l.mass *= scale
		l.inertia *= scale
		subtree[i] += l.mass
		l.moment = l.moment.add(l.center.scale(l.mass))
		r.fixed[i][i] += l.inertia + l.mass*l.center.dot(l.center)
		r.fixed.addHinge(i, l.parent, l.Armature)
		if p := l.parent; p >= 0 {
			subtree[p] += subtree[i]
			r.links[p].moment = r.links[p].moment.add(l.offset.scale(subtree[i]))
			r.fixed[p][p] += subtree[i] * l.offset.dot(l.offset)
		}
	}
}

// measureInvWeights finds how readily each link and hinge gives way in the
// reference pose, which sets the scale of its constraints.
func (r *Robot) measureInvWeights() {
	s := NewSim(r)
	s.place(&s.qpos, &s.qvel)
	s.unconstrained()
	give := func(jacobian vector) float64 { // J·M⁻¹·Jᵀ
		m, x := s.mass, jacobian
		m.solve(&x, s.dof)
		return x.dot(&jacobian, s.dof)
	}
	for i := range r.links {
		l := &r.links[i]
		var alongX, alongZ, turning vector
		s.addJacobian(&alongX, i, l.center, Vec{X: 1})
		s.addJacobian(&alongZ, i, l.center, Vec{Z: 1})
		turning.addHinge(i, l.parent, 1)
		// MuJoCo averages over three axes, though nothing moves along y.
		l.invWeight = (give(alongX) + give(alongZ)) / 3
		l.jointInvWeight = give(turning)
	}
}

// planConstraints gives every possible constraint its law and its row numbers.
func (r *Robot) planConstraints(model *physics.Model) {
	claim := func(rows int) int {
		r.rows += rows
		return r.rows - rows
	}
	for i := range r.links {
		if l := &r.links[i]; l.Limited() {
			l.limit, l.limitRow = l.Limit.Spring(r.timestep, l.jointInvWeight), claim(1)
		}
	}
	for i := range r.geoms {
		g := &r.geoms[i]
		g.floor = g.surface.Meet(model.Floor)
		invWeight := physics.PyramidInvWeight(r.links[g.link].invWeight, g.floor.Friction)
		g.spring, g.row = g.floor.Softness.Spring(r.timestep, invWeight), claim(2*pyramidRows)
	}
	if !model.SelfCollision {
		return
	}
	for b, second := range r.geoms {
		for a, first := range r.geoms[:b] {
			if first.link == second.link || first.link == r.links[second.link].parent {
				continue
			}
			surface := first.surface.Meet(second.surface)
			invWeight := r.links[first.link].invWeight + r.links[second.link].invWeight
			r.pairs = append(r.pairs, pair{a, b, surface.Margin, surface.Softness.Spring(r.timestep, invWeight), claim(1)})
		}
	}
}

// Timestep returns the seconds that one [Sim.Step] takes.
func (r *Robot) Timestep() float64 { return r.timestep }

// Motors returns the number of controls.
func (r *Robot) Motors() int { return len(r.motors) }

// Constants are what [Compile] derived for one body.
type Constants struct {
	Mass, Inertia             float64
	InvWeight, JointInvWeight float64
}

// Constants returns each body's derived constants.
func (s *Sim) Constants() []Constants {
	constants := make([]Constants, len(s.robot.links))
	for i, l := range s.robot.links {
		constants[i] = Constants{l.mass, l.inertia, l.invWeight, l.jointInvWeight}
	}
	return constants
}
