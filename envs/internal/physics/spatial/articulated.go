package spatial

// eliminate takes each degree of freedom out of the linear system, from the
// leaves inwards, and hands the inertia and the load that are left to the parent.
func (s *Sim) eliminate() {
	for i := len(s.links) - 1; i >= 0; i-- {
		l := &s.links[i]
		m := &l.m
		for k := len(l.dofs) - 1; k >= 0; k-- {
			d := &l.dofs[k]
			u := &d.reaction
			u.angular = m.angular.times(d.motion.angular).Add(m.coupling.apply(d.motion.linear))
			u.linear = m.linear.times(d.motion.linear).Add(m.coupling.invert(d.motion.angular))
			d.invInertia = 1 / (d.motion.dot(u) + d.armature)
			d.effort += d.motion.dot(&l.x)
			if d.up != nil {
				m.addOuter(-d.invInertia, u)
				l.x.add(-d.invInertia*d.effort, u)
			}
		}
		if up := l.up; up != &s.world {
			up.m.add(m)
			up.x.angular, up.x.linear = up.x.angular.Add(l.x.angular), up.x.linear.Add(l.x.linear)
		}
	}
}

// substitute finds each joint's acceleration from its parent link's, and leaves
// the link's own in x.
func (s *Sim) substitute() {
	qacc := s.stage.qacc
	for i := range s.links {
		l := &s.links[i]
		angular, linear := l.up.x.angular, l.up.x.linear
		for k := range l.dofs {
			d := &l.dofs[k]
			a := d.invInertia * (d.effort - d.reaction.angular.Dot(angular) - d.reaction.linear.Dot(linear))
			qacc[d.index] = a
			angular, linear = angular.Plus(a, d.motion.angular), linear.Plus(a, d.motion.linear)
		}
		l.x.angular, l.x.linear = angular, linear
	}
}

// propagateLoad takes one more load, on the link that d moves, through the elimination
// towards the root. It adds to efforts the force that is left on each degree of freedom.
func propagateLoad(efforts []float64, d *dof, load twist) {
	angular, linear := load.angular, load.linear
	for ; d != nil; d = d.up {
		effort := d.motion.angular.Dot(angular) + d.motion.linear.Dot(linear)
		efforts[d.index] += effort
		angular = angular.Plus(-effort*d.invInertia, d.reaction.angular)
		linear = linear.Plus(-effort*d.invInertia, d.reaction.linear)
	}
}

// product returns Jₐ·M⁻¹·J_bᵀ, given the efforts of two loads.
func (s *Sim) product(a, b []float64) (sum float64) {
	for i := range s.dofs {
		sum += a[i] * b[i] * s.dofs[i].invInertia
	}
	return sum
}
