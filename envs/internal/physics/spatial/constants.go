package spatial

import (
	"math"
	"slices"

	"github.com/ppotui/ppotui/envs/internal/physics"
)

// computeMasses gives the bodies and the links the mass of their geoms.
func (s *Sim) computeMasses(totalMass float64) {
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

// measureInvWeights finds each body's acceleration under a unit force in the reference
// pose, which sets the scale of its constraints. It returns the same for each dof.
func (s *Sim) measureInvWeights() []float64 {
	s.forwardKinematics(s.Qpos)
	s.computeLoads(s.Qpos, s.Qvel)
	s.buildFreeSystem()
	s.eliminate()
	efforts := make([]float64, len(s.dofs))
	invWeight := func(d *dof, effort float64, load twist) float64 { // J·M⁻¹·Jᵀ
		clear(efforts)
		efforts[d.index] = effort
		load.add(-effort*d.invInertia, &d.reaction)
		if effort != 0 {
			d = d.up
		}
		propagateLoad(efforts, d, load)
		return s.product(efforts, efforts)
	}

	ofDOFs := make([]float64, len(s.dofs))
	for i := range s.dofs {
		ofDOFs[i] = invWeight(&s.dofs[i], 1, twist{})
	}
	for i := range s.bodies {
		b := &s.bodies[i]
		l := b.link
		b.Mass, b.Inertia = b.local.mass, b.local.moment.diagonal.Y
		for _, force := range []vec{identity.x, identity.y, identity.z} {
			b.InvWeight += invWeight(l.last(), 0, twist{l.anchor.Add(b.local.center).Cross(force), force}) / 3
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

// planConstraints gives every possible constraint its spring and its row numbers,
// and returns the number of rows.
func (s *Sim) planConstraints(model *physics.Model, dofInvWeights []float64) (rows int) {
	reserveRows := func(n int) int {
		rows += n
		return rows - n
	}
	for i := range s.dofs {
		if d := &s.dofs[i]; d.Limited() {
			d.limit = d.Limit.Spring(s.timestep, dofInvWeights[i])
			d.row = reserveRows(1)
			s.limited = append(s.limited, d)
		}
	}
	for i := range s.geoms {
		if g := &s.geoms[i]; !g.NoContact {
			s.colliding = append(s.colliding, g)
		}
	}
	for _, g := range s.colliding {
		if g.Flat || model.Floor == nil {
			continue
		}
		s.floorHeight = model.Floor.Height
		g.floor = g.Surface.Combine(model.Floor.Surface)
		invWeight := g.body.InvWeight
		if g.floor.Friction > 0 {
			invWeight = physics.PyramidInvWeight(invWeight, g.floor.Friction)
		}
		g.spring = g.floor.Softness.Spring(s.timestep, invWeight)
		g.row = reserveRows(2 * pyramidRows)
		s.floorGeoms = append(s.floorGeoms, g)
	}
	for i := range s.colliding {
		for k := range i {
			a, b := s.colliding[k], s.colliding[i]
			if a.Flat {
				a, b = b, a
			}
			if !model.SelfCollision || a.Flat || a.link == b.link || a.link == b.link.up || b.link == a.link.up {
				continue
			}
			surface := a.Surface.Combine(b.Surface)
			s.pairs = append(s.pairs, pair{
				a: a, b: b, margin: surface.Margin, reach: a.reach() + b.reach() + surface.Margin,
				spring: surface.Softness.Spring(s.timestep, a.body.InvWeight+b.body.InvWeight), row: reserveRows(1),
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
