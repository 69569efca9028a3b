package dynamics

import (
	"cmp"
	"math"
	"slices"

	"github.com/ppotui/ppotui/envs/internal/lanes"
	"github.com/ppotui/ppotui/envs/internal/physics"
)

// lowPoint is where a geom may touch the floor: under a ball of some radius, which may be 0.
type lowPoint struct {
	// height is that of the ball's centre, and locate traces the whole of its position.
	height value
	locate func() vec
	radius float64
}

// lowPointCount returns the length of [geom.lowPoints].
func (g *geom) lowPointCount() int {
	switch g.Shape {
	case physics.Capsule:
		return len(g.ends())
	case physics.Cylinder:
		return 4
	case physics.Ellipsoid:
		return 1
	default:
		return len(g.cornerGroups())
	}
}

// lowPoints returns where a placed geom may touch the floor.
func (g *geom) lowPoints() (points []lowPoint) {
	l := g.body.link
	switch g.Shape {
	case physics.Capsule:
		for _, end := range g.ends() {
			points = append(points, lowPoint{l.heightOf(end), func() vec { return l.locate(end) }, g.Radius})
		}
	case physics.Cylinder:
		for _, point := range g.rimPoints() {
			points = append(points, lowPointAt(point))
		}
	case physics.Ellipsoid:
		points = append(points, lowPointAt(g.ellipsoidBottom()))
	default:
		for _, group := range g.cornerGroups() {
			points = append(points, l.lowestOf(group))
		}
	}
	return points
}

func lowPointAt(point vec) lowPoint {
	return lowPoint{height: point.z, locate: func() vec { return point }}
}

// lowestBound returns a height that no part of a placed geom is below: that of a box round it.
func (g *geom) lowestBound() value {
	l := g.body.link
	up := l.frame.transposed().z
	middle, depth := g.pose.Pos, zero
	for i, axis := range g.pose.Rot.Axes() {
		local := physics.Quat{}.Axes()[i]
		ahead, behind := g.Extent(local), g.Extent(local.Scale(-1))
		middle = middle.Plus((ahead-behind)/2, axis)
		depth = depth.Add(up.dot(snapped(axis.Scale((ahead + behind) / 2))).Abs())
	}
	return l.heightOf(snapped(middle)).Sub(depth)
}

// ends returns the centres of a capsule's one or two balls, in its link's frame.
func (g *geom) ends() []vec {
	if g.HalfLength == 0 {
		return []vec{g.center}
	}
	return []vec{g.center.add(g.half).snapped(), g.center.sub(g.half).snapped()}
}

// rimPoints returns the lowest point of each of a cylinder's rims, and two more that make a
// triangle with the first on the lower rim.
func (g *geom) rimPoints() []vec {
	l, axes := g.body.link, g.pose.Rot.Axes()
	axis := l.frame.times(snapped(axes[2]))
	axis = axis.scale(axis.z.Neg().Sign()) // towards the lower rim
	down := axis.scale(axis.z).sub(identity.z)
	isTilted := lanes.Const(1e-15).LessOrEqual(down.length())
	down = choose(isTilted, down.unit(), l.frame.times(snapped(axes[0])))

	center, radius, halfLength := l.locate(g.center), lanes.Const(g.Radius), lanes.Const(g.HalfLength)
	lower, upper := center.plus(halfLength, axis), center.plus(halfLength.Neg(), axis)
	base := lower.plus(radius.Scale(-0.5), down)
	side := down.cross(axis).unit().scale(radius.Scale(math.Sqrt(3) / 2))
	return []vec{lower.plus(radius, down), upper.plus(radius, down), base.add(side), base.sub(side)}
}

func (g *geom) ellipsoidBottom() vec {
	l, axes, radii := g.body.link, g.pose.Rot.Axes(), g.HalfSides
	radius := func(axis physics.Vec, length float64) vec { return l.frame.times(snapped(axis.Scale(length))) }
	fromBall := matrix{radius(axes[0], radii.X), radius(axes[1], radii.Y), radius(axes[2], radii.Z)}
	return l.locate(g.center).sub(fromBall.times(fromBall.transposed().z.unit()))
}

// cornerGroups returns a box's or a hull's corners in its link's frame, in a few groups.
// Only the lowest of each can touch.
func (g *geom) cornerGroups() (groups [][]vec) {
	local := diagonals(g.HalfSides)
	if g.Shape == physics.Hull {
		local = octants(g.Vertices)
	}
	for _, corners := range local {
		var group []vec
		for _, corner := range corners {
			group = append(group, snapped(g.pose.Locate(corner)))
		}
		groups = append(groups, group)
	}
	return groups
}

// diagonals returns a box's four pairs of opposite corners.
func diagonals(half physics.Vec) (pairs [][]physics.Vec) {
	for _, x := range []float64{-half.X, half.X} {
		for _, y := range []float64{-half.Y, half.Y} {
			corner := physics.Vec{X: x, Y: y, Z: half.Z}
			pairs = append(pairs, []physics.Vec{corner, corner.Scale(-1)})
		}
	}
	return pairs
}

// octants splits some vertices by their three principal planes, so that the corners of a flat sole are
// in different parts, whichever side of the hull it is.
func octants(vertices []physics.Vec) [][]physics.Vec {
	var points []physics.Inertial
	for _, v := range vertices {
		points = append(points, physics.Inertial{Mass: 1, Center: v})
	}
	cloud := physics.Weld(points...)
	axes := cloud.Rot.Axes()
	parts := make([][]physics.Vec, 8)
	for _, v := range vertices {
		side := func(axis physics.Vec) int { return max(0, cmp.Compare(v.Sub(cloud.Center).Dot(axis), 0)) }
		part := 4*side(axes[2]) + 2*side(axes[1]) + side(axes[0])
		parts[part] = append(parts[part], v)
	}
	return slices.DeleteFunc(parts, func(part []physics.Vec) bool { return len(part) == 0 })
}

// lowestOf returns the lowest of some points of a placed link.
func (l *link) lowestOf(points []vec) lowPoint {
	lowest, height := points[0], l.heightOf(points[0])
	for _, point := range points[1:] {
		own := l.heightOf(point)
		lowest = choose(own.Less(height), point, lowest)
		height = own.Min(height)
	}
	return lowPoint{height: height, locate: func() vec { return l.locate(lowest) }}
}
