package spatial

import (
	"math"

	"github.com/ppotui/ppotui/envs/internal/physics"
)

// drag is how a fluid resists a link, taken as the box of the same inertia. The
// link's frame must be its principal axes.
type drag struct {
	// Each is the force or the torque for a unit of speed, or of its square.
	viscousForce, viscousTorque float64
	force, torque               vec
}

func newDrag(s *solid, fluid physics.Fluid) drag {
	i := s.moment.diagonal
	side := func(own float64) float64 { return math.Sqrt(6 * (i.X + i.Y + i.Z - 2*own) / s.mass) }
	x, y, z := side(i.X), side(i.Y), side(i.Z)
	mean := (x + y + z) / 3
	x4, y4, z4 := x*x*x*x, y*y*y*y, z*z*z*z
	return drag{
		viscousForce:  3 * math.Pi * fluid.Viscosity * mean,
		viscousTorque: math.Pi * fluid.Viscosity * mean * mean * mean,
		force:         vec{X: y * z, Y: x * z, Z: x * y}.Scale(fluid.Density / 2),
		torque:        vec{X: x * (y4 + z4), Y: y * (x4 + z4), Z: z * (x4 + y4)}.Scale(fluid.Density / 64),
	}
}

// addFluidLoad adds the fluid's load.
func (l *link) addFluidLoad() {
	against := func(motion vec, viscous float64, quadratic vec) vec {
		v := l.frame.invert(motion)
		return l.frame.apply(vec{
			X: -v.X * (viscous + quadratic.X*math.Abs(v.X)),
			Y: -v.Y * (viscous + quadratic.Y*math.Abs(v.Y)),
			Z: -v.Z * (viscous + quadratic.Z*math.Abs(v.Z)),
		})
	}
	force := against(l.velocity.at(l.placed.center), l.drag.viscousForce, l.drag.force)
	torque := against(l.velocity.angular, l.drag.viscousTorque, l.drag.torque)
	l.load.linear = l.load.linear.Add(force)
	l.load.angular = l.load.angular.Add(torque).Add(l.placed.center.Cross(force))
}
