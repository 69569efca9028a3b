package dynamics

import (
	"slices"

	"github.com/ppotui/ppotui/envs/internal/physics"
)

// The number of readings that a body has in [Sensors.Inertias], and in [Sensors.Velocities]
// and [Sensors.ContactForces].
const (
	InertiaSize = 10
	TwistSize   = 6
)

// FootholdSize is the number of readings of each of [Sensors.Footholds].
const FootholdSize = 2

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
	// MotorForces has the actuators' force on each hinge and slide.
	MotorForces bool
	// LimitForces are degrees of freedom, whose limits' forces are read, with any dry friction.
	LimitForces []int
	// Footholds are groups of geoms. For each it reads the floor's upward force, and the speed at
	// which the points that bear that force slip.
	Footholds [][]int
}

// Point is a point on a body, in its frame.
type Point struct {
	Body   int
	Offset physics.Vec
}

// read returns the readings at the state that was last evaluated, given its constraints' forces.
func (r *Robot) read(s *Sensors, loads []twist, torques, footholds []value) (readings []value) {
	for _, p := range s.Points {
		b := r.bodies[p.Body]
		readings = append(readings, r.origin.add(b.link.locate(snapped(b.pose.Locate(p.Offset)))).values()...)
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
	for _, d := range r.axes() {
		if s.MotorForces {
			readings = append(readings, d.motor)
		}
	}
	for _, dof := range s.LimitForces {
		readings = append(readings, torques[dof])
	}
	return append(readings, footholds...)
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

// footholds returns the readings of [Sensors.Footholds], once the system is solved.
func (r *Robot) footholds(groups [][]int) (readings []value) {
	for _, group := range groups {
		sums := newCells(r.g, make([]value, FootholdSize))
		r.g.If(r.constrained, func() {
			for _, l := range r.links {
				r.eachFloorContact(l, func(f *floorGeom, c *floorContact) {
					if slices.Contains(group, slices.Index(r.geoms, f.geom)) {
						force := c.solvedLoad(l.accel).linear.z
						sums.add([]value{force, force.Mul(l.velocity.at(c.point).level().length())})
					}
				})
			}
		})
		force, weightedSlip := sums[0].Get(), sums[1].Get()
		readings = append(readings, force, zero.Less(force).Keep(weightedSlip.Div(force)))
	}
	return readings
}
