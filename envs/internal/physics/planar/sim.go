package planar

import "github.com/ppotui/ppotui/envs/internal/physics"

// Sim is the state of one robot, and the working space to advance it.
type Sim struct {
	physics.State
	robot *robot

	// The rest is working space.
	bodies    []body
	centers   []Vec // of the geoms
	rows      []row
	crossRows []*row      // the pair rows that are not slack
	motions   [][]spatial // the solution, and the response to each of those
	stage     stage
}

// newSim returns the robot at rest in its reference pose.
func newSim(robot *robot) *Sim {
	dof := len(robot.rest)
	s := &Sim{
		State:     physics.NewState(robot.rest, dof, robot.rows),
		robot:     robot,
		bodies:    make([]body, len(robot.links)),
		centers:   make([]Vec, len(robot.geoms)),
		rows:      make([]row, 0, robot.rows),
		crossRows: make([]*row, 0, len(robot.pairs)),
		stage:     newStage(dof),
	}
	for i, l := range robot.links {
		anchorInertia := l.inertia + l.mass*l.center.dot(l.center)
		s.bodies[i] = body{link: l, index: i, up: &s.bodies[l.parent], anchorInertia: anchorInertia}
	}
	for range 1 + len(robot.pairs) {
		s.motions = append(s.motions, make([]spatial, len(s.bodies)))
	}
	return s
}

// Step advances by a number of time steps under one control for each motor.
func (s *Sim) Step(controls []float32, steps int) {
	for i, l := range s.robot.motors {
		control := min(max(float64(controls[i]), -s.robot.controlLimit), s.robot.controlLimit)
		s.bodies[l].motor = s.bodies[l].Gear * control
	}
	for range steps {
		if s.robot.integrator == physics.RK4 {
			s.rungeKutta()
		} else {
			s.euler()
		}
	}
}

// Motors returns the number of controls.
func (s *Sim) Motors() int { return len(s.robot.motors) }

// AppendOutlines appends every geom's place at the present joint positions.
func (s *Sim) AppendOutlines(outlines []physics.Outline) []physics.Outline {
	s.forwardKinematics(s.Qpos, s.Qvel)
	for i := range s.robot.geoms {
		g := &s.robot.geoms[i]
		center, half := s.bodies[g.link].locate(g)
		from, to := center.sub(half).lift(), center.add(half).lift()
		outlines = append(outlines, physics.Outline{Body: g.link - root, From: from, To: to, Radius: g.radius})
	}
	return outlines
}

// Constants returns each body's derived constants.
func (s *Sim) Constants() (constants []physics.Constants) {
	for _, l := range s.robot.links[root:] {
		constants = append(constants, physics.Constants{
			Mass: l.mass, Inertia: l.inertia,
			InvWeight: l.invWeight, JointInvWeight: l.jointInvWeight,
		})
	}
	return constants
}
