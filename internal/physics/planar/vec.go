package planar

import (
	"math"

	"github.com/ppotui/ppotui/internal/physics"
)

// Vec is a point or a direction in the plane. Angles in the plane go from x
// towards z, which is a turn about −y.
type Vec struct {
	X, Z float64
}

func flatten(v physics.Vec) Vec { return Vec{v.X, v.Z} }

func (a Vec) add(b Vec) Vec       { return Vec{a.X + b.X, a.Z + b.Z} }
func (a Vec) sub(b Vec) Vec       { return Vec{a.X - b.X, a.Z - b.Z} }
func (a Vec) scale(s float64) Vec { return Vec{a.X * s, a.Z * s} }
func (a Vec) dot(b Vec) float64   { return a.X*b.X + a.Z*b.Z }
func (a Vec) cross(b Vec) float64 { return a.X*b.Z - a.Z*b.X }

// perp rotates a by a quarter turn.
func (a Vec) perp() Vec { return Vec{-a.Z, a.X} }

// turn rotates a by the angle of the unit vector by.
func (a Vec) turn(by Vec) Vec {
	return Vec{a.X*by.X - a.Z*by.Z, a.X*by.Z + a.Z*by.X}
}

const (
	compassPoints = 256
	compassStep   = 2 * math.Pi / compassPoints
)

var compass = func() (points [compassPoints]Vec) {
	for i := range points {
		points[i].Z, points[i].X = math.Sincos(float64(i) * compassStep)
	}
	return points
}()

// heading returns the unit vector at an angle. It turns the nearest compass
// point by a short Taylor series, which is several times as fast as
// [math.Sincos] and as exact for a robot's angles.
func heading(angle float64) Vec {
	const rounder = 3 << 51 // Adding it leaves the nearest integer in the low bits.
	shifted := angle*(1/compassStep) + rounder
	d := angle - (shifted-rounder)*compassStep
	d2 := d * d
	rest := Vec{1 - d2*(1.0/2-d2*(1.0/24-d2*(1.0/720))), d - d*d2*(1.0/6-d2*(1.0/120))}
	return compass[math.Float64bits(shifted)%compassPoints].turn(rest)
}

// spatial is a link's motion (its anchor's, and its spin) or a load on it (a
// force, and a torque about the anchor).
type spatial struct {
	linear  Vec
	angular float64
}

// push returns the load of a force at arm from the anchor.
func push(arm, force Vec) spatial { return spatial{force, arm.cross(force)} }

func (a spatial) dot(b spatial) float64 { return a.linear.dot(b.linear) + a.angular*b.angular }

// plus returns a + s·b.
func (a spatial) plus(s float64, b spatial) spatial {
	return spatial{a.linear.add(b.linear.scale(s)), a.angular + s*b.angular}
}
