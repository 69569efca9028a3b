package video

import (
	"image"
	"iter"
	"math"

	"github.com/ppotui/ppotui/envs"
)

// Figure is a shape in pixels, with y downwards and a pixel's centre at whole coordinates.
type Figure struct {
	From, To envs.Point
	Radius   float64
	// Corners is empty unless it is a polygon.
	Corners []envs.Point
	Color   envs.Color
	Shade   float64
}

// Project yields a scene's shapes as they lie in a picture of some size. It leaves out those that are
// nowhere, as after a simulation has diverged. A figure's corners are valid until the next.
func Project(scene *envs.Scene, size image.Point) iter.Seq[Figure] {
	const farthest = 1e100 // Its square is finite.
	width, height := float64(size.X), float64(size.Y)
	zoom := min(width/(scene.Max.X-scene.Min.X), height/(scene.Max.Y-scene.Min.Y))
	centerX, centerY := (scene.Min.X+scene.Max.X)/2, (scene.Min.Y+scene.Max.Y)/2
	place := func(p envs.Point) envs.Point {
		return envs.Point{X: width/2 + zoom*(p.X-centerX), Y: height/2 - zoom*(p.Y-centerY)}
	}
	return func(yield func(Figure) bool) {
		var corners []envs.Point
		for _, s := range scene.Shapes {
			corners = corners[:0]
			if s.Polygon != nil {
				for _, corner := range s.Polygon.Corners {
					corners = append(corners, place(corner))
				}
			}
			f := Figure{From: place(s.From), To: place(s.To), Radius: zoom * s.Radius, Corners: corners, Color: s.Color}
			if s.Shade > 0 {
				f.Shade = min(s.Shade, 1)
			}
			if f.extent() < farthest && !yield(f) {
				return
			}
		}
	}
}

// extent returns the sum of the sizes of all its numbers.
func (f *Figure) extent() float64 {
	sum := math.Abs(f.From.X) + math.Abs(f.From.Y) + math.Abs(f.To.X) + math.Abs(f.To.Y) + math.Abs(f.Radius)
	for _, corner := range f.Corners {
		sum += math.Abs(corner.X) + math.Abs(corner.Y)
	}
	return sum
}

// IsPolygon reports whether it is a polygon, and not a capsule.
func (f *Figure) IsPolygon() bool { return len(f.Corners) > 0 }

// Cover visits the pixels of a picture that are in the figure, or within a margin round it. It
// gives each one's depth, which is how far inside the edge it is.
func (f *Figure) Cover(margin float64, size image.Point, visit func(x, y int, depth float64)) {
	if f.IsPolygon() {
		f.coverPolygon(margin, size, visit)
	} else {
		f.coverCapsule(margin, size, visit)
	}
}

// span returns the pixels of a row or a column that are within reach of the stretch from a to b.
func span(a, b, reach float64, size int) (first, end int) {
	return int(min(max(min(a, b)-reach, 0), float64(size))), int(min(max(max(a, b)+reach+1, 0), float64(size)))
}

func (f *Figure) coverCapsule(margin float64, size image.Point, visit func(x, y int, depth float64)) {
	reach := f.Radius + margin
	unit := func(t float64) float64 { return min(max(t, 0), 1) }
	dx, dy := f.To.X-f.From.X, f.To.Y-f.From.Y
	perLength2 := 1 / max(dx*dx+dy*dy, 1e-12)
	top, bottom := span(f.From.Y, f.To.Y, reach, size.Y)
	for y := top; y < bottom; y++ {
		// Only the stretch from t0 to t1 comes near this row, so a long slanting line is cheap.
		py := float64(y) - f.From.Y
		t0, t1 := 0.0, 1.0
		if dy != 0 {
			t0, t1 = unit((py-reach)/dy), unit((py+reach)/dy)
		}
		left, right := span(f.From.X+t0*dx, f.From.X+t1*dx, reach, size.X)
		for x := left; x < right; x++ {
			px := float64(x) - f.From.X
			t := unit((px*dx + py*dy) * perLength2)
			if ex, ey := px-t*dx, py-t*dy; ex*ex+ey*ey <= reach*reach {
				visit(x, y, f.Radius-math.Sqrt(ex*ex+ey*ey))
			}
		}
	}
}

// edge is the line of a polygon's side. A point is perX·x + perY·y + offset inside it.
type edge struct{ perX, perY, offset float64 }

// appendEdges adds the polygon's sides to a list, unless it has no area.
func (f *Figure) appendEdges(edges []edge) []edge {
	next := func(i int) envs.Point { return f.Corners[(i+1)%len(f.Corners)] }
	twiceArea := 0.0
	for i, a := range f.Corners {
		twiceArea += a.X*next(i).Y - a.Y*next(i).X
	}
	for i, a := range f.Corners {
		dx, dy := next(i).X-a.X, next(i).Y-a.Y
		if length := math.Copysign(math.Hypot(dx, dy), twiceArea); length != 0 && twiceArea != 0 {
			edges = append(edges, edge{-dy / length, dx / length, (dy*a.X - dx*a.Y) / length})
		}
	}
	return edges
}

func (f *Figure) coverPolygon(margin float64, size image.Point, visit func(x, y int, depth float64)) {
	const usualEdges = 32
	edges := f.appendEdges(make([]edge, 0, usualEdges))
	if len(edges) == 0 {
		return
	}
	low, high := f.Corners[0], f.Corners[0]
	for _, corner := range f.Corners {
		low = envs.Point{X: min(low.X, corner.X), Y: min(low.Y, corner.Y)}
		high = envs.Point{X: max(high.X, corner.X), Y: max(high.Y, corner.Y)}
	}
	left, right := span(low.X, high.X, margin, size.X)
	top, bottom := span(low.Y, high.Y, margin, size.Y)
	for y := top; y < bottom; y++ {
		for x := left; x < right; x++ {
			if depth := depthWithin(edges, float64(x), float64(y), margin); depth >= -margin {
				visit(x, y, depth)
			}
		}
	}
}

// depthWithin returns how far a point is inside the nearest edge. It stops at one that
// the point is outside of by more than a margin.
func depthWithin(edges []edge, x, y, margin float64) float64 {
	depth := math.MaxFloat64
	for _, e := range edges {
		if inside := e.perX*x + e.perY*y + e.offset; inside < depth {
			depth = inside
		}
		if depth < -margin {
			break
		}
	}
	return depth
}
