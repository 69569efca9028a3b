package physics

import "math"

// Water is the density of water, in kg/m³.
const Water = 1000

// Geom is a solid of revolution: a capsule, which is a sphere if its HalfLength
// is 0, or a cylinder.
type Geom struct {
	// Center and the unit vector Axis are in the body's frame.
	Center, Axis Vec
	// Radius and HalfLength are the cylinder's. Unless Flat is set, there is a
	// hemisphere on each end of it.
	Radius, HalfLength float64
	Flat               bool
	Density            float64
	// NoContact says that the geom has mass, but touches nothing.
	NoContact bool
	Surface   Surface
}

// Inertia returns the geom's mass, and its moments of inertia about its axis
// and about a line through its centre at right angles to that.
func (g *Geom) Inertia() (mass, axial, transverse float64) {
	r, h := g.Radius, 2*g.HalfLength
	disc := g.Density * math.Pi * r * r // the mass of a unit of length
	cylinder := disc * h
	caps := disc * r * 4 / 3
	if g.Flat {
		caps = 0
	}
	mass = cylinder + caps
	axial = (cylinder/2 + caps*2/5) * r * r
	transverse = cylinder*(3*r*r+h*h)/12 + caps*(2*r*r/5+h*(3*r+2*h)/8)
	return mass, axial, transverse
}

// Outline is where a geom is in the world, as the capsule nearest to it in shape.
type Outline struct {
	Body     int
	From, To Vec
	Radius   float64
}

// Surface is how a geom behaves in contact.
type Surface struct {
	// Friction is 0 for a contact that pushes only along its normal.
	Friction float64
	// Margin is the gap at which contact begins.
	Margin   float64
	Softness Softness
}

// Combine returns the surface of a contact between s and other. Margins add up,
// as they have since MuJoCo 3.5.
func (s Surface) Combine(other Surface) Surface {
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
