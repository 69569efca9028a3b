package dynamics

import (
	"slices"

	"github.com/ppotui/ppotui/envs/internal/lanes"
)

// twist is a motion (a spin, and the velocity of the point at the origin) or a
// load (a torque about the origin, and a force).
type twist struct{ angular, linear vec }

// forceAt returns the load of a force at a point.
func forceAt(point, force vec) twist { return twist{point.cross(force), force} }

func (a twist) add(b twist) twist   { return twist{a.angular.add(b.angular), a.linear.add(b.linear)} }
func (a twist) scale(s value) twist { return twist{a.angular.scale(s), a.linear.scale(s)} }
func (a twist) dot(b twist) value   { return a.angular.dot(b.angular).Add(a.linear.dot(b.linear)) }

// plus returns a + s·b.
func (a twist) plus(s value, b twist) twist { return a.add(b.scale(s)) }

// at returns a motion's velocity at a point.
func (a twist) at(point vec) vec { return a.linear.plusCross(a.angular, point) }

func (a twist) values() []value { return slices.Concat(a.angular.values(), a.linear.values()) }

func twistOf(values []value) twist { return twist{vecOf(values), vecOf(values[3:])} }

// inertia is the symmetric 6×6 matrix that maps an acceleration to the load that causes it.
type inertia struct {
	angular, linear symmetric
	// coupling takes a linear acceleration to a torque.
	coupling matrix
}

// inertiaAt returns the inertia of a point that takes the force mass·a to accelerate by a.
func inertiaAt(point vec, mass symmetric) inertia {
	coupling := mass.full().crossed(point)
	return inertia{angular: coupling.transposed().crossed(point).upper(), linear: mass, coupling: coupling}
}

func (m inertia) times(a twist) twist {
	return twist{
		angular: m.angular.times(a.angular).plusProduct(m.coupling, a.linear),
		linear:  m.linear.times(a.linear).plusProduct(m.coupling.transposed(), a.angular),
	}
}

func (m inertia) add(other inertia) inertia {
	return inertia{m.angular.add(other.angular), m.linear.add(other.linear), m.coupling.add(other.coupling)}
}

// minusOuter returns m − a·bᵀ, for parallel a and b.
func (m inertia) minusOuter(a, b twist) inertia {
	angular, linear := a.angular.neg(), a.linear.neg()
	return m.add(inertia{
		angular:  outer(angular, b.angular).upper(),
		linear:   outer(linear, b.linear).upper(),
		coupling: outer(angular, b.linear),
	})
}

func (m inertia) values() (all []value) {
	c := m.coupling
	for _, v := range []vec{m.angular.diagonal, m.angular.off, m.linear.diagonal, m.linear.off, c.x, c.y, c.z} {
		all = append(all, v.values()...)
	}
	return all
}

func inertiaOf(values []value) inertia {
	part := func(i int) vec { return vecOf(values[3*i:]) }
	return inertia{symmetric{part(0), part(1)}, symmetric{part(2), part(3)}, matrix{part(4), part(5), part(6)}}
}

// cells are variables that are read and written together.
type cells []lanes.Cell

func newCells(g *lanes.Graph, values []value) (c cells) {
	for _, v := range values {
		c = append(c, g.Cell(v))
	}
	return c
}

func (c cells) get() (values []value) {
	for _, cell := range c {
		values = append(values, cell.Get())
	}
	return values
}

func (c cells) set(values []value) {
	for i, v := range values {
		c[i].Set(v)
	}
}

func (c cells) add(values []value) {
	for i, v := range values {
		c[i].Add(v)
	}
}
