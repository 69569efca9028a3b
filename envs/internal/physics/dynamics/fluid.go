package dynamics

import (
	"math"

	"github.com/ppotui/ppotui/envs/internal/physics"
)

// fluidLoad returns how a fluid resists a link, taken as the box of the same inertia. The
// link's frame must be its principal axes.
func (l *link) fluidLoad(fluid physics.Fluid) twist {
	x, y, z := l.box.X, l.box.Y, l.box.Z
	mean := (x + y + z) / 3
	x4, y4, z4 := x*x*x*x, y*y*y*y, z*z*z*z

	// against takes the resistance to a unit of speed, and to a unit of its square along each axis.
	against := func(motion vec, viscous float64, quadratic physics.Vec) vec {
		along := func(speed value, quadratic float64) value {
			return speed.Mul(speed.Abs().Scale(quadratic).Shift(viscous)).Neg()
		}
		v := l.frame.transposed().times(motion)
		return l.frame.times(vec{along(v.x, quadratic.X), along(v.y, quadratic.Y), along(v.z, quadratic.Z)})
	}
	areas := physics.Vec{X: y * z, Y: x * z, Z: x * y}
	force := against(l.velocity.at(l.center), 3*math.Pi*fluid.Viscosity*mean, areas.Scale(fluid.Density/2))
	sweeps := physics.Vec{X: x * (y4 + z4), Y: y * (x4 + z4), Z: z * (x4 + y4)}
	torque := against(l.velocity.angular, math.Pi*fluid.Viscosity*mean*mean*mean, sweeps.Scale(fluid.Density/64))
	return twist{torque.plusCross(l.center, force), force}
}

// boxOf returns the sides of the box that has a constant solid's mass and inertia.
func boxOf(s solid) physics.Vec {
	i := s.moment(identity).diagonal
	side := func(own value) float64 {
		return math.Sqrt(6 * constant(i.x.Add(i.y).Add(i.z).Sub(own.Scale(2)).Div(s.mass)))
	}
	return physics.Vec{X: side(i.x), Y: side(i.y), Z: side(i.z)}
}
