package spatial

import (
	"math"

	"github.com/ppotui/ppotui/envs/internal/physics"
)

// nearCapsule returns the point of a's axis that is nearest to the capsule b, the
// direction from there into b, and the signed distance to b's surface. If that is
// limit or more it may return any distance that is, and nothing else.
func nearCapsule(a, b *geom, limit float64) (near, normal vec, distance float64) {
	clamp := func(t float64) float64 {
		if t > 1 {
			return 1
		} else if t < -1 {
			return -1
		}
		return t
	}
	// ta·a.half and apart + tb·b.half are to be nearest.
	apart := b.center.Sub(a.center)
	aa, bb, ab := a.HalfLength*a.HalfLength, b.HalfLength*b.HalfLength, a.half.Dot(b.half)
	alongA, alongB := apart.Dot(a.half), apart.Dot(b.half)
	var ta, tb float64
	if det := aa*bb - ab*ab; det > 0 {
		ta = clamp((alongA*bb - alongB*ab) / det)
	}
	if bb > 0 {
		tb = clamp((ta*ab - alongB) / bb)
	}
	if aa > 0 {
		ta = clamp((tb*ab + alongA) / aa)
	}

	between := apart.Plus(tb, b.half).Plus(-ta, a.half)
	squared := between.Dot(between)
	if far := limit + b.Radius; squared > far*far {
		return near, normal, math.Inf(1)
	}
	const crossing = 1e-13 // Less than this is rounding, and has no direction.
	distance = math.Sqrt(squared)
	normal = between
	if distance < crossing {
		normal = a.half.Cross(b.half)
		if normal == (vec{}) {
			normal = identity.x
		}
	}
	return a.center.Plus(ta, a.half), normal.Unit(), distance - b.Radius
}

// nearCylinder is [nearCapsule] for an upright cylinder b.
//
// The signed distance between convex shapes is the largest gap between their
// projections on any direction. That direction leads from an end of the axis to the
// cylinder's side, cap or rim, or else is at right angles to the axis.
func nearCylinder(a, b *geom, limit float64) (near, normal vec, distance float64) {
	apart := b.center.Sub(a.center)
	gap := func(n vec) float64 {
		return n.Dot(apart) - math.Abs(n.Dot(a.half)) - b.Radius*math.Sqrt(n.X*n.X+n.Y*n.Y) - b.HalfLength*math.Abs(n.Z)
	}
	distance = math.Inf(-1)
	try := func(n vec) {
		n = n.Unit()
		if g := gap(n); g > distance { // A zero vector gives NaN.
			normal, distance = n, g
		}
	}
	try(vec{Z: math.Copysign(1, apart.Z)})
	for _, toCenter := range &[...]vec{apart.Add(a.half), apart.Sub(a.half)} {
		level := vec{X: toCenter.X, Y: toCenter.Y}
		try(level)
		try(toCenter.Plus(-b.Radius, level.Unit()).Sub(vec{Z: math.Copysign(b.HalfLength, toCenter.Z)}))
	}
	if a.HalfLength > 0 && distance < limit {
		level := a.half.Cross(identity.z)
		if level == (vec{}) {
			level = identity.x
		}
		level = level.Unit()
		try(level.Scale(math.Copysign(1, level.Dot(apart))))
		if distance < limit {
			try(bestOnCircle(level, level.Cross(a.half).Unit(), gap))
		}
	}

	t := math.Copysign(1, normal.Dot(a.half))
	if math.Abs(normal.Dot(a.half)) < 1e-9 && a.HalfLength > 0 {
		// The whole axis is as near along the normal, so take its point that faces the cylinder.
		facing, along := apart, a.half
		level := vec{X: normal.X, Y: normal.Y}
		switch {
		case normal.Z == 0 && (along.X != 0 || along.Y != 0): // the side
			along.Z = 0
		case normal.Z != 0 && level != vec{}: // the rim
			facing = apart.Plus(-b.Radius, level.Unit()).Sub(vec{Z: math.Copysign(b.HalfLength, normal.Z)})
		}
		t = min(max(facing.Dot(along)/along.Dot(along), -1), 1)
	}
	return a.center.Plus(t, a.half), normal, distance
}

// bestOnCircle returns the unit vector in the plane of u and v that scores
// highest. It samples the circle, and then narrows in on the best sample.
func bestOnCircle(u, v vec, score func(vec) float64) vec {
	const samples, halvings = 32, 24
	best, bestAngle, bestScore := u, 0.0, math.Inf(-1)
	try := func(angle float64) {
		sin, cos := physics.Sincos(angle)
		n := u.Scale(cos).Plus(sin, v)
		if s := score(n); s > bestScore {
			best, bestAngle, bestScore = n, angle, s
		}
	}
	step := 2 * math.Pi / samples
	for i := range samples {
		try(float64(i) * step)
	}
	for range halvings {
		step /= 2
		middle := bestAngle
		try(middle - step)
		try(middle + step)
	}
	return best
}
