package spatial

// stage is the integrators' working space, in joint coordinates.
type stage struct {
	qpos, qvel, qacc []float64
	// These are the weighted means of the stages' velocities and accelerations.
	meanVel, meanAcc []float64
}

func newStage(positions, dofs int) stage {
	vector := func() []float64 { return make([]float64, dofs) }
	return stage{make([]float64, positions), vector(), vector(), vector(), vector()}
}

// advance writes the positions that a velocity leads to from the state's, in time h.
func (s *Sim) advance(qpos, qvel []float64, h float64) {
	start := s.Qpos
	if s.free {
		for i := range 3 {
			qpos[i] = start[i] + h*qvel[i]
		}
		spinQuaternion(qpos[3:], start[3:], vecOf(qvel[3:]).Scale(h))
		qpos, start, qvel = qpos[freeDOFs+1:], start[freeDOFs+1:], qvel[freeDOFs:]
	}
	for i, v := range qvel {
		qpos[i] = start[i] + h*v
	}
}

// euler solves the constraints first, and then takes damping implicitly:
// (M + h·damping)·a′ = M·a.
func (s *Sim) euler() {
	h := s.timestep
	s.evaluate(s.Qpos, s.Qvel)
	if len(s.rows) > 0 {
		s.solve()
	}
	s.buildFreeSystem()
	s.addConstraintForces()
	for i := range s.dofs {
		s.dofs[i].armature += h * s.dofs[i].Damping
	}
	s.eliminate()
	s.substitute()

	for i, a := range s.stage.qacc {
		s.Qvel[i] += h * a
	}
	s.advance(s.Qpos, s.Qvel, h)
}

// rungeKutta collides and solves afresh at each of its four stages.
func (s *Sim) rungeKutta() {
	h := s.timestep
	n := len(s.Qvel)
	qpos, qvel := s.stage.qpos, s.stage.qvel[:n]
	meanVel, meanAcc := s.stage.meanVel[:n], s.stage.meanAcc[:n]
	copy(qpos, s.Qpos)
	copy(qvel, s.Qvel)
	clear(meanVel)
	clear(meanAcc)
	// Each stage's rates have a weight in the means, and lead to the next stage's state.
	stages := [...]struct{ weight, advance float64 }{{1.0 / 6, h / 2}, {1.0 / 3, h / 2}, {1.0 / 3, h}, {1.0 / 6, 0}}
	for _, k := range &stages {
		s.evaluate(qpos, qvel)
		s.solve()
		if k.advance > 0 {
			s.advance(qpos, qvel, k.advance)
		}
		for i, a := range s.stage.qacc[:n] {
			meanVel[i] += k.weight * qvel[i]
			meanAcc[i] += k.weight * a
			qvel[i] = s.Qvel[i] + k.advance*a
		}
	}
	s.advance(s.Qpos, meanVel, h)
	for i, a := range meanAcc {
		s.Qvel[i] += h * a
	}
}
