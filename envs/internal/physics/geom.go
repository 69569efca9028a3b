package physics

import "math"

// Water is the density of water, in kg/m³.
const Water = 1000

// Shape is a kind of geom.
type Shape int

const (
	// Capsule is a cylinder with a hemisphere on each end. With a HalfLength of 0 it is a sphere.
	Capsule Shape = iota
	// Cylinder has flat ends.
	Cylinder
	// Box reaches HalfSides from its centre.
	Box
	// Ellipsoid has HalfSides for its three radii.
	Ellipsoid
	// Hull is the convex hull of its Vertices.
	Hull
)

// Geom is a convex solid that is part of a body.
type Geom struct {
	Name  string
	Shape Shape
	// Pos and Rot are the geom's frame in its body's.
	Pos Vec
	Rot Quat
	// Radius and HalfLength are those of a capsule or a cylinder, which lies along its frame's z.
	Radius, HalfLength float64
	HalfSides          Vec
	// Vertices are in the geom's frame. Each costs time at every step, so there should be few.
	Vertices []Vec
	// Density gives a geom its mass, unless it is a hull.
	Density float64
	Filter  Filter
	Surface Surface
}

// Axis returns the direction of a capsule or a cylinder, in its body's frame.
func (g *Geom) Axis() Vec { return g.Rot.Rotate(Vec{Z: 1}) }

// Reach returns the distance from the geom's origin to its furthest point.
func (g *Geom) Reach() (reach float64) {
	switch g.Shape {
	case Capsule:
		reach = g.HalfLength + g.Radius
	case Cylinder:
		reach = math.Hypot(g.HalfLength, g.Radius)
	case Box:
		reach = g.HalfSides.Length()
	case Ellipsoid:
		reach = max(g.HalfSides.X, g.HalfSides.Y, g.HalfSides.Z)
	case Hull:
		for _, v := range g.Vertices {
			reach = max(reach, v.Length())
		}
	}
	return reach
}

// Extent returns how far the geom reaches from its origin, along a unit vector in its own frame.
func (g *Geom) Extent(n Vec) (extent float64) {
	scaled := Vec{g.HalfSides.X * n.X, g.HalfSides.Y * n.Y, g.HalfSides.Z * n.Z}
	switch g.Shape {
	case Capsule:
		extent = g.HalfLength*math.Abs(n.Z) + g.Radius
	case Cylinder:
		extent = g.HalfLength*math.Abs(n.Z) + g.Radius*math.Hypot(n.X, n.Y)
	case Box:
		extent = math.Abs(scaled.X) + math.Abs(scaled.Y) + math.Abs(scaled.Z)
	case Ellipsoid:
		extent = scaled.Length()
	case Hull:
		extent = math.Inf(-1)
		for _, v := range g.Vertices {
			extent = max(extent, v.Dot(n))
		}
	}
	return extent
}

// Inertial returns the geom's mass at its density, in its body's frame.
func (g *Geom) Inertial() Inertial {
	var mass float64
	var moments Vec
	x, y, z := g.HalfSides.X, g.HalfSides.Y, g.HalfSides.Z
	squares := Vec{y*y + z*z, x*x + z*z, x*x + y*y}
	switch g.Shape {
	case Capsule, Cylinder:
		mass, moments = g.roundInertia()
	case Box:
		mass = g.Density * 8 * x * y * z
		moments = squares.Scale(mass / 3)
	case Ellipsoid:
		mass = g.Density * math.Pi * x * y * z * 4 / 3
		moments = squares.Scale(mass / 5)
	case Hull:
	}
	return Inertial{Mass: mass, Center: g.Pos, Rot: g.Rot, Moments: moments}
}

func (g *Geom) roundInertia() (mass float64, moments Vec) {
	r, h := g.Radius, 2*g.HalfLength
	disc := g.Density * math.Pi * r * r // the mass of a unit of length
	cylinder := disc * h
	caps := disc * r * 4 / 3
	if g.Shape == Cylinder {
		caps = 0
	}
	axial := (cylinder/2 + caps*2/5) * r * r
	transverse := cylinder*(3*r*r+h*h)/12 + caps*(2*r*r/5+h*(3*r+2*h)/8)
	return cylinder + caps, Vec{transverse, transverse, axial}
}
