package view

import (
	"math"
	"slices"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/internal/physics"
)

const trunkColor = envs.Plain

// limbColors leave out those of the arrows and of the floor.
var limbColors = [...]envs.Color{envs.Blue, envs.Red, envs.Purple, envs.Teal}

// children returns the numbers of the bodies that hang from one.
func children(tree *physics.Tree, body int) (numbers []int) {
	for i, b := range tree.Bodies {
		if b.Parent == body {
			numbers = append(numbers, i)
		}
	}
	return numbers
}

// countLimbs returns how many moving chains end at or beyond a body.
func countLimbs(tree *physics.Tree, body int) (limbs int) {
	for _, child := range children(tree, body) {
		limbs += countLimbs(tree, child)
	}
	return max(limbs, min(len(tree.Bodies[body].Joints), 1))
}

// bodyColors gives the trunk one colour, and each limb another. A waist or a chest is part of the
// trunk: it lies in the middle, within some slack, and carries several limbs.
func bodyColors(tree *physics.Tree, slack float64) []envs.Color {
	poses := tree.Place(tree.Rest)
	colors := make([]envs.Color, len(tree.Bodies))
	limbs := 0
	for i, body := range tree.Bodies {
		offCenter := poses[0].Rot.Inverse().Rotate(poses[i].Pos.Sub(poses[0].Pos)).Y
		isSpine := math.Abs(offCenter) < slack && countLimbs(tree, i) > 1
		switch {
		case body.Parent == physics.World:
			colors[i] = trunkColor
		case colors[body.Parent] != trunkColor || len(body.Joints) == 0 || isSpine:
			colors[i] = colors[body.Parent]
		default:
			colors[i] = limbColors[limbs%len(limbColors)]
			limbs++
		}
	}
	return colors
}

// standIns returns geoms for what a body's own leave out, since many files have little more than
// feet. Sticks of some radius join it to its children and to its geoms. A bare part of the
// trunk gets the box that would have its inertia, and a bare limb's end a stick through its mass.
func standIns(tree *physics.Tree, number int, isTrunk bool, radius float64) (geoms []physics.Geom) {
	body := tree.Bodies[number]
	inertial := body.OwnInertial()
	isBare := len(body.Geoms) == 0 && inertial.Mass > 0
	if isBare && isTrunk {
		geoms = append(geoms, inertiaBox(inertial, radius))
	}

	var ends []vec
	for _, child := range body.Children {
		ends = append(ends, child.Pos)
	}
	if len(ends) == 0 && isBare {
		ends = append(ends, inertial.Center.Scale(2))
	}
	for _, geom := range body.Geoms {
		ends = append(ends, geom.Pos)
	}
	for _, end := range ends {
		if end.Length() > radius && leaveGap(slices.Concat(body.Geoms, geoms), end, radius/2) {
			stick := physics.Geom{Pos: end.Scale(0.5), Rot: physics.Towards(end), Radius: radius, HalfLength: end.Length() / 2}
			geoms = append(geoms, stick)
		}
	}
	return geoms
}

// inertiaBox returns the even box that has a distribution's moments, with half sides of some least size.
func inertiaBox(inertial physics.Inertial, least float64) physics.Geom {
	m := inertial.Moments
	half := func(own float64) float64 {
		return math.Sqrt(max(1.5*(m.X+m.Y+m.Z-2*own)/inertial.Mass, least*least))
	}
	sides := vec{X: half(m.X), Y: half(m.Y), Z: half(m.Z)}
	return physics.Geom{Shape: physics.Box, Pos: inertial.Center, Rot: inertial.Rot, HalfSides: sides}
}

// leaveGap reports whether some of the line from a body's origin to a point is near none of its geoms.
func leaveGap(geoms []physics.Geom, end vec, slack float64) bool {
	const pieces = 8
	for i := 1; i < pieces; i++ {
		point := end.Scale(float64(i) / pieces)
		if !slices.ContainsFunc(geoms, func(g physics.Geom) bool { return isNear(&g, point, slack) }) {
			return true
		}
	}
	return false
}

// isNear reports whether a point of a geom's body is within some slack of the geom's bounding box.
func isNear(g *physics.Geom, point vec, slack float64) bool {
	local := g.Rot.Inverse().Rotate(point.Sub(g.Pos))
	for _, axis := range [...]vec{{X: 1}, {X: -1}, {Y: 1}, {Y: -1}, {Z: 1}, {Z: -1}} {
		if local.Dot(axis) > g.Extent(axis)+slack {
			return false
		}
	}
	return true
}
