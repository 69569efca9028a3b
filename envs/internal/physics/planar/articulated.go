package planar

// inertia is the symmetric 3×3 matrix that maps a body's acceleration to the
// load that causes it, and the armature of the body's hinge.
type inertia struct {
	xx, xz, zz float64
	coupling   Vec // between spin and the anchor's motion
	spin       float64
	armature   float64
}

// addOuter adds weight·v·vᵀ.
func (m *inertia) addOuter(weight float64, v spatial) {
	scaled := v.linear.scale(weight)
	m.xx += scaled.X * v.linear.X
	m.xz += scaled.X * v.linear.Z
	m.zz += scaled.Z * v.linear.Z
	m.coupling.X += scaled.X * v.angular
	m.coupling.Z += scaled.Z * v.angular
	m.spin += weight * v.angular * v.angular
}

// solveTree replaces each body's x, a load, with its acceleration. From the
// leaves inwards it eliminates each body's spin, and hands the inertia and the
// load that are left to the parent.
func (s *Sim) solveTree() {
	bodies := s.bodies
	bodies[world].m = inertia{}
	bodies[world].x = spatial{}
	for i := len(bodies) - 1; i > world; i-- {
		b := &bodies[i]
		m, p := &b.m, &b.up.m
		swing := b.swing
		invInertia := 1 / (m.spin + m.armature)
		anchorGain := m.coupling.scale(invInertia)
		parentGain := m.armature * invInertia
		b.invInertia, b.anchorGain, b.parentGain = invInertia, anchorGain, parentGain

		xx := m.xx - m.coupling.X*anchorGain.X
		xz := m.xz - m.coupling.X*anchorGain.Z
		zz := m.zz - m.coupling.Z*anchorGain.Z
		rotorCoupling := anchorGain.scale(m.armature)
		coupling := Vec{xx*swing.X + xz*swing.Z, xz*swing.X + zz*swing.Z}.add(rotorCoupling)
		p.spin += parentGain*m.spin + swing.dot(coupling.add(rotorCoupling))
		p.coupling = p.coupling.add(coupling)
		p.xx += xx
		p.xz += xz
		p.zz += zz
		b.passLoadToParent()
	}
	s.substitute()
}

// resolveTree is solveTree for new loads on the same inertias.
func (s *Sim) resolveTree() {
	s.bodies[world].x = spatial{}
	for i := len(s.bodies) - 1; i > world; i-- {
		s.bodies[i].passLoadToParent()
	}
	s.substitute()
}

func (b *body) passLoadToParent() {
	torque := b.x.angular
	p := &b.up.x
	fx, fz := b.x.linear.X-b.anchorGain.X*torque, b.x.linear.Z-b.anchorGain.Z*torque
	p.linear.X += fx
	p.linear.Z += fz
	p.angular += b.parentGain*torque + b.swing.X*fx + b.swing.Z*fz
}

// substitute solves what reached the world, which is the 2×2 system of the
// root's anchor, and then finds each body's acceleration from its parent's.
func (s *Sim) substitute() {
	bodies := s.bodies
	w := &bodies[world]
	m, f := &w.m, w.x.linear
	w.x = spatial{linear: Vec{m.zz*f.X - m.xz*f.Z, m.xx*f.Z - m.xz*f.X}.scale(1 / (m.xx*m.zz - m.xz*m.xz))}
	above, p := w, w.x
	for i := root; i < len(bodies); i++ {
		b := &bodies[i]
		if b.up != above { // Along a limb the parent's value stays in registers.
			p = b.up.x
		}
		u := p.linear.add(b.swing.scale(p.angular))
		p = spatial{u, b.invInertia*b.x.angular + b.parentGain*p.angular - b.anchorGain.dot(u)}
		b.x = p
		above = b
	}
	w.x = spatial{}
}
