package dynamics

import (
	"math"
	"slices"

	"github.com/ppotui/ppotui/envs/internal/lanes"
)

// pair is two geoms that can touch, without friction. Only b may be a cylinder.
type pair struct {
	a, b   *geom
	margin float64
	spring spring
}

// pairSlot is one contact between two links. A robot has many pairs and few of them touch, so
// each lane gathers its own into a few slots. Which links a slot joins differs from lane to lane.
type pairSlot struct {
	row
	used mask
	// These, and the row's values, can be used only in an If on used. load is on b, for a
	// unit of force, and the opposite is on a.
	load   twist
	record pairRecord
	// signs has, for each link, 1 if it is b's, −1 if it is a's, and otherwise 0.
	signs []value
}

// pairRecord is what a pair that touches writes to a slot.
type pairRecord struct {
	point, normal     vec
	weight, reference value
	// These are the numbers of a's and b's.
	links, bodies [2]value
}

func (p *pairRecord) values() []value {
	return slices.Concat(p.point.values(), p.normal.values(), []value{p.weight, p.reference}, p.links[:], p.bodies[:])
}

func pairRecordOf(v []value) pairRecord {
	return pairRecord{vecOf(v), vecOf(v[3:]), v[6], v[7], [2]value(v[8:]), [2]value(v[10:])}
}

// signOf returns 1 where number is the second of two, −1 where it is the first, and otherwise 0.
func signOf(number int, among [2]value) value {
	is := func(v value) value { return v.Equal(lanes.Const(float64(number))).Keep(one) }
	return is(among[1]).Sub(is(among[0]))
}

func (r *Robot) planPairs(slots int) {
	if !r.model.SelfCollision {
		return
	}
	for i, second := range r.geoms {
		for _, first := range r.geoms[:i] {
			a, b := first, second
			if a.Flat {
				a, b = b, a
			}
			if !canTouch(a, b) {
				continue
			}
			surface := a.Surface.Combine(b.Surface)
			spring := newSpring(surface.Softness, r.model.Timestep, a.body.invWeight.Add(b.body.invWeight))
			r.pairs = append(r.pairs, &pair{a: a, b: b, margin: surface.Margin, spring: spring})
		}
	}
	for range min(slots, len(r.pairs)) {
		r.pairSlots = append(r.pairSlots, &pairSlot{row: row{slack: r.g.Flag(mask{})}})
	}
}

func canTouch(a, b *geom) bool {
	first, second := a.body.link, b.body.link
	areNeighbours := first == second || first == second.up || second == first.up
	return !a.NoContact && !b.NoContact && !a.Flat && !areNeighbours
}

// reach returns the distance from the centre to the furthest point.
func (g *geom) reach() float64 {
	if g.Flat {
		return math.Hypot(g.HalfLength, g.Radius)
	}
	return g.HalfLength + g.Radius
}

// placed returns the geom where its link is now.
func (g *geom) placed() shape {
	l := g.body.link
	return shape{center: l.locate(g.center), half: l.frame.times(g.half), radius: g.Radius, halfLength: g.HalfLength}
}

// collidePairs fills the slots with the pairs that touch, in order, for as long as there is room.
func (r *Robot) collidePairs() {
	if len(r.pairs) == 0 {
		return
	}
	count := r.g.Cell(zero)
	var records []cells
	for range r.pairSlots {
		records = append(records, newCells(r.g, new(pairRecord).values()))
	}
	for _, p := range r.pairs {
		r.collide(p, func(record pairRecord) {
			values, free := record.values(), count.Get()
			for i, slot := range records {
				r.g.If(free.Equal(lanes.Const(float64(i))), func() { slot.set(values) })
			}
			count.Add(one)
		})
	}

	r.pairCount = count.Get()
	for i, s := range r.pairSlots {
		s.used = lanes.Const(float64(i)).Less(r.pairCount)
		r.g.If(s.used, func() { s.fill(pairRecordOf(records[i].get()), r.links) })
	}
	r.constrained = r.constrained.Or(r.pairSlots[0].used)
}

// collide traces a call of found, for the lanes where a pair touches.
func (r *Robot) collide(p *pair, found func(pairRecord)) {
	a, b := p.a.placed(), p.b.placed()
	apart, reach := b.center.sub(a.center), p.a.reach()+p.b.reach()+p.margin
	r.g.If(apart.dot(apart).LessOrEqual(lanes.Const(reach*reach)), func() {
		whenWithin := whenNearCapsule
		if p.b.Flat {
			whenWithin = whenNearCylinder
		}
		whenWithin(r.g, a, b, a.radius+p.margin, func(near, normal vec, distance value) {
			found(p.record(near, normal, distance.Shift(-a.radius)))
		})
	})
}

// record describes a contact, given the point of a's axis that is nearest to b.
func (p *pair) record(near, normal vec, gap value) pairRecord {
	a, b := p.a.body, p.b.body
	point := near.plus(gap.Scale(0.5).Shift(p.a.Radius), normal)
	weight, restAccel := p.spring.at(gap.Neg().Shift(p.margin))
	relative := b.link.velocity.plus(one.Neg(), a.link.velocity)
	numbers := func(a, b int) [2]value { return [2]value{lanes.Const(float64(a)), lanes.Const(float64(b))} }
	return pairRecord{
		point:     point,
		normal:    normal,
		weight:    weight,
		reference: p.spring.reference(restAccel, normal.dot(relative.at(point))),
		links:     numbers(a.link.number, b.link.number),
		bodies:    numbers(a.number, b.number),
	}
}

func (s *pairSlot) fill(record pairRecord, links []*link) {
	s.record = record
	s.weight, s.reference = record.weight, record.reference
	s.load = forceAt(record.point, record.normal)
	s.signs = nil
	for _, l := range links {
		s.signs = append(s.signs, signOf(l.number, record.links))
	}
}

// along returns J·a, once the system is solved.
func (s *pairSlot) along(links []*link) value {
	var relative twist
	for i, l := range links {
		relative = relative.plus(s.signs[i], l.accel)
	}
	return s.load.dot(relative)
}
