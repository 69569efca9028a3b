package spatial

import (
	"math"
	"slices"

	"github.com/ppotui/ppotui/envs/internal/physics"
)

// weigh gives the bodies and the links the mass of their geoms.
func (s *Sim) weigh(totalMass float64) {
	scale := 1.0
	if totalMass != 0 {
		sum := 0.0
		for i := range s.geoms {
			mass, _, _ := s.geoms[i].Inertia()
			sum += mass
		}
		scale = totalMass / sum
	}
	for i := range s.geoms {
		g := &s.geoms[i]
		g.Density *= scale
		mass, axial, transverse := g.Inertia()
		part := solid{mass, g.Center, symmetric{diagonal: vec{X: transverse, Y: transverse, Z: transverse}}}
		part.moment.addOuter(g.Axis.Scale(axial-transverse), g.Axis)
		g.body.local.add(&part)
		g.link.local.add(&part)
	}
	for i := range s.links {
		s.links[i].drag = newDrag(&s.links[i].local, s.fluid)
	}
}

// measureInvWeights finds how readily each body gives way in the reference pose,
// which sets the scale of its constraints, and returns the same for each dof.
func (s *Sim) measureInvWeights() []float64 {
	s.place(s.Qpos)
	s.move(s.Qpos, s.Qvel)
	s.unconstrain()
	s.eliminate()
	efforts := make([]float64, len(s.dofs))
	give := func(d *dof, effort float64, load twist) float64 { // J·M⁻¹·Jᵀ
		clear(efforts)
		efforts[d.index] = effort
		load.add(-effort*d.yield, &d.reaction)
		if effort != 0 {
			d = d.up
		}
		climb(efforts, d, load)
		return s.product(efforts, efforts)
	}

	ofDOFs := make([]float64, len(s.dofs))
	for i := range s.dofs {
		ofDOFs[i] = give(&s.dofs[i], 1, twist{})
	}
	for i := range s.bodies {
		b := &s.bodies[i]
		l := b.link
		b.Mass, b.Inertia = b.local.mass, b.local.moment.diagonal.Y
		for _, force := range []vec{identity.x, identity.y, identity.z} {
			b.InvWeight += give(l.last(), 0, twist{l.anchor.Add(b.local.center).Cross(force), force}) / 3
		}
		if d := l.last(); d.Kind == physics.Hinge {
			b.JointInvWeight = ofDOFs[d.index]
		}
		if s.onlySlides(l) {
			b.InvWeight = 1 / b.Mass
			for k := range l.dofs {
				ofDOFs[l.dofs[k].index] = b.InvWeight
			}
		}
	}
	return ofDOFs
}

// onlySlides reports whether a link is a lone root on slides, for which MuJoCo
// takes the inverse of its mass.
func (s *Sim) onlySlides(l *link) bool {
	return l.up == &s.world &&
		!slices.ContainsFunc(l.dofs, func(d dof) bool { return d.Kind != physics.Slide }) &&
		!slices.ContainsFunc(s.links, func(other link) bool { return other.up == l })
}

// planConstraints gives every possible constraint its law and its row numbers,
// and returns the number of rows.
func (s *Sim) planConstraints(model *physics.Model, dofInvWeights []float64) (rows int) {
	claim := func(n int) int {
		rows += n
		return rows - n
	}
	for i := range s.dofs {
		if d := &s.dofs[i]; d.Limited() {
			d.limit, d.row = d.Limit.Spring(s.timestep, dofInvWeights[i]), claim(1)
			s.limited = append(s.limited, d)
		}
	}
	for i := range s.geoms {
		if g := &s.geoms[i]; !g.Ghost {
			s.solids = append(s.solids, g)
		}
	}
	for _, g := range s.solids {
		if g.Flat || model.Floor == nil {
			continue
		}
		s.floorHeight, g.floor = model.Floor.Height, g.Surface.Meet(model.Floor.Surface)
		invWeight := g.body.InvWeight
		if g.floor.Friction > 0 {
			invWeight = physics.PyramidInvWeight(invWeight, g.floor.Friction)
		}
		g.spring, g.row = g.floor.Softness.Spring(s.timestep, invWeight), claim(2*pyramidRows)
		s.grounded = append(s.grounded, g)
	}
	for i := range s.solids {
		for k := range i {
			a, b := s.solids[k], s.solids[i]
			if a.Flat {
				a, b = b, a
			}
			if !model.SelfCollision || a.Flat || a.link == b.link || a.link == b.link.up || b.link == a.link.up {
				continue
			}
			surface := a.Surface.Meet(b.Surface)
			s.pairs = append(s.pairs, pair{
				a: a, b: b, margin: surface.Margin, reach: a.reach() + b.reach() + surface.Margin,
				spring: surface.Softness.Spring(s.timestep, a.body.InvWeight+b.body.InvWeight), row: claim(1),
			})
		}
	}
	return rows
}

// reach returns the distance from the centre to the furthest point.
func (g *geom) reach() float64 {
	if g.Flat {
		return math.Hypot(g.HalfLength, g.Radius)
	}
	return g.HalfLength + g.Radius
}
