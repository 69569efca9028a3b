package view

import (
	"cmp"
	"math"
	"slices"
)

// farToNear returns some solids in an order in which to paint them.
//
// The order of their centres is not enough: a far leg at the front of a long trunk is nearer than
// the trunk's centre. So each solid also waits for those that it hides.
func (c *Canvas) farToNear(solids []Solid) (order []*Solid) {
	byCenter := make([]*Solid, len(solids))
	for i := range solids {
		byCenter[i] = &solids[i]
	}
	slices.SortStableFunc(byCenter, func(a, b *Solid) int {
		return cmp.Compare(c.nearness(a.At.Pos), c.nearness(b.At.Pos))
	})

	visited := make([]bool, len(solids))
	var visit func(i int)
	visit = func(i int) {
		visited[i] = true
		for j, other := range byCenter {
			if !visited[j] && c.hides(byCenter[i], other) {
				visit(j)
			}
		}
		order = append(order, byCenter[i])
	}
	for i := range byCenter {
		if !visited[i] {
			visit(i)
		}
	}
	return order
}

// hides reports whether one solid may cover some of another. It looks for the plane that best parts
// them, and the one on the camera's side is in front. Solids that overlap are parted where they overlap least.
func (c *Canvas) hides(a, b *Solid) bool {
	const tiny = 1e-9
	sight := c.towardsCamera(a.At.Pos.Add(b.At.Pos).Scale(0.5))
	between := a.At.Pos.Sub(b.At.Pos)
	sideways := between.Plus(-between.Dot(sight), sight)
	if sideways.Length() > a.Reach()+b.Reach() {
		return false
	}

	axesA, axesB := a.At.Rot.Axes(), b.At.Rot.Axes()
	var best vec
	widest := math.Inf(-1)
	for _, normal := range slices.Concat(axesA[:], axesB[:], []vec{between, axesA[2].Cross(axesB[2])}) {
		if edgeOn := normal.Cross(sight); edgeOn.Length() > tiny {
			if _, gap := part(a, b, edgeOn); gap > 0 { // They are apart in the picture.
				return false
			}
		}
		if normal.Length() <= tiny {
			continue
		}
		if towardsA, gap := part(a, b, normal); gap > widest {
			best, widest = towardsA, gap
		}
	}
	if widest < 0 && a.isStick != b.isStick {
		return b.isStick
	}
	return best.Dot(sight) > tiny && best.Dot(between) > tiny
}

// part returns the unit normal along a direction that points from b to a, and the gap between them
// along it, which is negative if they overlap.
func part(a, b *Solid, direction vec) (normal vec, gap float64) {
	normal = direction.Unit()
	between := a.At.Pos.Sub(b.At.Pos)
	if normal.Dot(between) < 0 {
		normal = normal.Scale(-1)
	}
	return normal, normal.Dot(between) - a.extent(normal.Scale(-1)) - b.extent(normal)
}

// extent returns how far a solid reaches from its origin, along a unit vector in the world.
func (s *Solid) extent(direction vec) float64 { return s.Extent(s.At.Rot.Inverse().Rotate(direction)) }
