package planar

// body is a link in motion, as of the state last evaluated. All that a pass
// needs lies behind one pointer, which is most of the engine's speed.
type body struct {
	link
	index         int
	up            *body // the parent
	motor         float64
	anchorInertia float64

	angle   float64
	heading Vec
	anchor  Vec
	// swing is how the anchor moves for a unit of the parent's spin.
	swing Vec
	// biasAccel is the anchor's acceleration when no joint accelerates, less
	// gravity's.
	biasAccel Vec
	velocity  spatial
	moment    Vec // of mass, about the anchor
	// load is that of gravity, spin, motors, springs and dampers.
	load spatial

	// The body's part of the linear system m·a = x. Solving leaves a in x.
	m inertia
	x spatial
	// With the anchor's acceleration u, the parent's angular acceleration p
	// and the torque t, the angular acceleration is
	// invInertia·t − anchorGain·u + parentGain·p.
	invInertia, parentGain float64
	anchorGain             Vec
}

// forwardKinematics computes each body's pose, velocity and load.
func (s *Sim) forwardKinematics(qpos, qvel []float64) {
	bodies := s.bodies
	w := &bodies[world]
	w.heading = Vec{X: 1}
	w.biasAccel = s.robot.gravity.scale(-1)
	w.anchor = s.robot.origin.add(Vec{qpos[0], qpos[1]})
	w.velocity.linear = Vec{qvel[0], qvel[1]}

	qpos, qvel = qpos[hingeOffset:][:len(bodies)], qvel[hingeOffset:][:len(bodies)]
	for i := root; i < len(bodies); i++ {
		b := &bodies[i]
		b.angle = b.up.angle + b.sign*(qpos[i]-b.Ref)
		b.heading = heading(b.angle)
	}
	for i := root; i < len(bodies); i++ {
		b := &bodies[i]
		up := b.up
		parentVelocity := up.velocity
		lever := b.offset.turn(up.heading)
		spin := parentVelocity.angular + b.sign*qvel[i]
		biasAccel := up.biasAccel.sub(lever.scale(parentVelocity.angular * parentVelocity.angular))
		b.anchor = up.anchor.add(lever)
		b.swing = lever.perp()
		b.biasAccel = biasAccel
		b.velocity = spatial{parentVelocity.linear.add(lever.perp().scale(parentVelocity.angular)), spin}

		moment := b.center.turn(b.heading).scale(b.mass)
		torque := b.sign * (b.motor - b.Damping*qvel[i] - b.Stiffness*qpos[i])
		b.moment = moment
		b.load = spatial{moment.scale(spin * spin).sub(biasAccel.scale(b.mass)), torque - moment.cross(biasAccel)}
		up.load.angular -= torque
	}
	w.velocity, w.load = spatial{}, spatial{}
}

// buildFreeSystem sets up the linear system as if nothing were touching.
func (s *Sim) buildFreeSystem() {
	bodies := s.bodies
	for i := root; i < len(bodies); i++ {
		b := &bodies[i]
		m := &b.m
		m.xx, m.xz, m.zz = b.mass, 0, b.mass
		m.coupling = b.moment.perp()
		m.spin = b.anchorInertia
		m.armature = b.Armature
		// Field by field: a wider copy would stall on the stores just made.
		b.x.linear.X, b.x.linear.Z, b.x.angular = b.load.linear.X, b.load.linear.Z, b.load.angular
	}
}

// locate returns the centre of one of the body's geoms, and the vector from
// there to one end.
func (b *body) locate(g *geom) (center, half Vec) {
	return b.anchor.add(g.center.turn(b.heading)), g.half.turn(b.heading)
}
