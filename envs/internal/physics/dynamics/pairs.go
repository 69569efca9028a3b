package dynamics

import (
	"fmt"
	"slices"

	"github.com/ppotui/ppotui/envs/internal/lanes"
	"github.com/ppotui/ppotui/envs/internal/physics"
)

// pair is two geoms that can touch. Only b may be a cylinder.
type pair struct {
	a, b   *geom
	margin float64
	// friction is 0 for a contact that only pushes.
	friction value
	spring   spring
}

// pairGroup is the pairs between the same two links.
type pairGroup struct {
	pairs []*pair
	// bounds, unless it is nil, is two capsules that touch whenever any of the pairs does.
	bounds *pair
}

// checkPair returns an error for a contact between two geoms that cannot be simulated.
func (r *Robot) checkPair(c physics.Contact) error {
	if c.A == physics.Floor {
		return nil
	}
	a, b := r.orderedGeoms(c)
	if a.Shape != physics.Capsule || b.Shape != physics.Capsule && b.Shape != physics.Cylinder {
		return fmt.Errorf("geoms %q and %q have shapes that cannot touch each other", a.Name, b.Name)
	}
	if c.Surface.Dimensions > 3 {
		return fmt.Errorf("geoms %q and %q can have no friction against spinning or rolling", a.Name, b.Name)
	}
	return nil
}

// orderedGeoms returns a contact's geoms, with any cylinder second.
func (r *Robot) orderedGeoms(c physics.Contact) (a, b *geom) {
	a, b = r.geoms[min(c.A, c.B)], r.geoms[max(c.A, c.B)]
	if a.Shape == physics.Cylinder {
		return b, a
	}
	return a, b
}

func (r *Robot) planPairs(frictionScale value, slots int) {
	count, dimensions := 0, 1
	for _, c := range r.model.Contacts {
		if c.A == physics.Floor {
			continue
		}
		a, b := r.orderedGeoms(c)
		p := &pair{a: a, b: b, margin: c.Surface.Margin}
		if c.Surface.Dimensions > 1 {
			p.friction = frictionOf(c.Surface.Sliding, frictionScale)
		}
		p.spring = r.pyramidSpring(c.Surface, p.friction, a.body.invWeight.Add(b.body.invWeight))
		r.addToGroup(p)
		count++
		dimensions = max(dimensions, c.Surface.Dimensions)
	}
	for _, group := range r.pairs {
		group.bound()
	}
	for range min(slots, count) {
		r.pairSlots = append(r.pairSlots, &pairSlot{pyramid: newPyramid(r.g, dimensions)})
	}
}

func (r *Robot) addToGroup(p *pair) {
	i := slices.IndexFunc(r.pairs, func(group *pairGroup) bool {
		first := group.pairs[0]
		return first.a.body.link == p.a.body.link && first.b.body.link == p.b.body.link
	})
	if i < 0 {
		i = len(r.pairs)
		r.pairs = append(r.pairs, &pairGroup{})
	}
	r.pairs[i].pairs = append(r.pairs[i].pairs, p)
}

// bound gives the group its bounds, if it has enough pairs to gain by them.
func (group *pairGroup) bound() {
	const leastPairs = 4
	if len(group.pairs) < leastPairs {
		return
	}
	var first, second []*geom
	group.bounds = &pair{}
	for _, p := range group.pairs {
		first, second = append(first, p.a), append(second, p.b)
		group.bounds.margin = max(group.bounds.margin, p.margin)
	}
	group.bounds.a, group.bounds.b = capsuleRound(first), capsuleRound(second)
}

// capsuleRound returns a capsule that holds some capsules and cylinders of one link. Its axis
// joins the two of their ends that are furthest apart.
func capsuleRound(geoms []*geom) *geom {
	var ends []physics.Vec
	for _, g := range geoms {
		ends = append(ends, g.pose.Locate(physics.Vec{Z: g.HalfLength}), g.pose.Locate(physics.Vec{Z: -g.HalfLength}))
	}
	from, span := ends[0], physics.Vec{}
	for _, a := range ends {
		for _, b := range ends {
			if b.Sub(a).Length() > span.Length() {
				from, span = a, b.Sub(a)
			}
		}
	}
	pose := physics.Pose{Pos: from.Plus(0.5, span), Rot: physics.Towards(span)}
	axis := pose.Rot.Rotate(physics.Vec{Z: 1})
	capsule := &physics.Geom{HalfLength: span.Length() / 2}
	for i, end := range ends {
		const rounding = 1e-9
		offAxis := end.Sub(from).Cross(axis).Length()
		capsule.Radius = max(capsule.Radius, offAxis+geoms[i/2].Radius+rounding)
	}
	return newGeom(capsule, geoms[0].body, pose)
}

// placed returns a capsule or a cylinder where its link is now.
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
	for _, group := range r.pairs {
		r.collideGroup(group, func(record pairRecord) {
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

// collideGroup traces a call of found for each pair, in the lanes where it touches.
func (r *Robot) collideGroup(group *pairGroup, found func(pairRecord)) {
	collideEach := func() {
		for _, p := range group.pairs {
			r.whenTouching(p, func(near, normal vec, distance value) {
				found(p.record(near, normal, distance.Shift(-p.a.Radius)))
			})
		}
	}
	if group.bounds == nil {
		collideEach()
		return
	}
	r.whenTouching(group.bounds, func(vec, vec, value) { collideEach() })
}

func (r *Robot) whenTouching(p *pair, found nearFunc) {
	a, b := p.a.placed(), p.b.placed()
	apart, reach := b.center.sub(a.center), p.a.Reach()+p.b.Reach()+p.margin
	r.g.If(apart.dot(apart).LessOrEqual(lanes.Const(reach*reach)), func() {
		if p.b.Shape == physics.Capsule {
			whenNearCapsule(r.g, a, b, a.radius+p.margin, found)
			return
		}
		frame := p.b.body.link.frame.timesMatrix(matrixOf(p.b.pose.Rot))
		whenNearCylinder(r.g, a.within(frame), b.within(frame), a.radius+p.margin, func(near, normal vec, distance value) {
			found(frame.times(near), frame.times(normal), distance)
		})
	})
}

// record describes a contact, given the point of a's axis that is nearest to b.
func (p *pair) record(near, normal vec, gap value) pairRecord {
	a, b := p.a.body, p.b.body
	weight, restAccel := p.spring.at(gap.Neg().Shift(p.margin))
	numbers := func(a, b int) [2]value { return [2]value{lanes.Const(float64(a)), lanes.Const(float64(b))} }
	return pairRecord{
		point:     near.plus(gap.Scale(0.5).Shift(p.a.Radius), normal),
		normal:    normal,
		weight:    weight,
		restAccel: restAccel,
		damping:   lanes.Const(p.spring.damping),
		friction:  p.friction,
		links:     numbers(a.link.number, b.link.number),
		bodies:    numbers(a.number, b.number),
	}
}
