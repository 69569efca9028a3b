package dynamics

import (
	"github.com/ppotui/ppotui/envs/internal/physics"
)

// place computes each link's pose, and each degree of freedom's motion.
func (r *Robot) place(qpos []value) {
	links := r.links
	r.world.anchor = vec{}
	if r.free {
		r.origin = vecOf(qpos)
		links[0].frame = rotationOf(qpos[3:])
		r.world.anchor = r.origin.neg()
		links = links[1:]
	}
	for _, l := range links {
		l.frame, l.anchor = l.up.frame, l.up.anchor
		// The origin follows the first root up to its first hinge, since sums about a distant
		// point would lose their precision.
		if l.number == 0 {
			r.origin = vec{}
		}
		movesOrigin := l.number == 0
		for _, d := range l.dofs {
			moved := &l.anchor
			if movesOrigin {
				moved = &r.origin
			}
			axis, q := l.frame.times(d.axis), qpos[d.position].Shift(-d.Ref)
			*moved = moved.plusProduct(l.frame, d.offset)
			if d.Kind == physics.Hinge {
				d.motion = twist{axis, l.anchor.cross(axis)}
				l.frame = l.frame.turned(d.axis, q)
				movesOrigin = false
			} else {
				d.motion = twist{linear: axis}
				*moved = moved.plus(q, axis)
			}
		}
		r.world.anchor = r.origin.neg()
	}
}

// locate returns where a point of a placed link is, from the origin.
func (l *link) locate(point vec) vec { return l.anchor.plusProduct(l.frame, point) }

// heightOf returns the z of [link.locate] alone. Whatever is traced outside a branch is
// computed outside it, even if only the branch needs it.
func (l *link) heightOf(point vec) value {
	return l.anchor.z.Plus(l.frame.x.z, point.x).Plus(l.frame.y.z, point.y).Plus(l.frame.z.z, point.z)
}

// computeLoads computes each placed link's velocity, inertia and load, and each joint's torque.
func (r *Robot) computeLoads(qpos, qvel []value) {
	antigravity := constVec(r.model.Gravity).neg()
	r.world.biasAccel.linear = antigravity
	for _, l := range r.links {
		if r.free && l.number == 0 {
			l.velocity = twist{angular: l.frame.times(vecOf(qvel[3:])), linear: vecOf(qvel)}
			l.biasAccel.linear = antigravity.plusCross(l.velocity.linear, l.velocity.angular)
			for _, d := range l.dofs {
				d.torque = d.motion.dot(l.velocity).Scale(-d.Damping)
			}
		} else {
			l.propagateVelocity(qpos, qvel)
		}
		l.computeBiasLoad()
		if r.model.Fluid != (physics.Fluid{}) {
			for _, b := range l.bodies {
				l.load = l.load.add(b.fluidLoad(r.model.Fluid))
			}
		}
	}
}

// propagateVelocity adds the link's joints' motion to its parent's.
func (l *link) propagateVelocity(qpos, qvel []value) {
	v, a := l.up.velocity, l.up.biasAccel
	for _, d := range l.dofs {
		rate := qvel[d.index]
		stretch := qpos[d.position].Shift(-d.SpringRef)
		d.torque = d.motor.Sub(rate.Scale(d.Damping)).Sub(stretch.Scale(d.Stiffness))
		joint := d.motion.scale(rate)
		a.angular = a.angular.plusCross(v.angular, joint.angular)
		a.linear = a.linear.plusCross(v.angular, joint.linear).plusCross(v.linear, joint.angular)
		v = v.add(joint)
	}
	l.velocity, l.biasAccel = v, a
}

// computeBiasLoad finds the load that would cancel the link's bias acceleration, by Newton's and
// Euler's equations at its centre of mass.
func (l *link) computeBiasLoad() {
	mass, moment, spin := l.local.mass, l.local.moment(l.frame), l.velocity.angular
	l.center = l.locate(l.local.center)
	force := l.biasAccel.at(l.center).plusCross(spin, l.velocity.at(l.center)).scale(mass.Neg())
	torque := moment.times(l.biasAccel.angular).plusCross(spin, moment.times(spin)).neg()
	l.load = twist{torque.plusCross(l.center, force), force}
	l.rigid = inertia{
		angular:  moment.plusPoint(mass, l.center),
		linear:   isotropic(mass),
		coupling: identity.crossed(l.center.scale(mass)),
	}
}
