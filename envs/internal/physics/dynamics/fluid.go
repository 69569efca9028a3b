package dynamics

import (
	"math"

	"github.com/ppotui/ppotui/envs/internal/physics"
)

// fluidLoad returns how a fluid resists a body, taken as the box of the same inertia.
func (b *body) fluidLoad(fluid physics.Fluid) twist {
	if b.inertial.Mass == 0 {
		return twist{}
	}
	x, y, z := b.inertial.BoxSides()
	mean := (x + y + z) / 3
	x4, y4, z4 := x*x*x*x, y*y*y*y, z*z*z*z
	l := b.link
	frame, center := l.frame.timesMatrix(matrixOf(b.inertial.Rot)), l.locate(b.local.center)

	// against takes the resistance to a unit of speed, and to a unit of its square along each axis.
	against := func(motion vec, viscous float64, quadratic physics.Vec) vec {
		along := func(speed value, quadratic float64) value {
			return speed.Mul(speed.Abs().Scale(quadratic).Shift(viscous)).Neg()
		}
		v := frame.transposed().times(motion)
		return frame.times(vec{along(v.x, quadratic.X), along(v.y, quadratic.Y), along(v.z, quadratic.Z)})
	}
	areas := physics.Vec{X: y * z, Y: x * z, Z: x * y}
	flow := l.velocity.at(center).sub(constVec(fluid.Wind))
	force := against(flow, 3*math.Pi*fluid.Viscosity*mean, areas.Scale(fluid.Density/2))
	sweeps := physics.Vec{X: x * (y4 + z4), Y: y * (x4 + z4), Z: z * (x4 + y4)}
	torque := against(l.velocity.angular, math.Pi*fluid.Viscosity*mean*mean*mean, sweeps.Scale(fluid.Density/64))
	return twist{torque.plusCross(center, force), force}
}
