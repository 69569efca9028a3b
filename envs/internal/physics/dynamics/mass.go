package dynamics

import (
	"math"
	"slices"

	"github.com/ppotui/ppotui/envs/internal/lanes"
	"github.com/ppotui/ppotui/envs/internal/physics"
)

// solid is a distribution of mass. Its moment of inertia about its centre is
// common·I + Σ excess·axis·axisᵀ, which takes few operations to rotate.
type solid struct {
	mass   value
	center vec
	common value
	axes   []principalAxis
}

// principalAxis is one whose moment differs from the middle one's.
type principalAxis struct {
	axis   vec
	excess value
}

// moment returns the moment of inertia about the centre, with the solid turned to a frame.
func (s *solid) moment(frame matrix) symmetric {
	moment := isotropic(s.common)
	for _, p := range s.axes {
		moment = moment.plusOuter(p.excess, frame.times(p.axis))
	}
	return moment
}

// solidOf returns a distribution with its mass scaled.
func solidOf(i physics.Inertial, scale value) solid {
	const rounding = 1e-14
	moments := []float64{i.Moments.X, i.Moments.Y, i.Moments.Z}
	middle := slices.Sorted(slices.Values(moments))[1]
	s := solid{mass: scale.Scale(i.Mass), center: snapped(i.Center), common: scale.Scale(middle)}
	for j, axis := range i.Rot.Axes() {
		if excess := moments[j] - middle; math.Abs(excess) > rounding*middle {
			s.axes = append(s.axes, principalAxis{snapped(axis), scale.Scale(excess)})
		}
	}
	return s
}

// setMasses scales all masses, and finds the inverse weights. If there are scales for
// the links, it then applies those too.
func (r *Robot) setMasses(scale value, linkScales []value) {
	if r.model.TotalMass != 0 {
		var total float64
		for _, b := range r.bodies {
			total += b.inertial.Mass
		}
		scale = scale.Scale(r.model.TotalMass / total)
	}
	r.world.setMass(scale)
	for _, l := range r.links {
		l.setMass(scale)
	}
	r.measureInvWeights()
	for i, own := range linkScales {
		r.links[i].setMass(scale.Mul(own))
	}
}

func (l *link) setMass(scale value) {
	var parts []physics.Inertial
	for _, b := range l.bodies {
		b.local = solidOf(b.inertial, scale)
		parts = append(parts, b.inertial)
	}
	l.local = solidOf(physics.Weld(parts...), scale)
}

// measureInvWeights finds J·M⁻¹·Jᵀ in the reference pose, for each dof and each body's centre.
func (r *Robot) measureInvWeights() {
	r.place(constants(r.Tree.Rest))
	r.computeLoads(constants(r.Tree.Rest), make([]value, len(r.dofs)))
	r.eliminate(r.unconstrained())
	invWeight := func(loads []twist, torques []value) value {
		efforts := r.propagate(loads, torques)
		return r.product(efforts, efforts)
	}
	for _, d := range r.dofs {
		torques := make([]value, len(r.dofs))
		torques[d.index] = one
		d.invWeight = invWeight(make([]twist, len(r.links)), torques)
	}
	for _, b := range r.bodies {
		b.invWeight = zero
		if b.link == r.world {
			continue
		}
		for _, force := range []vec{identity.x, identity.y, identity.z} {
			loads := make([]twist, len(r.links))
			loads[b.link.number] = forceAt(b.link.locate(b.local.center), force)
			b.invWeight = b.invWeight.Add(invWeight(loads, make([]value, len(r.dofs))).Scale(1.0 / 3))
		}
		if r.onlySlides(b) {
			b.invWeight = b.link.local.mass.Inverse()
			for _, d := range b.link.dofs {
				d.invWeight = b.invWeight
			}
		}
	}
}

// onlySlides reports whether MuJoCo takes the inverse of a body's mass for its inverse weights. It does for
// a body without children that slides along its own axes, which are its principal ones, and hangs from the
// world or from a fixed root.
func (r *Robot) onlySlides(b *body) bool {
	const rounding = 1e-6
	bodies := r.Tree.Bodies
	own := bodies[b.number]
	isLeaf := b.number+1 == len(bodies) || bodies[b.number+1].Parent != b.number
	isNearWorld := own.Parent == physics.World || bodies[own.Parent].Parent == physics.World && b.link.up == r.world
	inertial := own.OwnInertial()
	turn := physics.Vec{X: inertial.Rot.X, Y: inertial.Rot.Y, Z: inertial.Rot.Z}
	isCentered := inertial.Center.Length() < rounding && turn.Length() < rounding
	isOtherJoint := func(j physics.Joint) bool {
		axis := j.Axis.Unit()
		isAligned := max(math.Abs(axis.X), math.Abs(axis.Y), math.Abs(axis.Z)) == 1
		return j.Kind != physics.Slide || !isAligned || j.Anchor.Length() >= rounding
	}
	return len(own.Joints) > 0 && isLeaf && isNearWorld && isCentered && !slices.ContainsFunc(own.Joints, isOtherJoint)
}

func constants(numbers []float64) (values []value) {
	for _, x := range numbers {
		values = append(values, lanes.Const(x))
	}
	return values
}

// Constants returns what is derived for each body, with all masses scaled.
func (r *Robot) Constants(massScale float64) (all []physics.Constants) {
	r.setMasses(lanes.Const(massScale), nil)
	for _, b := range r.bodies {
		c := physics.Constants{
			Mass:      constant(b.local.mass),
			Inertia:   constant(b.local.moment(identity).diagonal.y),
			InvWeight: constant(b.invWeight),
		}
		if dofs := b.link.dofs; len(dofs) > 0 && dofs[len(dofs)-1].Kind == physics.Hinge {
			c.JointInvWeight = constant(dofs[len(dofs)-1].invWeight)
		}
		all = append(all, c)
	}
	return all
}

// JointInertias returns the inertia that each degree of freedom meets in the reference pose,
// while all the others are free.
func (r *Robot) JointInertias() (inertias []float64) {
	r.setMasses(one, nil)
	for _, d := range r.dofs {
		inertias = append(inertias, constant(d.invWeight.Inverse()))
	}
	return inertias
}
