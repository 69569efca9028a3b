package planar

import (
	"math"

	"github.com/ppotui/ppotui/internal/physics"
)

// pyramidRows is the size of a friction pyramid in the plane. Two of its four
// edges lean out of the plane, and act as one along the normal.
const pyramidRows = 3

// row is a one-sided soft constraint. It costs ½·weight·min(0, J·a − reference)².
type row struct {
	jacobian          vector
	weight, reference float64
	id                int // its place in Sim.slack
}

// addRow starts a row whose Jacobian the caller fills before it calls aim.
func (s *Sim) addRow(id int, weight float64) *row {
	s.rows = s.rows[:len(s.rows)+1]
	r := &s.rows[len(s.rows)-1]
	r.jacobian, r.weight, r.id = vector{}, weight, id
	return r
}

func (s *Sim) aim(r *row, spring *physics.Spring, push float64) {
	r.reference = spring.Reference(push, r.jacobian.dot(&s.velocity, s.dof))
}

// actOnJoints applies motors, springs, dampers and limits.
func (s *Sim) actOnJoints(qpos, qvel *vector) {
	for i := range s.robot.links {
		l := &s.robot.links[i]
		q, v := qpos[firstHinge+i], qvel[firstHinge+i]
		s.force.addHinge(i, l.parent, l.sign*(s.torque[i]-l.Damping*v-l.Stiffness*q))

		depth, outward := l.Range[0]-q, l.sign
		if q > l.Range[1] {
			depth, outward = q-l.Range[1], -l.sign
		}
		if depth > 0 && l.Limited() {
			weight, push := l.limit.At(depth)
			r := s.addRow(l.limitRow, weight)
			r.jacobian.addHinge(i, l.parent, outward)
			s.aim(r, &l.limit, push)
		}
	}
}

// touchFloor collides the sphere at each end of each capsule with the floor.
func (s *Sim) touchFloor() {
	for i := range s.robot.geoms {
		g := &s.robot.geoms[i]
		center, half := s.locate(g)
		touching := g.radius + g.floor.Margin
		if center.Z+half.Z < touching {
			s.addPyramid(g, center.add(half), g.row)
		}
		if center.Z-half.Z < touching {
			s.addPyramid(g, center.sub(half), g.row+pyramidRows)
		}
	}
}

func (s *Sim) addPyramid(g *geom, end Vec, id int) {
	gap := end.Z - g.radius
	arm := Vec{end.X, gap / 2}.sub(s.poses[g.link].anchor) // midway between the surfaces
	weight, push := g.spring.At(g.floor.Margin - gap)
	mu := g.floor.Friction
	for i, edge := range &[pyramidRows]struct{ lean, count float64 }{{mu, 1}, {-mu, 1}, {0, 2}} {
		r := s.addRow(id+i, edge.count*weight)
		s.addJacobian(&r.jacobian, g.link, arm, Vec{edge.lean, 1})
		s.aim(r, &g.spring, push)
	}
}

// touchSelf collides the robot's capsules with each other.
func (s *Sim) touchSelf() {
	for i := range s.robot.pairs {
		p := &s.robot.pairs[i]
		a, b := &s.robot.geoms[p.a], &s.robot.geoms[p.b]
		centerA, halfA := s.locate(a)
		centerB, halfB := s.locate(b)
		apart, reach := centerB.sub(centerA), a.reach+b.reach+p.margin
		if apart.dot(apart) > reach*reach {
			continue
		}
		ta, tb, crossed := closest(apart, halfA, halfB)
		between := apart.add(halfB.scale(tb)).sub(halfA.scale(ta))
		distance := math.Sqrt(between.dot(between))
		gap := distance - a.radius - b.radius
		// Where the axes cross, the normal is out of the plane and moves nothing.
		if gap >= p.margin || crossed || distance == 0 {
			continue
		}
		normal := between.scale(1 / distance)
		point := centerA.add(halfA.scale(ta)).add(normal.scale(a.radius + gap/2))
		weight, push := p.spring.At(p.margin - gap)
		r := s.addRow(p.row, weight)
		s.addJacobian(&r.jacobian, b.link, point.sub(s.poses[b.link].anchor), normal)
		s.addJacobian(&r.jacobian, a.link, point.sub(s.poses[a.link].anchor), normal.scale(-1))
		s.aim(r, &p.spring, push)
	}
}

// closest returns the ta and tb in [−1, 1] that bring ta·a nearest to
// apart + tb·b, and whether the two segments cross there.
func closest(apart, a, b Vec) (ta, tb float64, crossed bool) {
	clamp := func(t float64) float64 { return min(max(t, -1), 1) }
	if sine := a.cross(b); sine != 0 {
		ta, tb = apart.cross(b)/sine, apart.cross(a)/sine
		if math.Abs(ta) <= 1 && math.Abs(tb) <= 1 {
			return ta, tb, true
		}
	}
	tb = clamp(a.scale(clamp(ta)).sub(apart).dot(b) / b.dot(b))
	ta = clamp(apart.add(b.scale(tb)).dot(a) / a.dot(a))
	return ta, tb, false
}
