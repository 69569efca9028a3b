package dynamics

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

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

// solidOf returns the solid that some geoms make, with all their masses scaled.
func solidOf(geoms []*geom, scale value) solid {
	var mass value
	var firstMoment vec
	for _, g := range geoms {
		own, _, _ := g.Inertia()
		mass = mass.Shift(own)
		firstMoment = firstMoment.plus(lanes.Const(own), g.center)
	}
	if isZero(mass) {
		return solid{}
	}
	center := firstMoment.scale(mass.Inverse()).snapped()
	var moment symmetric
	for _, g := range geoms {
		own, axial, transverse := g.Inertia()
		moment = moment.add(isotropic(lanes.Const(transverse))).plusPoint(lanes.Const(own), g.center.sub(center))
		if g.HalfLength > 0 {
			moment = moment.plusOuter(lanes.Const(axial-transverse), g.half.unit())
		}
	}
	s := solid{mass: mass.Mul(scale), center: center}
	s.setMoment(moment, scale)
	return s
}

func (s *solid) setMoment(moment symmetric, scale value) {
	full := moment.full()
	var entries []float64
	for _, v := range slices.Concat(full.x.values(), full.y.values(), full.z.values()) {
		entries = append(entries, constant(v))
	}
	var eigen mat.EigenSym
	eigen.Factorize(mat.NewSymDense(3, entries), true) // It converges for any finite matrix.
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)

	const rounding = 1e-14
	moments := eigen.Values(nil) // in rising order
	s.common = scale.Scale(moments[1])
	for i, principal := range moments {
		if excess := principal - moments[1]; math.Abs(excess) > rounding*moments[1] {
			axis := constVec(physics.Vec{X: vectors.At(0, i), Y: vectors.At(1, i), Z: vectors.At(2, i)})
			s.axes = append(s.axes, principalAxis{axis.snapped(), scale.Scale(excess)})
		}
	}
}

// setMasses gives the bodies and the links the mass of their geoms, times a scale.
func (r *Robot) setMasses(scale value) {
	if total := r.model.TotalMass; total != 0 {
		scale = scale.Scale(total / constant(solidOf(r.geoms, one).mass))
	}
	geomsWhere := func(belongs func(*body) bool) []*geom {
		return slices.DeleteFunc(slices.Clone(r.geoms), func(g *geom) bool { return !belongs(g.body) })
	}
	for _, b := range r.bodies {
		b.local = solidOf(geomsWhere(func(other *body) bool { return other == b }), scale)
	}
	for _, l := range r.links {
		geoms := geomsWhere(func(b *body) bool { return b.link == l })
		l.local, l.box = solidOf(geoms, scale), boxOf(solidOf(geoms, one))
	}
	r.measureInvWeights()
}

// measureInvWeights finds J·M⁻¹·Jᵀ in the reference pose, for each dof and each body's centre.
func (r *Robot) measureInvWeights() {
	r.place(constants(r.Rest))
	r.computeLoads(constants(r.Rest), make([]value, len(r.dofs)))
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
		for _, force := range []vec{identity.x, identity.y, identity.z} {
			loads := make([]twist, len(r.links))
			loads[b.link.number] = forceAt(b.link.locate(b.local.center), force)
			b.invWeight = b.invWeight.Add(invWeight(loads, make([]value, len(r.dofs))).Scale(1.0 / 3))
		}
		if r.onlySlides(b.link) {
			b.invWeight = b.local.mass.Inverse()
			for _, d := range b.link.dofs {
				d.invWeight = b.invWeight
			}
		}
	}
}

// onlySlides reports whether a link is a lone root on slides, for which MuJoCo
// takes the inverse of its mass.
func (r *Robot) onlySlides(l *link) bool {
	return l.up == r.world &&
		!slices.ContainsFunc(l.dofs, func(d *dof) bool { return d.Kind != physics.Slide }) &&
		!slices.ContainsFunc(r.links, func(other *link) bool { return other.up == l })
}

func constants(numbers []float64) (values []value) {
	for _, x := range numbers {
		values = append(values, lanes.Const(x))
	}
	return values
}

// Constants returns what is derived for each body, with all masses scaled.
func (r *Robot) Constants(massScale float64) (all []physics.Constants) {
	r.setMasses(lanes.Const(massScale))
	for _, b := range r.bodies {
		c := physics.Constants{
			Mass:      constant(b.local.mass),
			Inertia:   constant(b.local.moment(identity).diagonal.y),
			InvWeight: constant(b.invWeight),
		}
		if last := b.link.dofs[len(b.link.dofs)-1]; last.Kind == physics.Hinge {
			c.JointInvWeight = constant(last.invWeight)
		}
		all = append(all, c)
	}
	return all
}
