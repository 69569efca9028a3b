package dynamics

import (
	"math"

	"github.com/ppotui/ppotui/envs/internal/lanes"
)

// shape is a geom in the world. Its axis goes from center − half to center + half.
type shape struct {
	center, half       vec
	radius, halfLength float64
}

// within returns the shape along the axes of a frame.
func (s shape) within(frame matrix) shape {
	s.center, s.half = frame.transposed().times(s.center), frame.transposed().times(s.half)
	return s
}

// nearFunc is given the point of a's axis that is nearest to b, the direction from there into
// b, and the signed distance to b's surface.
type nearFunc func(near, normal vec, distance value)

// whenNearCapsule traces a call of found, for the lanes where the axis of a is less than limit
// from the capsule b.
func whenNearCapsule(g *lanes.Graph, a, b shape, limit float64, found nearFunc) {
	// ta·a.half and apart + tb·b.half are to be nearest.
	apart := b.center.sub(a.center)
	aa, bb, ab := a.halfLength*a.halfLength, b.halfLength*b.halfLength, a.half.dot(b.half)
	alongA, alongB := apart.dot(a.half), apart.dot(b.half)
	var ta, tb value
	if aa > 0 && bb > 0 {
		det := ab.Square().Neg().Shift(aa * bb)
		ta = zero.Less(det).Keep(alongA.Scale(bb).Minus(alongB, ab).Div(det).Clamp(-1, 1))
	}
	if bb > 0 {
		tb = ta.Mul(ab).Sub(alongB).Scale(1/bb).Clamp(-1, 1)
	}
	if aa > 0 {
		ta = alongA.Plus(tb, ab).Scale(1/aa).Clamp(-1, 1)
	}

	between := apart.plus(tb, b.half).plus(ta.Neg(), a.half)
	squared, reach := between.dot(between), limit+b.radius
	g.If(squared.Less(lanes.Const(reach*reach)), func() {
		const crossing = 1e-13 // Less than this is rounding, and has no direction.
		distance := squared.Sqrt()
		normal := choose(distance.Less(lanes.Const(crossing)), orElse(a.half.cross(b.half), identity.x), between)
		found(a.center.plus(ta, a.half), normal.unit(), distance.Shift(-b.radius))
	})
}

// orElse returns v, or the fallback where v is zero.
func orElse(v, fallback vec) vec { return choose(zero.Less(v.dot(v)), v, fallback) }

// separation searches for the direction along which an axis and a cylinder are furthest apart.
type separation struct {
	axis, cylinder shape
	// apart leads from the axis's centre to the cylinder's.
	apart vec
	// best holds the best direction so far, and distance its gap.
	best     cells
	distance lanes.Cell
}

// gap returns that between the two shapes' projections on a unit vector.
func (s *separation) gap(n vec) value {
	extent := n.level().length().Scale(s.cylinder.radius).Add(n.z.Abs().Scale(s.cylinder.halfLength))
	return n.dot(s.apart).Sub(n.dot(s.axis.half).Abs()).Sub(extent)
}

// try keeps a direction if it is the best so far. A zero vector gives NaN, and so never is.
func (s *separation) try(direction vec) {
	n := direction.unit()
	gap := s.gap(n)
	isBetter := s.distance.Get().Less(gap)
	s.best.set(choose(isBetter, n, vecOf(s.best.get())).values())
	s.distance.Set(isBetter.Select(gap, s.distance.Get()))
}

// toRim returns the way to the cylinder's rim, given the way to its centre and a direction that faces the rim.
func (s *separation) toRim(toCenter, facing vec) vec {
	rim := facing.level().unit().scale(lanes.Const(s.cylinder.radius))
	rim.z = facing.z.Sign().Scale(s.cylinder.halfLength)
	return toCenter.sub(rim)
}

// whenNearCylinder is [whenNearCapsule] for an upright cylinder b.
//
// The signed distance between convex shapes is the largest gap between their
// projections on any direction. That direction leads from an end of the axis to the
// cylinder's side, cap or rim, or else is at right angles to the axis.
func whenNearCylinder(g *lanes.Graph, a, b shape, limit float64, found nearFunc) {
	s := &separation{axis: a, cylinder: b, apart: b.center.sub(a.center)}
	s.best, s.distance = newCells(g, vec{}.values()), g.Cell(lanes.Const(math.Inf(-1)))
	ifNear := func(body func()) { g.If(s.distance.Get().Less(lanes.Const(limit)), body) }

	s.try(vec{z: s.apart.z.Sign()})
	ifNear(func() {
		for _, toCenter := range []vec{s.apart.add(a.half), s.apart.sub(a.half)} {
			s.try(toCenter.level())
			s.try(s.toRim(toCenter, toCenter))
		}
	})
	if a.halfLength > 0 {
		ifNear(func() {
			level := orElse(a.half.cross(identity.z), identity.x).unit()
			s.try(level.scale(level.dot(s.apart).Sign()))
			ifNear(func() { s.try(bestOnCircle(g, level, level.cross(a.half).unit(), s.gap)) })
		})
	}
	ifNear(func() {
		normal := vecOf(s.best.get())
		found(a.center.plus(s.nearestOnAxis(normal), a.half), normal, s.distance.Get())
	})
}

// nearestOnAxis returns the point that is nearest along a normal, from −1 to 1.
func (s *separation) nearestOnAxis(normal vec) value {
	if s.axis.halfLength == 0 {
		return zero
	}
	// Where the whole axis is as near, it is the point that faces the cylinder's side or its rim.
	const resolution = 1e-7 // of the search for the normal
	half := s.axis.half
	isLevel := normal.z.Abs().Less(lanes.Const(resolution))
	facesSide := isLevel.And(zero.Less(half.level().dot(half)))
	facesRim := lanes.Const(resolution).Less(normal.level().length()).AndNot(isLevel)
	along := choose(facesSide, half.level(), half)
	facing := choose(facesRim, s.toRim(s.apart, normal), s.apart)
	inside := facing.dot(along).Div(along.dot(along)).Clamp(-1, 1)

	slope := normal.dot(half)
	return slope.Abs().Less(lanes.Const(1e-9)).Select(inside, slope.Sign())
}

// bestOnCircle returns the unit vector in the plane of u and v that scores
// highest. It samples the circle, and then narrows in on the best sample.
func bestOnCircle(g *lanes.Graph, u, v vec, score func(vec) value) vec {
	const samples, halvings = 32, 24
	const spacing = 2 * math.Pi / samples
	at := func(angle value) vec {
		sin, cos := angle.Sincos()
		return u.scale(cos).plus(sin, v)
	}
	bestAngle, bestScore := g.Cell(zero), g.Cell(lanes.Const(math.Inf(-1)))
	try := func(angle value) {
		s := score(at(angle))
		isBetter := bestScore.Get().Less(s)
		bestAngle.Set(isBetter.Select(angle, bestAngle.Get()))
		bestScore.Set(isBetter.Select(s, bestScore.Get()))
	}
	g.Repeat(samples, func(i value) { try(i.Scale(spacing)) })
	step := g.Cell(lanes.Const(spacing))
	g.Repeat(halvings, func(value) {
		step.Set(step.Get().Scale(0.5))
		middle := bestAngle.Get()
		try(middle.Sub(step.Get()))
		try(middle.Add(step.Get()))
	})
	return at(bestAngle.Get())
}
