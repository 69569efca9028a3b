package planar

import "github.com/ppotui/ppotui/envs/internal/physics"

// stage is the integrators' working space, in joint coordinates.
type stage struct {
	qpos, qvel, qacc []float64
	dpos, dvel       []float64
}

func newStage(dof int) stage {
	vector := func() []float64 { return make([]float64, dof) }
	return stage{vector(), vector(), vector(), vector(), vector()}
}

// evaluate finds the links' accelerations at a state.
func (s *Sim) evaluate(qpos, qvel []float64) {
	s.forwardKinematics(qpos, qvel)
	s.rows = s.rows[:0]
	s.addLimitRows(qpos)
	s.collideFloor()
	s.collideSelf()
	physics.Pivot(s.solveGuess, s.correctGuess)
}

// jointAccelerations converts the links' accelerations to joint coordinates.
func (s *Sim) jointAccelerations() []float64 {
	bodies, qacc := s.bodies, s.stage.qacc
	qacc[0], qacc[1] = bodies[root].x.linear.X, bodies[root].x.linear.Z
	for i := root; i < len(bodies); i++ {
		b := &bodies[i]
		qacc[i+hingeOffset] = b.sign * (b.x.angular - b.up.x.angular)
	}
	return qacc
}

// euler solves the constraints first, and then takes damping implicitly:
// (M + h·damping)·a′ = M·a.
func (s *Sim) euler() {
	h := s.robot.timestep
	s.evaluate(s.Qpos, s.Qvel)
	s.addConstraintForces()
	s.buildFreeSystem()
	for i := range s.bodies {
		s.bodies[i].m.armature += h * s.bodies[i].Damping
	}
	s.solveTree()

	for i, a := range s.jointAccelerations() {
		s.Qvel[i] += h * a
		s.Qpos[i] += h * s.Qvel[i]
	}
}

// rungeKutta collides and solves afresh at each of its four stages.
func (s *Sim) rungeKutta() {
	h := s.robot.timestep
	n := len(s.Qpos)
	startPos, startVel := s.Qpos, s.Qvel[:n]
	qpos, qvel := s.stage.qpos[:n], s.stage.qvel[:n]
	dpos, dvel := s.stage.dpos[:n], s.stage.dvel[:n]
	for i := range n {
		qpos[i], qvel[i] = startPos[i], startVel[i]
		dpos[i], dvel[i] = 0, 0
	}
	// Each stage's rates have a weight in the result, and lead to the next stage's state.
	stages := [...]struct{ weight, advance float64 }{{h / 6, h / 2}, {h / 3, h / 2}, {h / 3, h}, {h / 6, 0}}
	for _, k := range &stages {
		s.evaluate(qpos, qvel)
		for i, a := range s.jointAccelerations()[:n] {
			dpos[i] += k.weight * qvel[i]
			dvel[i] += k.weight * a
			qpos[i] = startPos[i] + k.advance*qvel[i]
			qvel[i] = startVel[i] + k.advance*a
		}
	}
	for i := range n {
		startPos[i] += dpos[i]
		startVel[i] += dvel[i]
	}
}
