package planar

import "github.com/ppotui/ppotui/envs/internal/physics"

// Vec is a point or a direction in the plane. Angles in the plane go from x
// towards z, which is a turn about −y.
type Vec struct {
	X, Z float64
}

func flatten(v physics.Vec) Vec { return Vec{v.X, v.Z} }

func (a Vec) lift() physics.Vec { return physics.Vec{X: a.X, Z: a.Z} }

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

// heading returns the unit vector at an angle.
func heading(angle float64) Vec {
	sin, cos := physics.Sincos(angle)
	return Vec{cos, sin}
}

// spatial is a link's motion (its anchor's, and its spin) or a load on it (a
// force, and a torque about the anchor).
type spatial struct {
	linear  Vec
	angular float64
}

// forceAt returns the load of a force at arm from the anchor.
func forceAt(arm, force Vec) spatial { return spatial{force, arm.cross(force)} }

func (a spatial) dot(b spatial) float64 { return a.linear.dot(b.linear) + a.angular*b.angular }

// plus returns a + s·b.
func (a spatial) plus(s float64, b spatial) spatial {
	return spatial{a.linear.add(b.linear.scale(s)), a.angular + s*b.angular}
}
