package physics

import "math"

// density is that of water, in kg/m³.
const density = 1000

// Capsule is a solid cylinder with a hemisphere on each end.
type Capsule struct {
	// Center and the unit vector Axis are in the body's frame.
	Center, Axis Vec
	// Radius and HalfLength are the cylinder's.
	Radius, HalfLength float64
	Surface            Surface
}

// Inertia returns the capsule's mass, and its moment of inertia about a line
// through its centre at right angles to its axis.
func (c *Capsule) Inertia() (mass, transverse float64) {
	r, h := c.Radius, 2*c.HalfLength
	cylinder := density * math.Pi * r * r * h
	caps := density * math.Pi * r * r * r * 4 / 3
	return cylinder + caps, cylinder*(3*r*r+h*h)/12 + caps*(2*r*r/5+h*(3*r+2*h)/8)
}

// Surface is how a geom behaves in contact.
type Surface struct {
	Friction float64
	// Margin is the gap at which contact begins.
	Margin   float64
	Softness Softness
}

// Meet returns the surface of a contact between s and other. Margins add up,
// as they have since MuJoCo 3.5.
func (s Surface) Meet(other Surface) Surface {
	a, b := s.Softness, other.Softness
	return Surface{
		Friction: max(s.Friction, other.Friction),
		Margin:   s.Margin + other.Margin,
		Softness: Softness{
			TimeConstant: (a.TimeConstant + b.TimeConstant) / 2,
			DampingRatio: (a.DampingRatio + b.DampingRatio) / 2,
			Near:         (a.Near + b.Near) / 2,
			Far:          (a.Far + b.Far) / 2,
			Width:        (a.Width + b.Width) / 2,
		},
	}
}
