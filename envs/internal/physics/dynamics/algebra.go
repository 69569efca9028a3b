package dynamics

import (
	"math"

	"github.com/ppotui/ppotui/envs/internal/lanes"
	"github.com/ppotui/ppotui/envs/internal/physics"
)

type (
	value = lanes.Value
	mask  = lanes.Mask
)

var zero, one = lanes.Const(0), lanes.Const(1)

// vec is a point or a direction.
type vec struct{ x, y, z value }

func constVec(v physics.Vec) vec { return vec{lanes.Const(v.X), lanes.Const(v.Y), lanes.Const(v.Z)} }

func vecOf(values []value) vec { return vec{values[0], values[1], values[2]} }

func (a vec) values() []value { return []value{a.x, a.y, a.z} }

func (a vec) add(b vec) vec     { return vec{a.x.Add(b.x), a.y.Add(b.y), a.z.Add(b.z)} }
func (a vec) sub(b vec) vec     { return a.add(b.neg()) }
func (a vec) neg() vec          { return vec{a.x.Neg(), a.y.Neg(), a.z.Neg()} }
func (a vec) scale(s value) vec { return vec{a.x.Mul(s), a.y.Mul(s), a.z.Mul(s)} }

// plus returns a + s·b.
func (a vec) plus(s value, b vec) vec { return a.add(b.scale(s)) }

func (a vec) dot(b vec) value { return a.x.Mul(b.x).Plus(a.y, b.y).Plus(a.z, b.z) }

func (a vec) cross(b vec) vec { return vec{}.plusCross(a, b) }

// plusCross returns a + b × c, in an order that lets each product fuse with a sum.
func (a vec) plusCross(b, c vec) vec {
	return vec{
		x: a.x.Plus(b.y, c.z).Minus(b.z, c.y),
		y: a.y.Plus(b.z, c.x).Minus(b.x, c.z),
		z: a.z.Plus(b.x, c.y).Minus(b.y, c.x),
	}
}

func (a vec) length() value { return a.dot(a).Sqrt() }
func (a vec) unit() vec     { return a.scale(a.length().Inverse()) }

// level returns a without its height.
func (a vec) level() vec { return vec{x: a.x, y: a.y} }

// choose returns a where m is true, and b elsewhere.
func choose(m mask, a, b vec) vec {
	return vec{m.Select(a.x, b.x), m.Select(a.y, b.y), m.Select(a.z, b.z)}
}

// snapped returns a constant without the rounding that keeps a part such as cos 90° from folding.
func snapped(v physics.Vec) vec { return constVec(v).snapped() }

func (a vec) snapped() vec {
	snap := func(v value) value {
		const rounding = 4e-15
		if x := constant(v); math.Abs(x-math.Round(x)) < rounding {
			return lanes.Const(math.Round(x) + 0)
		}
		return v
	}
	return vec{snap(a.x), snap(a.y), snap(a.z)}
}

// constant returns the number that a value has folded to.
func constant(v value) float64 {
	x, ok := v.Constant()
	if !ok {
		panic("dynamics: a value that must be a constant is not")
	}
	return x
}

func isZero(v value) bool {
	x, ok := v.Constant()
	return ok && x == 0
}

// matrix is a 3×3 matrix, as the images of the three axes.
type matrix struct{ x, y, z vec }

var identity = matrix{vec{x: one}, vec{y: one}, vec{z: one}}

func (m matrix) times(v vec) vec { return vec{}.plusProduct(m, v) }

func (m matrix) timesMatrix(other matrix) matrix {
	return matrix{m.times(other.x), m.times(other.y), m.times(other.z)}
}

func matrixOf(q physics.Quat) matrix {
	axes := q.Axes()
	return matrix{snapped(axes[0]), snapped(axes[1]), snapped(axes[2])}
}

// plusProduct returns a + m·v.
func (a vec) plusProduct(m matrix, v vec) vec { return a.plus(v.x, m.x).plus(v.y, m.y).plus(v.z, m.z) }

func (m matrix) transposed() matrix {
	return matrix{vec{m.x.x, m.y.x, m.z.x}, vec{m.x.y, m.y.y, m.z.y}, vec{m.x.z, m.y.z, m.z.z}}
}

func (m matrix) add(other matrix) matrix {
	return matrix{m.x.add(other.x), m.y.add(other.y), m.z.add(other.z)}
}

// outer returns a·bᵀ.
func outer(a, b vec) matrix { return matrix{a.scale(b.x), a.scale(b.y), a.scale(b.z)} }

// crossed returns [p]×·m.
func (m matrix) crossed(p vec) matrix { return matrix{p.cross(m.x), p.cross(m.y), p.cross(m.z)} }

// turned returns a frame that is rotated about a constant unit vector a in itself, by
// aaᵀ + cos·(I − aaᵀ) + sin·[a]×. In this form of Rodrigues' formula, a's zeros fold.
func (m matrix) turned(axis vec, angle value) matrix {
	sin, cos := angle.Sincos()
	image := func(e vec) vec {
		along := axis.scale(axis.dot(e))
		return m.times(along.plus(cos, e.sub(along)).plus(sin, axis.cross(e)))
	}
	return matrix{image(identity.x), image(identity.y), image(identity.z)}
}

// rotationOf returns the rotation of a quaternion of any length.
func rotationOf(q []value) matrix {
	w, v := q[0], vecOf(q[1:])
	t := v.scale(lanes.Const(2).Div(v.dot(v).Plus(w, w)))
	xy, xz, yz := t.x.Mul(v.y), t.x.Mul(v.z), t.y.Mul(v.z)
	return matrix{
		x: vec{one.Minus(t.y, v.y).Minus(t.z, v.z), xy.Plus(t.z, w), xz.Minus(t.y, w)},
		y: vec{xy.Minus(t.z, w), one.Minus(t.x, v.x).Minus(t.z, v.z), yz.Plus(t.x, w)},
		z: vec{xz.Plus(t.y, w), yz.Minus(t.x, w), one.Minus(t.x, v.x).Minus(t.y, v.y)},
	}
}

// spunQuaternion returns q ⊗ exp(turn/2), at unit length.
func spunQuaternion(q []value, turn vec) []value {
	angle := turn.length()
	sin, cos := angle.Scale(0.5).Sincos()
	turn = turn.scale(zero.Less(angle).Keep(sin.Div(angle)))
	w, v := q[0], vecOf(q[1:])
	w, v = w.Mul(cos).Sub(v.dot(turn)), v.cross(turn).plus(w, turn).plus(cos, v)
	scale := v.dot(v).Plus(w, w).Sqrt().Inverse()
	return append([]value{w.Mul(scale)}, v.scale(scale).values()...)
}

// symmetric is a symmetric 3×3 matrix.
type symmetric struct {
	diagonal vec
	// off holds xy, xz and yz.
	off vec
}

func isotropic(s value) symmetric { return symmetric{diagonal: vec{s, s, s}} }

// upper returns a matrix that is known to be symmetric. Its lower triangle is then never computed.
func (m matrix) upper() symmetric {
	return symmetric{vec{m.x.x, m.y.y, m.z.z}, vec{m.y.x, m.z.x, m.z.y}}
}

func (s symmetric) full() matrix {
	d, o := s.diagonal, s.off
	return matrix{vec{d.x, o.x, o.y}, vec{o.x, d.y, o.z}, vec{o.y, o.z, d.z}}
}

func (s symmetric) times(v vec) vec { return s.full().times(v) }

func (s symmetric) add(other symmetric) symmetric {
	return symmetric{s.diagonal.add(other.diagonal), s.off.add(other.off)}
}

// plusOuter returns s + weight·v·vᵀ.
func (s symmetric) plusOuter(weight value, v vec) symmetric {
	return s.add(outer(v.scale(weight), v).upper())
}

// plusMixed returns s + a·bᵀ + b·aᵀ.
func (s symmetric) plusMixed(a, b vec) symmetric { return s.add(outer(a, b).add(outer(b, a)).upper()) }

// plusPoint adds the moment of inertia of a mass at a point.
func (s symmetric) plusPoint(mass value, at vec) symmetric {
	p := at.scale(mass)
	return symmetric{
		diagonal: vec{
			x: s.diagonal.x.Plus(p.y, at.y).Plus(p.z, at.z),
			y: s.diagonal.y.Plus(p.x, at.x).Plus(p.z, at.z),
			z: s.diagonal.z.Plus(p.x, at.x).Plus(p.y, at.y),
		},
		off: s.off.sub(vec{p.x.Mul(at.y), p.x.Mul(at.z), p.y.Mul(at.z)}),
	}
}
