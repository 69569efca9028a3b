package view

import (
	"math"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/internal/physics"
)

const degree = math.Pi / 180

// Legged draws a robot whose first body is a free trunk, on a floor. The camera follows the trunk and
// keeps its own bearing, so a foot that does not slip stays put on the floor's pattern.
// Any number of goroutines may use one.
type Legged struct {
	tree *physics.Tree
	// parts are the geoms and their stand-ins, and colors has one for each body.
	parts  []physics.TreeGeom
	colors []envs.Color

	camera Camera
	floor  floor
	// height is the trunk's when it stands, and overhead is how far the arrows are above the trunk.
	height, overhead float64
	// size is the larger of the robot's height and its length.
	size float64
}

// NewLegged returns the view of a robot whose trunk stands at some height above the floor.
func NewLegged(tree *physics.Tree, floorHeight, standingHeight float64) *Legged {
	const stickShare = 0.045 // of the height, for a stick's radius
	stickRadius := stickShare * standingHeight
	l := &Legged{tree: tree, colors: bodyColors(tree, stickRadius), height: standingHeight}
	l.parts = append(l.parts, tree.Geoms...)
	for body, color := range l.colors {
		for _, geom := range standIns(tree, body, color == trunkColor, stickRadius) {
			l.parts = append(l.parts, physics.TreeGeom{Geom: &geom, Body: body})
		}
	}

	top, reach := l.measure()
	l.size = max(standingHeight+top, 2*reach)
	l.overhead = top + 0.14*l.size + 0.3*reach
	l.floor = floor{height: floorHeight, tile: roundLength(0.4 * l.size)}
	l.camera = l.frame(reach)
	return l
}

// measure returns how far the robot reaches above its trunk's origin and to any side, in the reference pose.
func (l *Legged) measure() (top, reach float64) {
	solids, trunk := l.place(l.tree.Rest)
	for _, s := range solids {
		offset := s.At.Pos.Sub(trunk.Pos)
		top = max(top, offset.Z+s.extent(vec{Z: 1}))
		for _, side := range circle(vec{}, vec{Z: 1}, 1) {
			reach = max(reach, offset.Dot(side)+s.extent(side))
		}
	}
	return top, reach
}

// roundLength returns the power of two that is nearest to a length.
func roundLength(length float64) float64 { return math.Exp2(math.Round(math.Log2(length))) }

// frame returns a camera whose picture holds the feet and the arrows, whichever way the robot faces.
func (l *Legged) frame(reach float64) Camera {
	const elevation = 20 * degree
	rise, level := math.Sincos(elevation)
	margin := 0.06 * l.size
	halfWidth := max(reach, l.arrowLength()) + 2*margin
	return Camera{
		Azimuth:   30 * degree,
		Elevation: elevation,
		Distance:  5 * l.size,
		Min:       envs.Point{X: -halfWidth, Y: -level*l.height - rise*reach - margin},
		Max:       envs.Point{X: halfWidth, Y: level*l.overhead + rise*l.arrowLength() + margin/2},
	}
}

func (l *Legged) arrowLength() float64 { return 0.4 * l.size }

func (l *Legged) place(qpos []float64) (solids []Solid, trunk physics.Pose) {
	bodies := l.tree.Place(qpos)
	for i, part := range l.parts {
		at := bodies[part.Body].Then(physics.Pose{Pos: part.Pos, Rot: part.Rot})
		solids = append(solids, Solid{
			Placed:  physics.Placed{TreeGeom: part, At: at},
			Color:   l.colors[part.Body],
			isStick: i >= len(l.tree.Geoms) && part.Shape == physics.Capsule,
		})
	}
	return solids, bodies[0]
}

// Draw draws the robot at some joint positions. If it is given the forward, sideways and
// turning commands, it adds their arrows.
func (l *Legged) Draw(scene *envs.Scene, qpos []float64, commands []envs.Command) {
	solids, trunk := l.place(qpos)
	// The camera and the arrows stay level, so that the trunk's bobbing shows.
	focus := vec{X: trunk.Pos.X, Y: trunk.Pos.Y, Z: l.floor.height + l.height}
	canvas := l.camera.Aim(scene, focus)
	l.floor.drawSquares(canvas)
	l.floor.drawGrid(canvas, 1.3*l.size)
	for i := range solids {
		l.floor.drawShadow(canvas, &solids[i])
	}
	l.drawFootfalls(canvas, solids)
	canvas.Solids(solids)

	if len(commands) == 3 {
		ahead := trunk.Rot.Rotate(vec{X: 1})
		arrows := compass{canvas, focus.Plus(l.overhead, vec{Z: 1}), math.Atan2(ahead.Y, ahead.X), l.arrowLength()}
		arrows.draw(commands[0], commands[1], commands[2])
	}
}

// drawFootfalls puts a ring under each body that is on the floor, round the geoms that touch it.
func (l *Legged) drawFootfalls(canvas *Canvas, solids []Solid) {
	const gapShare, ringShare = 0.01, 0.06 // of the height, and of the size
	touching := make([][]vec, len(l.tree.Bodies))
	for _, s := range solids[:len(l.tree.Geoms)] {
		if s.Bottom() < l.floor.height+gapShare*l.height {
			touching[s.Body] = append(touching[s.Body], s.lowPoint(gapShare*l.height))
		}
	}
	for body, points := range touching {
		var middle vec
		for _, point := range points {
			middle = middle.Plus(1/float64(len(points)), point)
		}
		if len(points) > 0 {
			l.floor.drawRing(canvas, middle, ringShare*l.size, l.colors[body])
		}
	}
}

// lowPoint returns the middle of the part of a solid that is within some slack of its lowest.
func (s *Solid) lowPoint(slack float64) vec {
	points := s.outlineFrom(vec{Z: 1})
	lowest := math.Inf(1)
	for _, p := range points {
		lowest = min(lowest, p.Z)
	}
	var sum vec
	count := 0.0
	for _, p := range points {
		if p.Z <= lowest+slack {
			sum = sum.Add(p)
			count++
		}
	}
	return sum.Scale(1 / count)
}
