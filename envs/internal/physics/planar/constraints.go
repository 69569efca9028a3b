package planar

import (
	"math"

	"github.com/ppotui/ppotui/envs/internal/physics"
)

// pyramidRows is the size of a friction pyramid in the plane. Two of its four
// edges lean out of the plane, and act as one along the normal.
const pyramidRows = 3

type rowKind uint8

const (
	floorRow rowKind = iota // between a link and the world
	limitRow                // between a link and its parent, in spin alone
	pairRow                 // between any two links
)

// row is a one-sided soft constraint. It costs ½·weight·min(0, J·a − reference)².
type row struct {
	kind  rowKind
	slack *bool // in Sim.Slack
	// J is the load that a unit of the row's force puts on each of two links.
	body, other       *body
	onBody, onOther   spatial
	weight, reference float64
}

// acceleration returns J·a, once the system is solved.
func (r *row) acceleration() float64 {
	return r.onBody.dot(r.body.x) + r.onOther.dot(r.other.x)
}

// apply adds Jᵀ·force to the system's loads.
func (r *row) apply(force float64) {
	r.body.x = r.body.x.plus(force, r.onBody)
	r.other.x = r.other.x.plus(force, r.onOther)
}

// addRow starts a row, whose loads and reference the caller then sets.
func (s *Sim) addRow(kind rowKind, id int, b, other *body) *row {
	s.rows = s.rows[:len(s.rows)+1]
	r := &s.rows[len(s.rows)-1]
	r.kind = kind
	r.slack = &s.Slack[id]
	r.body, r.other = b, other
	return r
}

func (r *row) setReference(spring *physics.Spring, weight, restAccel float64) {
	speed := r.onBody.dot(r.body.velocity) + r.onOther.dot(r.other.velocity)
	r.weight = weight
	r.reference = spring.Reference(restAccel, speed)
}

// addLimitRows adds a row for each hinge that is past an end of its range.
func (s *Sim) addLimitRows(qpos []float64) {
	for _, i := range s.robot.limited {
		b := &s.bodies[i]
		depth, inward := b.Violation(qpos[i+hingeOffset])
		if depth > 0 {
			inward *= b.sign
			weight, restAccel := b.limit.At(depth)
			r := s.addRow(limitRow, b.row, b, b.up)
			r.onBody, r.onOther = spatial{angular: inward}, spatial{angular: -inward}
			r.setReference(&b.limit, weight, restAccel)
		}
	}
}

// collideFloor collides the sphere at each end of each capsule with the floor.
func (s *Sim) collideFloor() {
	geoms, bodies := s.robot.geoms, s.bodies
	centers := s.centers[:len(geoms)]
	for i := range geoms {
		g := &geoms[i]
		b := &bodies[g.link]
		center, half := b.anchor.add(g.center.turn(b.heading)), g.half.turn(b.heading)
		centers[i] = center
		touching := g.radius + g.floor.Margin
		if center.Z+half.Z < touching {
			s.addPyramid(b, g, center.add(half), g.row)
		}
		if center.Z-half.Z < touching {
			s.addPyramid(b, g, center.sub(half), g.row+pyramidRows)
		}
	}
}

func (s *Sim) addPyramid(b *body, g *geom, end Vec, id int) {
	gap := end.Z - g.radius
	arm := Vec{end.X, gap / 2}.sub(b.anchor) // midway between the surfaces
	weight, restAccel := g.spring.At(g.floor.Margin - gap)
	for i := range g.pyramid {
		edge := &g.pyramid[i]
		load := forceAt(arm, edge.direction)
		r := s.addRow(floorRow, id+i, b, &s.bodies[world])
		r.onBody, r.onOther = load, spatial{}
		r.weight = edge.count * weight
		r.reference = g.spring.Reference(restAccel, load.dot(b.velocity))
	}
}

// collideSelf collides the robot's capsules with each other, without friction.
func (s *Sim) collideSelf() {
	pairs, centers := s.robot.pairs, s.centers
	for i := range pairs {
		p := &pairs[i]
		if apart := centers[p.b].sub(centers[p.a]); apart.dot(apart) <= p.reach*p.reach {
			s.collide(p)
		}
	}
}

func (s *Sim) collide(p *pair) {
	a, b := &s.robot.geoms[p.a], &s.robot.geoms[p.b]
	bodyA, bodyB := &s.bodies[a.link], &s.bodies[b.link]
	centerA, halfA := bodyA.locate(a)
	centerB, halfB := bodyB.locate(b)
	ta, tb, crossed := closest(centerB.sub(centerA), halfA, halfB)
	nearA := centerA.add(halfA.scale(ta))
	between := centerB.add(halfB.scale(tb)).sub(nearA)
	distance := math.Sqrt(between.dot(between))
	gap := distance - a.radius - b.radius
	// Where the axes cross, the normal is out of the plane and moves nothing.
	if gap >= p.margin || crossed || distance == 0 {
		return
	}
	normal := between.scale(1 / distance)
	point := nearA.add(normal.scale(a.radius + gap/2))
	weight, restAccel := p.spring.At(p.margin - gap)
	r := s.addRow(pairRow, p.row, bodyB, bodyA)
	r.onBody = forceAt(point.sub(bodyB.anchor), normal)
	r.onOther = forceAt(point.sub(bodyA.anchor), normal.scale(-1))
	r.setReference(&p.spring, weight, restAccel)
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
