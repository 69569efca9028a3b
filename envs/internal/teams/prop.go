package teams

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"
)

// prop is a thing as it appears. Pixels, vectors and scenes are all made from props. The
// zero value is one that is not there.
type prop struct {
	at     r2.Vec
	radius float64
	// reach is how near an agent's centre must come to use it.
	reach float64
	shape shape
	ink   ink
}

func (p prop) there() bool { return p.radius > 0 }

func (p prop) reachedFrom(at r2.Vec) bool { return p.there() && within(p.at, at, p.reach) }

func (p prop) touches(at r2.Vec, radius float64) bool {
	return p.there() && within(p.at, at, p.radius+radius)
}

func (a *agent) prop(color ink) prop {
	if a.Ghost {
		return prop{}
	}
	return prop{at: a.Pose.At, radius: agentRadius, reach: 2 * agentRadius, ink: color}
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

// ink is a colour in an agent's view.
type ink uint8

// Zones take the first six in order, and objects the first three.
const (
	red ink = iota
	green
	yellow
	blue
	magenta
	cyan
	wallInk
	selfInk
	partnerInk
	litInk
	inkCount
)

type rgb [3]uint8

// The floor is black.
var inks = [inkCount]rgb{
	red: {255, 0, 0}, green: {0, 255, 0}, yellow: {255, 255, 0},
	blue: {0, 0, 255}, magenta: {255, 0, 255}, cyan: {0, 255, 255},
	wallInk: {96, 96, 96}, selfInk: {176, 176, 176}, partnerInk: {255, 255, 255}, litInk: {255, 128, 0},
}
