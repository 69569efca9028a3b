package spatial

import "github.com/ppotui/ppotui/envs/internal/physics"

// The values in this file are those of the state that was last evaluated. As in
// MuJoCo, a step leaves them stale: they come from its last Runge–Kutta stage, or
// from before its last Euler update. Those of six or ten numbers a body use the
// world's axes about the centre of mass, rotation first.

// The number of values that a body has in [Sim.Inertias], and in [Sim.Velocities]
// and [Sim.ContactForces].
const (
	InertiaSize = 10
	TwistSize   = 6
)

// Bodies returns the number of bodies.
func (s *Sim) Bodies() int { return len(s.bodies) }

// Locate returns where a point is, given from a body's origin as it lies in the
// reference pose.
func (s *Sim) Locate(body int, point physics.Vec) physics.Vec {
	b := &s.bodies[body]
	return s.origin.Add(b.link.anchor).Add(b.link.frame.apply(b.origin.Add(point)))
}

// CenterOfMass returns that of all the bodies.
func (s *Sim) CenterOfMass() physics.Vec { return s.origin.Add(s.center()) }

func (s *Sim) center() vec {
	var moment vec
	mass := 0.0
	for i := range s.links {
		p := &s.links[i].placed
		moment = moment.Plus(p.mass, p.center)
		mass += p.mass
	}
	return moment.Scale(1 / mass)
}

func putTwist(dst []float64, a, b vec) {
	*(*[TwistSize]float64)(dst) = [...]float64{a.X, a.Y, a.Z, b.X, b.Y, b.Z}
}

// Inertias writes MuJoCo's cinert: xx, yy, zz, xy, xz, yz, the first moment, and the mass.
func (s *Sim) Inertias(dst []float64) {
	center := s.center()
	for i := range s.bodies {
		b := &s.bodies[i]
		out := dst[i*InertiaSize:]
		mass := b.local.mass
		arm := b.link.anchor.Add(b.link.frame.apply(b.local.center)).Sub(center)
		var moment symmetric
		moment.rotate(&b.link.frame, &b.local.moment)
		moment.addPoint(mass, arm)
		putTwist(out, moment.diagonal, moment.off)
		out[6], out[7], out[8] = mass*arm.X, mass*arm.Y, mass*arm.Z
		out[9] = mass
	}
}

// Velocities writes MuJoCo's cvel.
func (s *Sim) Velocities(dst []float64) {
	center := s.center()
	for i := range s.bodies {
		v := &s.bodies[i].link.velocity
		putTwist(dst[i*TwistSize:], v.angular, v.at(center))
	}
}

// ContactForces writes MuJoCo's cfrc_ext.
func (s *Sim) ContactForces(dst []float64) {
	for i := range s.bodies {
		s.bodies[i].contact = twist{}
	}
	for i := range s.rows {
		if r := &s.rows[i]; r.dof == nil {
			r.body.contact.add(r.force, &r.load)
			if r.other != nil {
				r.other.contact.add(-r.force, &r.load)
			}
		}
	}
	center := s.center()
	for i := range s.bodies {
		c := &s.bodies[i].contact
		putTwist(dst[i*TwistSize:], c.angular.Sub(center.Cross(c.linear)), c.linear)
	}
}

// MotorForce returns the force of the motor on a degree of freedom.
func (s *Sim) MotorForce(dof int) float64 { return s.dofs[dof].motor }

// LimitForce returns the force of its limit on a degree of freedom.
func (s *Sim) LimitForce(dof int) float64 {
	for i := range s.rows {
		if r := &s.rows[i]; r.dof == &s.dofs[dof] {
			return r.inward * r.force
		}
	}
	return 0
}

// AppendOutlines appends every geom's place at the present joint positions. The
// other derived values are then undefined until the next step.
func (s *Sim) AppendOutlines(outlines []physics.Outline) []physics.Outline {
	s.forwardKinematics(s.Qpos)
	for i := range s.geoms {
		g := &s.geoms[i]
		g.locate()
		center, half := s.origin.Add(g.center), g.half
		if g.Flat {
			half = half.Scale(max(0, 1-g.Radius/g.HalfLength))
		}
		from, to := center.Sub(half), center.Add(half)
		outlines = append(outlines, physics.Outline{Body: g.body.index, From: from, To: to, Radius: g.Radius})
	}
	return outlines
}

// Constants returns each body's derived constants.
func (s *Sim) Constants() (constants []physics.Constants) {
	for i := range s.bodies {
		constants = append(constants, s.bodies[i].Constants)
	}
	return constants
}
