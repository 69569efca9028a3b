package racing

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/internal/racing/track"
)

const (
	// The view follows the car, since a whole track would leave it a dot. It is in metres.
	viewWidth, viewHeight = 14.0, 10.5
	// A wide screen shows more than the view, so walls are drawn this far from its middle.
	drawnRadius = 22.0
	mostWalls   = 400
	// beamStride picks 12 beams, evenly from the middle.
	beamStride = 9
	// The centreline has a dash of about 0.4 m every 1.5 m.
	dashPoints, dashStride = 4, 15
)

func (r *race) Draw(scene *envs.Scene) {
	add := func(from, to r2.Vec, radius float64, color envs.Color) {
		shape := envs.Shape{From: envs.Point(from), To: envs.Point(to), Radius: radius, Color: color}
		scene.Shapes = append(scene.Shapes, shape)
	}
	pose := r.Car.pose()
	size := r.course.Size()
	middle := r2.Vec{X: follow(pose.At.X, viewWidth, size.X), Y: follow(pose.At.Y, viewHeight, size.Y)}
	half := r2.Vec{X: viewWidth / 2, Y: viewHeight / 2}
	scene.Min, scene.Max = envs.Point(r2.Sub(middle, half)), envs.Point(r2.Add(middle, half))

	for line := r.course.Centreline; len(line) >= dashStride; line = line[dashStride:] {
		if r2.Norm(r2.Sub(line[0].At, middle)) < drawnRadius {
			add(line[0].At, line[dashPoints].At, 0, envs.Yellow)
		}
	}
	var ranges [beamCount]float64
	r.course.Scan(ranges[:], pose, beams[:], lidarRange)
	for i := beamStride / 2; i < beamCount; i += beamStride {
		// A beam starts clear of the car, which it would hide in braille.
		if ranges[i] > carLength {
			direction := pose.Turn(beams[i])
			from := r2.Add(pose.At, r2.Scale(carLength, direction))
			to := r2.Add(pose.At, r2.Scale(ranges[i], direction))
			add(from, to, 0, envs.Green)
		}
	}
	for _, wall := range r.course.wallsNear(middle) {
		add(wall.From, wall.To, 0.04, envs.Grey)
	}

	color := envs.Blue
	if r.course.Touches(pose, carLength, carWidth) {
		color = envs.Red
	}
	ahead := r2.Scale((carLength-carWidth)/2, pose.Facing)
	add(r2.Sub(pose.At, ahead), r2.Add(pose.At, ahead), carWidth/2, color)
}

// follow returns the view's middle along one axis: on the car, but showing little beyond the track.
func follow(car, view, track float64) float64 {
	const margin = 0.5
	slack := max((track-view)/2+margin, 0)
	return min(max(car, track/2-slack), track/2+slack)
}

// wallsNear returns the walls to draw round a point. On a ragged map the farther ones are left out.
func (c *course) wallsNear(p r2.Vec) (near []track.Segment) {
	for _, wall := range c.walls() {
		if wall.Distance(p) < drawnRadius {
			near = append(near, wall)
		}
	}
	if len(near) > mostWalls {
		slices.SortFunc(near, func(a, b track.Segment) int { return cmp.Compare(a.Distance(p), b.Distance(p)) })
		near = near[:mostWalls]
	}
	return near
}
