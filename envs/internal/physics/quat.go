package physics

import "math"

// Quat is a rotation, as a quaternion of unit length. The zero value is no rotation.
type Quat struct {
	W, X, Y, Z float64
}

// Turn returns the rotation by an angle about a unit vector.
func Turn(axis Vec, angle float64) Quat {
	sin, cos := math.Sincos(angle / 2)
	return quatOf(cos, axis.Scale(sin))
}

// Towards returns the least rotation that takes the z axis to a direction.
func Towards(direction Vec) Quat {
	axis := Vec{Z: 1}.Cross(direction)
	angle := math.Atan2(axis.Length(), direction.Z)
	if axis == (Vec{}) {
		axis = Vec{X: 1}
	}
	return Turn(axis.Unit(), angle)
}

// FromAxes returns the rotation that takes the three axes to those of a right-handed frame.
func FromAxes(x, y, z Vec) Quat {
	// Each candidate is the quaternion times one of its own parts. The longest is the most precise.
	candidates := []Quat{
		{1 + x.X + y.Y + z.Z, y.Z - z.Y, z.X - x.Z, x.Y - y.X},
		{y.Z - z.Y, 1 + x.X - y.Y - z.Z, y.X + x.Y, z.X + x.Z},
		{z.X - x.Z, y.X + x.Y, 1 - x.X + y.Y - z.Z, z.Y + y.Z},
		{x.Y - y.X, z.X + x.Z, z.Y + y.Z, 1 - x.X - y.Y + z.Z},
	}
	var best Quat
	for _, q := range candidates {
		if q.length() > best.length() {
			best = q
		}
	}
	return best.Unit()
}

func quatOf(w float64, v Vec) Quat { return Quat{w, v.X, v.Y, v.Z} }

func (q Quat) vector() Vec { return Vec{q.X, q.Y, q.Z} }

func (q Quat) length() float64 { return math.Hypot(q.W, q.vector().Length()) }

// Unit returns a quaternion of any length at unit length.
func (q Quat) Unit() Quat {
	if q == (Quat{}) {
		return Quat{W: 1}
	}
	length := q.length()
	return quatOf(q.W/length, q.vector().Scale(1/length))
}

// Mul returns the rotation by other, and then by q.
func (q Quat) Mul(other Quat) Quat {
	q, other = q.Unit(), other.Unit()
	a, b := q.vector(), other.vector()
	return quatOf(q.W*other.W-a.Dot(b), a.Cross(b).Plus(q.W, b).Plus(other.W, a))
}

// Inverse returns the rotation that undoes q.
func (q Quat) Inverse() Quat { return Quat{q.W, -q.X, -q.Y, -q.Z} }

// Rotate returns v after the rotation.
func (q Quat) Rotate(v Vec) Vec {
	twice := q.vector().Cross(v).Scale(2)
	return v.Plus(q.W, twice).Add(q.vector().Cross(twice))
}

// Axes returns where the rotation takes the x, y and z axes.
func (q Quat) Axes() [3]Vec {
	return [3]Vec{q.Rotate(Vec{X: 1}), q.Rotate(Vec{Y: 1}), q.Rotate(Vec{Z: 1})}
}

// Pose is where a frame is in another.
type Pose struct {
	Pos Vec
	Rot Quat
}

// Locate returns where a point of the frame is.
func (p Pose) Locate(point Vec) Vec { return p.Pos.Add(p.Rot.Rotate(point)) }

// Then returns where a frame within this one is.
func (p Pose) Then(inner Pose) Pose { return Pose{p.Locate(inner.Pos), p.Rot.Mul(inner.Rot)} }
