package spatial

import "github.com/ppotui/ppotui/envs/internal/physics"

// forwardKinematics computes each link's pose, and each degree of freedom's motion.
func (s *Sim) forwardKinematics(qpos []float64) {
	links := s.links
	if s.free {
		s.placeFree(qpos)
		links = links[1:]
	} else {
		s.placeOrigin(qpos)
	}
	for i := range links {
		l := &links[i]
		f, anchor := &l.frame, l.up.anchor
		*f = l.up.frame
		for k := range l.dofs {
			d := &l.dofs[k]
			axis := f.apply(d.axis)
			q := qpos[d.position] - d.Ref
			anchor = anchor.Add(f.apply(d.offset))
			if d.Kind == physics.Hinge {
				d.motion.angular, d.motion.linear = axis, anchor.Cross(axis)
				f.turn(d.axis, q)
			} else {
				d.motion.linear = axis
				anchor = anchor.Plus(q, axis)
			}
		}
		l.anchor = anchor
	}
}

// placeOrigin has the origin follow the first root's slides. Sums about a distant
// point would lose their precision.
func (s *Sim) placeOrigin(qpos []float64) {
	s.origin = s.dofs[0].offset
	for i := range s.links[0].dofs {
		if d := &s.dofs[i]; d.Kind == physics.Slide {
			s.origin = s.origin.Plus(qpos[i]-d.Ref, d.axis)
		}
	}
	s.world.anchor = s.origin.Scale(-1)
}

func (s *Sim) placeFree(qpos []float64) {
	f, d := &s.links[0].frame, s.dofs[:freeDOFs]
	s.origin = vecOf(qpos)
	s.world.anchor = s.origin.Scale(-1)
	f.orient(qpos[3:])
	d[0].motion.linear.X, d[1].motion.linear.Y, d[2].motion.linear.Z = 1, 1, 1
	d[3].motion.angular, d[4].motion.angular, d[5].motion.angular = f.x, f.y, f.z
}

// computeLoads computes each placed link's velocity and load, and each joint's torque.
func (s *Sim) computeLoads(qpos, qvel []float64) {
	s.world.biasAccel.linear = s.gravity.Scale(-1)
	for i := range s.links {
		l := &s.links[i]
		if s.free && i == 0 {
			spin, speed := l.frame.apply(vecOf(qvel[3:])), vecOf(qvel)
			l.velocity.angular, l.velocity.linear = spin, speed
			l.biasAccel.linear = speed.Cross(spin).Sub(s.gravity)
		} else {
			l.propagateVelocity(qpos, qvel)
		}
		l.computeBiasLoad()
		if s.fluid != (physics.Fluid{}) {
			l.addFluidLoad()
		}
	}
}

// propagateVelocity adds the link's joints' motion to its parent's.
func (l *link) propagateVelocity(qpos, qvel []float64) {
	v, a := &l.velocity, &l.biasAccel
	v.angular, v.linear = l.up.velocity.angular, l.up.velocity.linear
	a.angular, a.linear = l.up.biasAccel.angular, l.up.biasAccel.linear
	for k := range l.dofs {
		d := &l.dofs[k]
		rate := qvel[d.index]
		d.torque = d.motor - d.Damping*rate - d.Stiffness*qpos[d.position]
		spin, speed := d.motion.angular.Scale(rate), d.motion.linear.Scale(rate)
		parentSpin := v.angular
		a.angular = a.angular.Add(parentSpin.Cross(spin))
		a.linear = a.linear.Add(parentSpin.Cross(speed)).Add(v.linear.Cross(spin))
		v.angular, v.linear = parentSpin.Add(spin), v.linear.Add(speed)
	}
}

// computeBiasLoad finds the load that would cancel the link's bias acceleration, by Newton's and
// Euler's equations at its centre of mass.
func (l *link) computeBiasLoad() {
	p, spin := &l.placed, l.velocity.angular
	center := l.anchor.Add(l.frame.apply(l.local.center))
	p.mass, p.center = l.local.mass, center
	p.moment.rotate(&l.frame, &l.local.moment)
	force := l.biasAccel.at(center).Add(spin.Cross(l.velocity.at(center))).Scale(-p.mass)
	l.load.linear = force
	l.load.angular = center.Cross(force).Sub(p.moment.times(l.biasAccel.angular)).Sub(spin.Cross(p.moment.times(spin)))
}

// buildFreeSystem sets up the linear system as if nothing were touching.
func (s *Sim) buildFreeSystem() {
	for i := range s.links {
		l := &s.links[i]
		m, p := &l.m, &l.placed
		h := p.center.Scale(p.mass)
		m.angular.diagonal, m.angular.off = p.moment.diagonal, p.moment.off
		m.angular.addPoint(p.mass, p.center)
		m.coupling.x, m.coupling.y, m.coupling.z = vec{Y: h.Z, Z: -h.Y}, vec{X: -h.Z, Z: h.X}, vec{X: h.Y, Y: -h.X}
		m.linear.diagonal, m.linear.off = vec{X: p.mass, Y: p.mass, Z: p.mass}, vec{}
		l.x.angular, l.x.linear = l.load.angular, l.load.linear
	}
	for i := range s.dofs {
		d := &s.dofs[i]
		d.armature, d.effort = d.Armature, d.torque
	}
}
