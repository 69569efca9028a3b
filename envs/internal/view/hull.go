package view

import (
	"cmp"
	"slices"

	"github.com/ppotui/ppotui/envs"
)

// convexHull returns the corners of some points' hull, anticlockwise, by Andrew's monotone
// chain. It reorders the points.
func convexHull(points []envs.Point) []envs.Point {
	slices.SortFunc(points, func(a, b envs.Point) int { return cmp.Or(cmp.Compare(a.X, b.X), cmp.Compare(a.Y, b.Y)) })
	lower := leftTurningChain(points)
	slices.Reverse(points)
	return append(lower, leftTurningChain(points)...)
}

// leftTurningChain returns one half of the hull of some sorted points, less its last corner.
func leftTurningChain(points []envs.Point) (chain []envs.Point) {
	for _, p := range points {
		for len(chain) >= 2 && !turnsLeft(chain[len(chain)-2], chain[len(chain)-1], p) {
			chain = chain[:len(chain)-1]
		}
		chain = append(chain, p)
	}
	return chain[:max(len(chain)-1, 0)]
}

func turnsLeft(a, b, c envs.Point) bool { return (b.X-a.X)*(c.Y-a.Y) > (b.Y-a.Y)*(c.X-a.X) }
