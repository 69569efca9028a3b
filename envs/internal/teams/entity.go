package teams

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"
)

// entity is an agent, a zone, a station or an object, as it appears. Pixels, vectors
// and scenes are all made from entities. The zero value is one that is absent.
type entity struct {
	at     r2.Vec
	radius float64
	// reach is how near an agent's centre must come to use it.
	reach float64
	shape shape
	color paletteIndex
}

func (p entity) present() bool { return p.radius > 0 }

func (p entity) reachedFrom(at r2.Vec) bool { return p.present() && within(p.at, at, p.reach) }

func (p entity) touches(at r2.Vec, radius float64) bool {
	return p.present() && within(p.at, at, p.radius+radius)
}

func (a *agent) entity(color paletteIndex) entity {
	if a.Hidden {
		return entity{}
	}
	return entity{at: a.Pose.At, radius: agentRadius, reach: 2 * agentRadius, color: color}
}

type shape uint8

const (
	disc shape = iota
	square
	triangle
	shapeCount
)

// corners go anticlockwise round a shape of radius 1.
var corners = [shapeCount][]r2.Vec{
	square:   {{X: 0.85, Y: 0.85}, {X: -0.85, Y: 0.85}, {X: -0.85, Y: -0.85}, {X: 0.85, Y: -0.85}},
	triangle: {{Y: 1.2}, {X: -0.6 * math.Sqrt(3), Y: -0.6}, {X: 0.6 * math.Sqrt(3), Y: -0.6}},
}

// paletteIndex is a colour in an agent's view.
type paletteIndex uint8

// Zones take the first six in order, and objects the first three.
const (
	red paletteIndex = iota
	green
	yellow
	blue
	magenta
	cyan
	wallColor
	selfColor
	partnerColor
	litColor
	paletteSize
)

type rgb [3]uint8

// The floor is black.
var palette = [paletteSize]rgb{
	red: {255, 0, 0}, green: {0, 255, 0}, yellow: {255, 255, 0},
	blue: {0, 0, 255}, magenta: {255, 0, 255}, cyan: {0, 255, 255},
	wallColor: {96, 96, 96}, selfColor: {176, 176, 176}, partnerColor: {255, 255, 255}, litColor: {255, 128, 0},
}
