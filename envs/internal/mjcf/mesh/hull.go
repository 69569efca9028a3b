package mesh

import (
	"errors"
	"math"
	"slices"

	"github.com/ppotui/ppotui/envs/internal/physics"
)

const (
	// The hull is built on a grid, on which the side of a plane that a point lies on can be told exactly.
	// It reaches gridReach cells from its centre, so that a triple product fits in an int64.
	gridReach = 1 << 19
	// inPlane is the distance, in cells, within which a point counts as lying in a plane.
	inPlane = 2
)

var errFlat = errors.New("its vertices lie in one plane")

// Hull returns the convex hull of some points, by Quickhull (Barber, Dobkin and Huhdanpaa, 1996).
// It takes the point that is furthest outside next, and stops at some number of vertices, or when none is
// further outside than a share of the points' size. whole says that it did not stop at that number.
func Hull(points []physics.Vec, maxVertices int, tolerance float64) (hull *Mesh, whole bool, err error) {
	center, halfSides := Bounds(points)
	cell := max(halfSides.X, halfSides.Y, halfSides.Z, tiny) / gridReach
	snapped := make([]physics.Vec, len(points))
	originals := map[physics.Vec]physics.Vec{}
	for i, p := range points {
		offset := p.Sub(center).Scale(1 / cell)
		snapped[i] = physics.Vec{X: math.Round(offset.X), Y: math.Round(offset.Y), Z: math.Round(offset.Z)}
		originals[snapped[i]] = p
	}

	h := hullBuilder{tolerance: max(tolerance*gridReach, inPlane)}
	if err := h.start(snapped); err != nil {
		return nil, false, err
	}
	next := h.furthest()
	for next != nil && len(h.Vertices) < maxVertices {
		h.add(next.best)
		next = h.furthest()
	}
	hull = h.finish()
	for i, v := range hull.Vertices {
		hull.Vertices[i] = originals[v]
	}
	return hull, next == nil, nil
}

// hullBuilder works in cells of the grid.
type hullBuilder struct {
	Mesh
	facets    []*facet
	tolerance float64
}

// facet is a face of the hull so far, with some of the points that lie outside it.
type facet struct {
	Face
	// normal has whole numbers, and unit is 1 over its length.
	normal, origin physics.Vec
	unit           float64
	outside        []physics.Vec
	// best is the furthest of those, and height its distance.
	best   physics.Vec
	height float64
}

// heightOf returns how far a point is outside. Its sign is exact.
func (f *facet) heightOf(p physics.Vec) float64 {
	a, b := p.Sub(f.origin), f.normal
	return float64(int64(a.X)*int64(b.X)+int64(a.Y)*int64(b.Y)+int64(a.Z)*int64(b.Z)) * f.unit
}

// extreme returns the point with the highest score. Among equals it takes the furthest from the
// centre, which is a corner, where others may lie along an edge or in a face.
func extreme(points []physics.Vec, score func(physics.Vec) float64) (physics.Vec, float64) {
	highest := math.Inf(-1)
	for _, p := range points {
		highest = max(highest, score(p))
	}
	var best physics.Vec
	reach := -1.0
	for _, p := range points {
		distance := p.Length()
		if distance > reach && score(p) >= highest-inPlane {
			best, reach = p, distance
		}
	}
	return best, highest
}

// start makes a tetrahedron of four points that lie far apart.
func (h *hullBuilder) start(points []physics.Vec) error {
	first, _ := extreme(points, func(p physics.Vec) float64 { return -p.Z })
	h.Vertices = append(h.Vertices, first)
	var spanned []physics.Vec
	// across returns the part of a point's offset that the vertices so far do not span.
	across := func(p physics.Vec) physics.Vec {
		offset := p.Sub(first)
		for _, direction := range spanned {
			offset = offset.Plus(-offset.Dot(direction), direction)
		}
		return offset
	}
	for range 3 {
		next, distance := extreme(points, func(p physics.Vec) float64 { return across(p).Length() })
		if distance <= 2*inPlane {
			return errFlat
		}
		h.Vertices = append(h.Vertices, next)
		spanned = append(spanned, across(next).Unit())
	}
	if spanned[0].Cross(spanned[1]).Dot(spanned[2]) > 0 {
		h.Vertices[1], h.Vertices[2] = h.Vertices[2], h.Vertices[1]
	}
	h.addFacets([]Face{{0, 1, 2}, {0, 3, 1}, {1, 3, 2}, {2, 3, 0}}, points)
	return nil
}

// addFacets adds faces, and gives each point to the one that it is furthest outside, if any.
func (h *hullBuilder) addFacets(faces []Face, points []physics.Vec) {
	added := make([]*facet, len(faces))
	for i, face := range faces {
		t := h.corners(face, physics.Vec{})
		normal := t.normal().Scale(2)
		added[i] = &facet{Face: face, normal: normal, origin: t[0], unit: 1 / normal.Length()}
	}
	for _, p := range points {
		var owner *facet
		highest := 0.0
		for _, f := range added {
			if height := f.heightOf(p); height > highest {
				owner, highest = f, height
			}
		}
		if owner != nil {
			owner.outside = append(owner.outside, p)
		}
	}
	for _, f := range added {
		f.best, f.height = extreme(f.outside, f.heightOf)
	}
	h.facets = append(h.facets, added...)
}

// furthest returns the facet that has the point furthest outside, or nil if all are near enough.
func (h *hullBuilder) furthest() (best *facet) {
	highest := h.tolerance
	for _, f := range h.facets {
		if f.height > highest {
			best, highest = f, f.height
		}
	}
	return best
}

// add replaces the facets that a point sees with a cone from their rim to it.
func (h *hullBuilder) add(point physics.Vec) {
	type edge struct{ from, to int }
	var edges []edge
	var orphans []physics.Vec
	seen := map[edge]bool{}
	h.facets = slices.DeleteFunc(h.facets, func(f *facet) bool {
		visible := f.heightOf(point) > 0
		if visible {
			orphans = append(orphans, f.outside...)
			for i, from := range f.Face {
				e := edge{from, f.Face[(i+1)%3]}
				edges = append(edges, e)
				seen[e] = true
			}
		}
		return visible
	})

	var cone []Face
	for _, e := range edges {
		if !seen[edge{e.to, e.from}] {
			cone = append(cone, Face{e.from, e.to, len(h.Vertices)})
		}
	}
	h.Vertices = append(h.Vertices, point)
	h.addFacets(cone, orphans)
}

// finish returns the hull, without the vertices that later ones have covered.
func (h *hullBuilder) finish() *Mesh {
	hull := &Mesh{}
	numbers := map[int]int{}
	for _, f := range h.facets {
		var face Face
		for i, old := range f.Face {
			number, known := numbers[old]
			if !known {
				number = len(hull.Vertices)
				numbers[old] = number
				hull.Vertices = append(hull.Vertices, h.Vertices[old])
			}
			face[i] = number
		}
		hull.Faces = append(hull.Faces, face)
	}
	return hull
}
