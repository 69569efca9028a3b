package planar

import "github.com/ppotui/ppotui/internal/physics"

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

// turn rotates a by the angle of the unit vector by.
func (a Vec) turn(by Vec) Vec {
	return Vec{a.X*by.X - a.Z*by.Z, a.X*by.Z + a.Z*by.X}
}
