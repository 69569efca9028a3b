package track

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"
)

// These tests hold the quick methods to a search of every wall pixel.

func (t *Track) wallPixels() (pixels []r2.Box) {
	for cell, reach := range t.reach.cells {
		x, y := float64(cell%t.reach.width), float64(cell/t.reach.width)
		if reach == 0 {
			pixels = append(pixels, r2.NewBox(x*t.resolution, y*t.resolution, (x+1)*t.resolution, (y+1)*t.resolution))
		}
	}
	return pixels
}

// enters returns how far along a ray it first lies in any of the boxes.
func enters(boxes []r2.Box, from, along r2.Vec) float64 {
	first := math.Inf(1)
	for _, box := range boxes {
		x0, x1 := (box.Min.X-from.X)/along.X, (box.Max.X-from.X)/along.X
		y0, y1 := (box.Min.Y-from.Y)/along.Y, (box.Max.Y-from.Y)/along.Y
		if in, out := max(min(x0, x1), min(y0, y1), 0), min(max(x0, x1), max(y0, y1)); in < out {
			first = min(first, in)
		}
	}
	return first
}

func unit(angle float64) r2.Vec { return r2.Vec{X: math.Cos(angle), Y: math.Sin(angle)} }

func scene(t *testing.T) (*Track, func() Pose) {
	t.Helper()
	rng := rand.New(rand.NewPCG(2, 2))
	track := build(t, littered(rng, 0.1, 0.005))
	return track, func() Pose {
		at := r2.Vec{X: track.Size().X * rng.Float64(), Y: track.Size().Y * rng.Float64()}
		return Pose{at, unit(2 * math.Pi * rng.Float64())}
	}
}

func TestReachIsTheGapToTheNearestWall(t *testing.T) {
	track, _ := scene(t)
	walls := track.wallPixels()
	for cell, reach := range track.reach.cells {
		x, y := float64(cell%track.reach.width), float64(cell/track.reach.width)
		gap := math.Inf(1)
		for _, box := range walls {
			dx, dy := math.Abs(math.Round(box.Min.X*10)-x), math.Abs(math.Round(box.Min.Y*10)-y)
			gap = min(gap, math.Hypot(max(dx-1, 0), max(dy-1, 0)))
		}
		if reach > 0 && reach != 1+uint16(gap+1e-9) {
			t.Fatalf("(%v, %v) has a gap of %v and a reach of %d", x, y, gap, reach)
		}
	}
}

func TestRaysStopAtTheFirstWall(t *testing.T) {
	const limit = 3
	track, randomPose := scene(t)
	walls := track.wallPixels()
	beams, ranges := make([]r2.Vec, raysAtOnce+4), make([]float64, raysAtOnce+4)
	for i := range beams {
		beams[i] = unit(2 * math.Pi * float64(i) / float64(len(beams)))
	}
	for n := range 60 {
		pose := randomPose()
		if n%3 == 0 {
			pose.Facing = r2.Vec{X: 1} // Some beams run along the grid.
		}
		track.Scan(ranges, pose, beams, limit)
		for i, got := range ranges {
			if want := min(enters(walls, pose.At, pose.Turn(beams[i])), limit); math.Abs(got-want) > 1e-6 {
				t.Fatalf("from %v, beam %d measures %v, want %v", pose, i, got, want)
			}
		}
	}
}

func TestABodyTouchesWhatItOverlaps(t *testing.T) {
	const length, width = 0.58, 0.31
	track, randomPose := scene(t)
	walls, touches := track.wallPixels(), 0
	for range 1000 {
		// A pixel overlaps the body if it meets one of some close lines along it.
		pose, want := randomPose(), false
		for _, side := range []float64{-0.5, -0.25, 0, 0.25, 0.5} {
			from := r2.Add(pose.At, pose.Turn(r2.Vec{X: -length / 2, Y: side * width}))
			want = want || enters(walls, from, pose.Facing) < length
		}
		for _, end := range []float64{-0.5, 0.5} {
			from := r2.Add(pose.At, pose.Turn(r2.Vec{X: end * length, Y: -width / 2}))
			want = want || enters(walls, from, pose.Turn(r2.Vec{Y: 1})) < width
		}
		if got := track.Touches(pose, length, width); got != want {
			t.Fatalf("at %v, touching is %v", pose, got)
		} else if got {
			touches++
		}
	}
	if touches < 200 || touches > 800 {
		t.Errorf("%d poses of 1000 touch, so one case is hardly tested", touches)
	}
}

func TestTheOutlineFollowsTheWalls(t *testing.T) {
	track := build(t, paint(240, 0.05, ring))
	outline, length := track.Outline(), 0.0
	for _, s := range outline {
		length += r2.Norm(r2.Sub(s.To, s.From))
		middle := r2.Scale(0.5, r2.Add(s.From, s.To))
		if r := r2.Norm(r2.Sub(middle, r2.Scale(0.5, track.Size()))); math.Abs(math.Abs(r-4)-1) > 0.1 {
			t.Errorf("a wall is drawn at a radius of %v", r)
		}
	}
	if want := 2 * math.Pi * (3 + 5); math.Abs(length/want-1) > 0.03 || len(outline) > 150 {
		t.Errorf("%d segments are %v m long, want %v", len(outline), length, want)
	}
}

func TestThePortableMarchGivesTheSameBits(t *testing.T) {
	track, randomPose := scene(t)
	for count := 1; count <= raysAtOnce; count++ {
		pose := randomPose()
		for track.Touches(pose, 0, 0) {
			pose = randomPose()
		}
		beams := make([]r2.Vec, count)
		for i := range beams {
			beams[i] = unit(2 * math.Pi * float64(i) / float64(count))
		}
		var chosen fan
		chosen.aim(track, pose, beams, 3)
		portable := chosen
		march(&chosen)
		marchPortable(&portable)
		if chosen.travelled != portable.travelled {
			t.Fatalf("from %v, %d rays travel %v and %v", pose, count, chosen.travelled, portable.travelled)
		}
	}
}

func TestRaysCrossAHallWiderThanTheLargestSquare(t *testing.T) {
	const side, resolution = 700, 0.05
	track := build(t, paint(side, resolution, func(x, y float64) bool { return math.Hypot(x, y) > 1 }))
	pose := Pose{At: r2.Vec{X: 1, Y: 1}, Facing: r2.Vec{X: 1}}
	beams := []r2.Vec{unit(0), unit(0.5), unit(math.Pi)}
	ranges := make([]float64, len(beams))
	track.Scan(ranges, pose, beams, 100)
	ahead := (side+1)*resolution - 1
	for i, want := range []float64{ahead, ahead / math.Cos(0.5), 1 - resolution} {
		if math.Abs(ranges[i]-want) > 1e-6 {
			t.Errorf("beam %d measures %v, want %v", i, ranges[i], want)
		}
	}
}
