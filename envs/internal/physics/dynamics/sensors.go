package dynamics

import (
	"slices"

	"github.com/ppotui/ppotui/envs/internal/lanes"
	"github.com/ppotui/ppotui/envs/internal/physics"
)

// The number of readings that a body has in [Sensors.Inertias], and in [Sensors.Velocities]
// and [Sensors.ContactForces].
const (
	InertiaSize = 10
	TwistSize   = 6
)

// Sensors lists what a task needs to know besides the joints. The readings are in this order.
// Those of six or ten numbers a body use the world's axes about the centre of mass, rotation first.
type Sensors struct {
	// Points are located in the world.
	Points       []Point
	CenterOfMass bool
	// Inertias is MuJoCo's cinert: xx, yy, zz, xy, xz, yz, the first moment, and the mass.
	Inertias bool
	// Velocities is MuJoCo's cvel, and ContactForces its cfrc_ext.
	Velocities, ContactForces bool
	// MotorForces has the force on each degree of freedom that has a motor.
	MotorForces bool
	// LimitForces are degrees of freedom, whose limits' forces are read.
	LimitForces []int
}

// Point is a point on a body, from its origin as it lies in the reference pose.
type Point struct {
	Body   int
	Offset physics.Vec
}

// read returns the readings at the state that was last evaluated, given its constraints' forces.
func (r *Robot) read(s *Sensors, loads []twist, torques []value) (readings []value) {
	for _, p := range s.Points {
		b := r.bodies[p.Body]
		readings = append(readings, r.origin.add(b.link.locate(b.origin.add(constVec(p.Offset)))).values()...)
	}
	center := r.centerOfMass()
	if s.CenterOfMass {
		readings = append(readings, r.origin.add(center).values()...)
	}
	forEachBody := func(wanted bool, values func(*body) []value) {
		for _, b := range r.bodies {
			if wanted {
				readings = append(readings, values(b)...)
			}
		}
	}
	forEachBody(s.Inertias, func(b *body) []value {
		mass, arm := b.local.mass, b.link.locate(b.local.center).sub(center)
		moment := b.local.moment(b.link.frame).plusPoint(mass, arm)
		return slices.Concat(moment.diagonal.values(), moment.off.values(), arm.scale(mass).values(), []value{mass})
	})
	forEachBody(s.Velocities, func(b *body) []value {
		return twist{b.link.velocity.angular, b.link.velocity.at(center)}.values()
	})
	forEachBody(s.ContactForces, func(b *body) []value {
		load := loads[b.number]
		return twist{load.angular.plusCross(load.linear, center), load.linear}.values()
	})
	for _, d := range r.dofs {
		if s.MotorForces && d.Gear != 0 {
			readings = append(readings, d.motor)
		}
	}
	for _, dof := range s.LimitForces {
		readings = append(readings, torques[dof])
	}
	return readings
}

// centerOfMass returns that of all the bodies, from the origin.
func (r *Robot) centerOfMass() vec {
	var moment vec
	var mass value
	for _, l := range r.links {
		moment = moment.plus(l.local.mass, l.center)
		mass = mass.Add(l.local.mass)
	}
	return moment.scale(mass.Inverse())
}

// Outlines returns every geom's place at some joint positions.
func (r *Robot) Outlines(qpos []float64) (outlines []physics.Outline) {
	numbers := func(v vec) physics.Vec { return physics.Vec{X: constant(v.x), Y: constant(v.y), Z: constant(v.z)} }
	r.place(constants(qpos))
	for _, g := range r.geoms {
		s := g.placed()
		center := r.origin.add(s.center)
		if g.Flat {
			s.half = s.half.scale(lanes.Const(max(0, 1-g.Radius/g.HalfLength)))
		}
		from, to := numbers(center.sub(s.half)), numbers(center.add(s.half))
		outlines = append(outlines, physics.Outline{Body: g.body.number, From: from, To: to, Radius: g.Radius})
	}
	return outlines
}
