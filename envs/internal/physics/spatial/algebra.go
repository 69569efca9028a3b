package spatial

import (
	"math"

	"github.com/ppotui/ppotui/envs/internal/physics"
)

type vec = physics.Vec

// frame is a rotation, as the images of the three axes.
type frame struct{ x, y, z vec }

var identity = frame{vec{X: 1}, vec{Y: 1}, vec{Z: 1}}

// apply takes v from the frame to the world. It is spelt out so that it is inlined.
func (f *frame) apply(v vec) vec {
	return vec{
		X: f.x.X*v.X + f.y.X*v.Y + f.z.X*v.Z,
		Y: f.x.Y*v.X + f.y.Y*v.Y + f.z.Y*v.Z,
		Z: f.x.Z*v.X + f.y.Z*v.Y + f.z.Z*v.Z,
	}
}

// invert takes v from the world to the frame.
func (f *frame) invert(v vec) vec { return vec{X: f.x.Dot(v), Y: f.y.Dot(v), Z: f.z.Dot(v)} }

// turn rotates the frame about a unit vector in itself, by Rodrigues' formula.
func (f *frame) turn(axis vec, angle float64) {
	sin, cos := physics.Sincos(angle)
	s, t := axis.Scale(sin), axis.Scale(1-cos)
	xy, xz, yz := t.X*axis.Y, t.X*axis.Z, t.Y*axis.Z
	f.x, f.y, f.z = f.apply(vec{X: cos + t.X*axis.X, Y: xy + s.Z, Z: xz - s.Y}),
		f.apply(vec{X: xy - s.Z, Y: cos + t.Y*axis.Y, Z: yz + s.X}),
		f.apply(vec{X: xz + s.Y, Y: yz - s.X, Z: cos + t.Z*axis.Z})
}

// orient sets the frame from a quaternion of any length.
func (f *frame) orient(q []float64) {
	w, v := q[0], vecOf(q[1:])
	t := v.Scale(2 / (w*w + v.Dot(v)))
	f.x = vec{X: 1 - t.Y*v.Y - t.Z*v.Z, Y: t.X*v.Y + t.Z*w, Z: t.X*v.Z - t.Y*w}
	f.y = vec{X: t.X*v.Y - t.Z*w, Y: 1 - t.X*v.X - t.Z*v.Z, Z: t.Y*v.Z + t.X*w}
	f.z = vec{X: t.X*v.Z + t.Y*w, Y: t.Y*v.Z - t.X*w, Z: 1 - t.X*v.X - t.Y*v.Y}
}

// spinQuaternion writes q ⊗ exp(turn/2), at unit length.
func spinQuaternion(dst, q []float64, turn vec) {
	angle := turn.Length()
	sin, cos := physics.Sincos(angle / 2)
	if angle > 0 {
		turn = turn.Scale(sin / angle)
	}
	w, v := q[0], vecOf(q[1:])
	w, v = w*cos-v.Dot(turn), v.Cross(turn).Plus(w, turn).Plus(cos, v)
	unit := 1 / math.Sqrt(w*w+v.Dot(v))
	dst[0] = w * unit
	dst[1], dst[2], dst[3] = v.X*unit, v.Y*unit, v.Z*unit
}

func vecOf(values []float64) vec { return vec{X: values[0], Y: values[1], Z: values[2]} }

// symmetric is a symmetric 3×3 matrix.
type symmetric struct {
	diagonal vec
	// off holds xy, xz and yz.
	off vec
}

func (m *symmetric) times(v vec) vec {
	return vec{
		X: m.diagonal.X*v.X + m.off.X*v.Y + m.off.Y*v.Z,
		Y: m.off.X*v.X + m.diagonal.Y*v.Y + m.off.Z*v.Z,
		Z: m.off.Y*v.X + m.off.Z*v.Y + m.diagonal.Z*v.Z,
	}
}

// addOuter adds a·bᵀ, for parallel a and b.
func (m *symmetric) addOuter(a, b vec) {
	m.diagonal.X += a.X * b.X
	m.diagonal.Y += a.Y * b.Y
	m.diagonal.Z += a.Z * b.Z
	m.off.X += a.X * b.Y
	m.off.Y += a.X * b.Z
	m.off.Z += a.Y * b.Z
}

func (m *symmetric) add(other *symmetric) {
	m.diagonal, m.off = m.diagonal.Add(other.diagonal), m.off.Add(other.off)
}

// addPoint adds the moment of inertia of a mass at a point.
func (m *symmetric) addPoint(mass float64, at vec) {
	p := at.Scale(mass)
	x, y, z := p.X*at.X, p.Y*at.Y, p.Z*at.Z
	m.diagonal = m.diagonal.Add(vec{X: y + z, Y: x + z, Z: x + y})
	m.off = m.off.Sub(vec{X: p.X * at.Y, Y: p.X * at.Z, Z: p.Y * at.Z})
}

// rotate sets m to f·local·fᵀ.
func (m *symmetric) rotate(f *frame, local *symmetric) {
	x := vec{X: f.x.X, Y: f.y.X, Z: f.z.X}
	y := vec{X: f.x.Y, Y: f.y.Y, Z: f.z.Y}
	z := vec{X: f.x.Z, Y: f.y.Z, Z: f.z.Z}
	mx, my := local.times(x), local.times(y)
	xx, yy := mx.Dot(x), my.Dot(y)
	m.diagonal = vec{X: xx, Y: yy, Z: local.diagonal.X + local.diagonal.Y + local.diagonal.Z - xx - yy}
	m.off = vec{X: mx.Dot(y), Y: mx.Dot(z), Z: my.Dot(z)}
}

// solid is a distribution of mass.
type solid struct {
	mass   float64
	center vec
	// moment is that of inertia, about the centre.
	moment symmetric
}

// add merges another solid into s.
func (s *solid) add(other *solid) {
	total := s.mass + other.mass
	if total == 0 {
		return
	}
	apart := other.center.Sub(s.center)
	s.moment.add(&other.moment)
	s.moment.addPoint(s.mass*other.mass/total, apart)
	s.mass = total
	s.center = s.center.Plus(other.mass/total, apart)
}

// twist is a motion (a spin, and the velocity of the point at the origin) or a
// load (a torque about the origin, and a force).
type twist struct{ angular, linear vec }

func (a *twist) dot(b *twist) float64 { return a.angular.Dot(b.angular) + a.linear.Dot(b.linear) }

// add adds s·b.
func (a *twist) add(s float64, b *twist) {
	a.angular, a.linear = a.angular.Plus(s, b.angular), a.linear.Plus(s, b.linear)
}

// at returns a motion's velocity at a point.
func (a *twist) at(point vec) vec { return a.linear.Add(a.angular.Cross(point)) }

// inertia is the symmetric 6×6 matrix that maps an acceleration to the load that
// causes it.
type inertia struct {
	angular, linear symmetric
	// coupling takes a linear acceleration to a torque.
	coupling frame
}

// addOuter adds weight·v·vᵀ.
func (m *inertia) addOuter(weight float64, v *twist) {
	angular, linear := v.angular.Scale(weight), v.linear
	m.angular.addOuter(angular, v.angular)
	c := &m.coupling
	c.x = c.x.Plus(linear.X, angular)
	c.y = c.y.Plus(linear.Y, angular)
	c.z = c.z.Plus(linear.Z, angular)
	m.linear.addOuter(linear.Scale(weight), linear)
}

func (m *inertia) add(other *inertia) {
	m.angular.add(&other.angular)
	m.linear.add(&other.linear)
	c := &m.coupling
	c.x, c.y, c.z = c.x.Add(other.coupling.x), c.y.Add(other.coupling.y), c.z.Add(other.coupling.z)
}
