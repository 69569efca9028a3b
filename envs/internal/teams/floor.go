package teams

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"
)

const (
	// wallRadius is half of a wall's thickness.
	wallRadius = 3.0
	doorWidth  = 80.0
)

// wall is the points within wallRadius of a level or upright segment. From is its lower or left end.
type wall struct {
	from, to r2.Vec
}

// floor is a rectangle with walls round it, and perhaps across it.
type floor struct {
	// half is the upper right corner.
	half  r2.Vec
	walls []wall
}

func oneRoom(width, height float64) floor {
	f := floor{half: r2.Vec{X: width / 2, Y: height / 2}}
	x, y := f.half.X+wallRadius, f.half.Y+wallRadius
	f.addWall(-x, -y, x, -y)
	f.addWall(-x, y, x, y)
	f.addWall(-x, -y, -x, y)
	f.addWall(x, -y, x, y)
	return f
}

// fourRooms has a door in the middle of each wall between two rooms.
func fourRooms(width, height float64) floor {
	f := oneRoom(width, height)
	stretches := func(half float64) [3][2]float64 {
		inner, outer := half/2-doorWidth/2-wallRadius, half/2+doorWidth/2+wallRadius
		return [3][2]float64{{-half, -outer}, {-inner, inner}, {outer, half}}
	}
	for _, x := range stretches(f.half.X) {
		f.addWall(x[0], 0, x[1], 0)
	}
	for _, y := range stretches(f.half.Y) {
		f.addWall(0, y[0], 0, y[1])
	}
	return f
}

func (f *floor) addWall(left, bottom, right, top float64) {
	f.walls = append(f.walls, wall{r2.Vec{X: left, Y: bottom}, r2.Vec{X: right, Y: top}})
}

// confine pushes a disc out of the walls that it overlaps, and says if there were any.
func (f *floor) confine(at r2.Vec, radius float64) (_ r2.Vec, bumped bool) {
	gap := radius + wallRadius
	for _, w := range f.walls {
		if at.X <= w.from.X-gap || at.X >= w.to.X+gap || at.Y <= w.from.Y-gap || at.Y >= w.to.Y+gap {
			continue
		}
		nearest := r2.Vec{X: min(max(at.X, w.from.X), w.to.X), Y: min(max(at.Y, w.from.Y), w.to.Y)}
		away := r2.Sub(at, nearest)
		if distance := math.Sqrt(r2.Norm2(away)); distance < gap {
			at = r2.Add(nearest, r2.Scale(gap/distance, away))
			bumped = true
		}
	}
	return at, bumped
}

// castRay returns how far a ray goes to the middle of a wall, up to a limit.
func (f *floor) castRay(from, along r2.Vec, limit float64) float64 {
	// A ray that is parallel to a wall gets an infinite or NaN distance, which fails the comparisons.
	perX, perY := 1/along.X, 1/along.Y
	for _, w := range f.walls {
		if w.from.Y == w.to.Y {
			distance := (w.from.Y - from.Y) * perY
			x := from.X + distance*along.X
			if distance > 0 && distance < limit && x >= w.from.X && x <= w.to.X {
				limit = distance
			}
		} else {
			distance := (w.from.X - from.X) * perX
			y := from.Y + distance*along.Y
			if distance > 0 && distance < limit && y >= w.from.Y && y <= w.to.Y {
				limit = distance
			}
		}
	}
	return limit
}
