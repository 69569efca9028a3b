package view

import (
	"math"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/internal/physics"
)

// Solid is a geom in its place, with a colour.
type Solid struct {
	physics.Placed
	Color envs.Color
	// isStick says that it only fills a gap, and so goes behind any other kind that it meets.
	isStick bool
}

const (
	// circleCorners is how many corners stand for a circle.
	circleCorners = 16
	// darkestFace is the shade of a face that is turned away from the light.
	darkestFace = 0.5
	// curvedShade is that of a cylinder's side, which sets its ends off.
	curvedShade = 0.2
)

// Solids draws some solids so that the nearer hide the further.
func (c *Canvas) Solids(solids []Solid) {
	for _, s := range c.farToNear(solids) {
		switch s.Shape {
		case physics.Capsule:
			from, to := s.ends()
			c.capsule(from, to, s.Radius, paint{color: s.Color})
		case physics.Cylinder:
			c.cylinder(s)
		case physics.Box:
			c.box(s)
		default:
			c.silhouette(c.outline(s), paint{color: s.Color})
		}
	}
}

// ends returns the ends of a capsule's or a cylinder's axis.
func (s *Solid) ends() (from, to vec) {
	return s.At.Locate(vec{Z: -s.HalfLength}), s.At.Locate(vec{Z: s.HalfLength})
}

// lit returns the paint of a flat face, under a light above the camera's left shoulder.
func (c *Canvas) lit(color envs.Color, normal vec) paint {
	light := c.up.Plus(0.5, c.back).Plus(-0.4, c.right).Unit()
	return paint{color, darkestFace * min(1-normal.Dot(light), 1)}
}

func (c *Canvas) box(s *Solid) {
	axes := s.At.Rot.Axes()
	half := [3]vec{axes[0].Scale(s.HalfSides.X), axes[1].Scale(s.HalfSides.Y), axes[2].Scale(s.HalfSides.Z)}
	for i, axis := range axes {
		u, v := half[(i+1)%3], half[(i+2)%3]
		for _, sign := range [...]float64{-1, 1} {
			normal, middle := axis.Scale(sign), s.At.Pos.Plus(sign, half[i])
			if normal.Dot(c.towardsCamera(middle)) > 0 {
				near, far := middle.Add(u), middle.Sub(u)
				c.polygon([]vec{near.Add(v), near.Sub(v), far.Sub(v), far.Add(v)}, c.lit(s.Color, normal))
			}
		}
	}
}

func (c *Canvas) cylinder(s *Solid) {
	c.silhouette(c.outline(s), paint{s.Color, curvedShade})
	for _, sign := range [...]float64{-1, 1} {
		normal := s.At.Rot.Rotate(vec{Z: sign})
		if normal.Dot(c.towardsCamera(s.At.Pos.Plus(s.HalfLength, normal))) > 0 {
			c.polygon(s.rim(sign), paint{color: s.Color})
		}
	}
}

// rim returns the edge of a cylinder's end, at a sign of −1 or 1.
func (s *Solid) rim(sign float64) []vec {
	axes := s.At.Rot.Axes()
	return ellipse(s.At.Pos.Plus(sign*s.HalfLength, axes[2]), axes[0].Scale(s.Radius), axes[1].Scale(s.Radius))
}

// outline returns points of a solid whose hull looks like it from the camera.
func (c *Canvas) outline(s *Solid) []vec { return s.outlineFrom(c.towardsCamera(s.At.Pos)) }

// outlineFrom returns points of a solid whose hull looks like it from the direction of a unit vector.
func (s *Solid) outlineFrom(direction vec) (points []vec) {
	stretch := func(p vec) vec { return vec{X: p.X * s.HalfSides.X, Y: p.Y * s.HalfSides.Y, Z: p.Z * s.HalfSides.Z} }
	switch s.Shape {
	case physics.Capsule:
		from, to := s.ends()
		return append(circle(from, direction, s.Radius), circle(to, direction, s.Radius)...)
	case physics.Cylinder:
		return append(s.rim(-1), s.rim(1)...)
	case physics.Box:
		for i := range 8 {
			sign := func(bit int) float64 { return float64(i>>bit&1)*2 - 1 }
			points = append(points, s.At.Locate(stretch(vec{X: sign(0), Y: sign(1), Z: sign(2)})))
		}
	case physics.Ellipsoid:
		// It is a stretched ball, whose outline is a circle across the direction as that was before.
		d, h := s.At.Rot.Inverse().Rotate(direction), s.HalfSides
		for _, p := range circle(vec{}, vec{X: d.X / h.X, Y: d.Y / h.Y, Z: d.Z / h.Z}, 1) {
			points = append(points, s.At.Locate(stretch(p)))
		}
	case physics.Hull:
		for _, p := range s.Vertices {
			points = append(points, s.At.Locate(p))
		}
	}
	return points
}

// circle returns the corners of one that lies across a normal.
func circle(center, normal vec, radius float64) []vec {
	axes := physics.Towards(normal).Axes()
	return ellipse(center, axes[0].Scale(radius), axes[1].Scale(radius))
}

// ellipse returns the corners of the one with two half axes.
func ellipse(center, u, v vec) []vec {
	corners := make([]vec, circleCorners)
	for i := range corners {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / circleCorners)
		corners[i] = center.Plus(cos, u).Plus(sin, v)
	}
	return corners
}
