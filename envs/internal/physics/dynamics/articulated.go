package dynamics

import "slices"

// system is the linear system M·a = f, in parts. Each link has an inertia and a load, and each
// degree of freedom an armature and a torque.
type system struct {
	inertias           []inertia
	loads              []twist
	armatures, torques []value
	// constrain, unless it is nil, adds a link's contacts just before it is eliminated.
	constrain func(*link, inertia, twist) (inertia, twist)
}

// unconstrained returns the system as if nothing were touching.
func (r *Robot) unconstrained() (s system) {
	for _, l := range r.links {
		s.inertias = append(s.inertias, l.rigid)
		s.loads = append(s.loads, l.load)
	}
	for _, d := range r.dofs {
		s.armatures = append(s.armatures, zero.Shift(d.Armature))
		s.torques = append(s.torques, d.torque)
	}
	return s
}

// eliminate takes each degree of freedom out of the system, from the leaves inwards, and hands
// the inertia and the load that are left to the parent. With the motion S, the inertia I
// and the load f:
//
//	U = I·S    D = Sᵀ·U + armature    u = torque + Sᵀ·f
//	I ← I − U·Uᵀ/D    f ← f − U·u/D
func (r *Robot) eliminate(s system) {
	for _, l := range slices.Backward(r.links) {
		m, load := s.inertias[l.number], s.loads[l.number]
		if s.constrain != nil {
			m, load = s.constrain(l, m, load)
		}
		for _, d := range slices.Backward(l.dofs) {
			u := m.times(d.motion)
			d.invInertia = d.motion.dot(u).Add(s.armatures[d.index]).Inverse()
			d.effort = d.motion.dot(load).Add(s.torques[d.index])
			d.reaction = u.scale(d.invInertia)
			m = m.minusOuter(d.reaction, u)
			load = load.plus(d.effort.Neg(), d.reaction)
		}
		if l.up != r.world {
			s.inertias[l.up.number] = s.inertias[l.up.number].add(m)
			s.loads[l.up.number] = s.loads[l.up.number].add(load)
		}
	}
}

// substitute finds each joint's acceleration from its parent link's, from the roots outwards.
func (r *Robot) substitute() {
	for _, l := range r.links {
		l.accel = l.up.accel
		for _, d := range l.dofs {
			d.accel = d.invInertia.Mul(d.effort).Sub(d.reaction.dot(l.accel))
			l.accel = l.accel.plus(d.accel, d.motion)
		}
	}
}

// propagate takes more loads and torques through an eliminated system, and returns the effort
// that they add to each degree of freedom.
func (r *Robot) propagate(loads []twist, torques []value) (efforts []value) {
	efforts = make([]value, len(r.dofs))
	for _, l := range slices.Backward(r.links) {
		load := loads[l.number]
		for _, d := range slices.Backward(l.dofs) {
			efforts[d.index] = d.motion.dot(load).Add(torques[d.index])
			load = load.plus(efforts[d.index].Neg(), d.reaction)
		}
		if l.up != r.world {
			loads[l.up.number] = loads[l.up.number].add(load)
		}
	}
	return efforts
}

// product returns Jₐ·M⁻¹·J_bᵀ, given the efforts of two loads.
func (r *Robot) product(a, b []value) (sum value) {
	for i, d := range r.dofs {
		sum = sum.Plus(a[i].Mul(d.invInertia), b[i])
	}
	return sum
}

// jointAccels returns the rates of the velocities. A free joint's spin is in its body's frame.
func (r *Robot) jointAccels() (qacc []value) {
	for _, d := range r.dofs {
		qacc = append(qacc, d.accel)
	}
	if r.free {
		copy(qacc[3:], r.links[0].frame.transposed().times(vecOf(qacc[3:])).values())
	}
	return qacc
}
