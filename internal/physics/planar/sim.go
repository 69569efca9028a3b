package planar

import (
	"encoding/binary"
	"fmt"
	"iter"
	"math"

	"github.com/ppotui/ppotui/internal/physics"
)

// Sim is the state of one robot, and the room to advance it.
type Sim struct {
	robot      *Robot
	dof        int
	qpos, qvel vector
	// slack marks the constraint rows that exerted no force when last present.
	// It is the solver's first guess.
	slack []bool

	torque [maxLinks]float64 // the motors', in joint coordinates

	// The rest describes the state last evaluated, in world coordinates.
	poses    [maxLinks]pose
	velocity vector
	mass     matrix
	force    vector
	rows     []row
	accel    vector
}

// NewSim returns the robot at rest in its reference pose.
func NewSim(robot *Robot) *Sim {
	s := &Sim{
		robot: robot,
		dof:   len(robot.rest),
		slack: make([]bool, robot.rows),
		rows:  make([]row, 0, robot.rows),
	}
	s.Reset()
	return s
}

// Reset returns to rest in the reference pose.
func (s *Sim) Reset() {
	copy(s.qpos[:], s.robot.rest)
	s.qvel = vector{}
	clear(s.slack)
}

// Joints returns the joint positions and velocities, which the caller may set.
func (s *Sim) Joints() (qpos, qvel []float64) {
	return s.qpos[:s.dof], s.qvel[:s.dof]
}

// Step advances by a number of time steps under one control for each motor.
func (s *Sim) Step(controls []float32, steps int) {
	for i, l := range s.robot.motors {
		s.torque[l] = s.robot.links[l].Gear * float64(min(max(controls[i], -1), 1))
	}
	for range steps {
		if s.robot.integrator == physics.RK4 {
			s.rungeKutta()
		} else {
			s.euler()
		}
	}
}

// evaluate finds the acceleration at a state.
func (s *Sim) evaluate(qpos, qvel *vector) {
	s.place(qpos, qvel)
	s.unconstrained()
	s.rows = s.rows[:0]
	s.actOnJoints(qpos, qvel)
	s.touchFloor()
	s.touchSelf()
	s.solve()
}

// euler solves the constraints first, and then takes damping implicitly:
// (M + h·damping)·a′ = M·a.
func (s *Sim) euler() {
	h := s.robot.timestep
	s.evaluate(&s.qpos, &s.qvel)
	s.addConstraintForces()
	for i := range s.robot.links {
		l := &s.robot.links[i]
		s.mass.addHinge(i, l.parent, h*l.Damping)
	}
	s.accel = s.force
	s.mass.solve(&s.accel, s.dof)

	var qacc vector
	s.toJoints(&qacc)
	for i := range s.dof {
		s.qvel[i] += h * qacc[i]
		s.qpos[i] += h * s.qvel[i]
	}
}

func (s *Sim) rungeKutta() {
	h := s.robot.timestep
	stages := [...]struct{ weight, advance float64 }{{h / 6, h / 2}, {h / 3, h / 2}, {h / 3, h}, {h / 6, 0}}
	qpos, qvel := s.qpos, s.qvel
	var qacc, dpos, dvel vector
	for _, stage := range &stages {
		s.evaluate(&qpos, &qvel)
		s.toJoints(&qacc)
		for i := range qacc[:s.dof] {
			dpos[i] += stage.weight * qvel[i]
			dvel[i] += stage.weight * qacc[i]
			qpos[i] = s.qpos[i] + stage.advance*qvel[i]
			qvel[i] = s.qvel[i] + stage.advance*qacc[i]
		}
	}
	for i := range dpos[:s.dof] {
		s.qpos[i] += dpos[i]
		s.qvel[i] += dvel[i]
	}
}

// toJoints writes the acceleration in joint coordinates.
func (s *Sim) toJoints(qacc *vector) {
	links := s.robot.links
	qacc[0], qacc[1] = s.accel[len(links)], s.accel[len(links)+1]
	qacc[firstHinge] = links[0].sign * s.accel[0]
	for i := 1; i < len(links); i++ {
		qacc[firstHinge+i] = links[i].sign * (s.accel[i] - s.accel[links[i].parent])
	}
}

// Capsule is a geom's place in the world.
type Capsule struct {
	Body     int
	From, To Vec
	Radius   float64
}

// Capsules yields every geom at the present joint positions.
func (s *Sim) Capsules() iter.Seq[Capsule] {
	return func(yield func(Capsule) bool) {
		s.place(&s.qpos, &s.qvel)
		for i := range s.robot.geoms {
			g := &s.robot.geoms[i]
			center, half := s.locate(g)
			if !yield(Capsule{g.link, center.sub(half), center.add(half), g.radius}) {
				return
			}
		}
	}
}

// AppendBinary appends the state: positions, velocities and the solver's guess.
func (s *Sim) AppendBinary(b []byte) ([]byte, error) {
	for i := range s.dof {
		b = binary.LittleEndian.AppendUint64(b, math.Float64bits(s.qpos[i]))
		b = binary.LittleEndian.AppendUint64(b, math.Float64bits(s.qvel[i]))
	}
	for _, slack := range s.slack {
		b = append(b, 0)
		if slack {
			b[len(b)-1] = 1
		}
	}
	return b, nil
}

// UnmarshalBinary restores what [Sim.AppendBinary] wrote.
func (s *Sim) UnmarshalBinary(b []byte) error {
	if want := 16*s.dof + len(s.slack); len(b) != want {
		return fmt.Errorf("the robot's state takes %d bytes, not %d", want, len(b))
	}
	for i := range s.dof {
		s.qpos[i] = math.Float64frombits(binary.LittleEndian.Uint64(b))
		s.qvel[i] = math.Float64frombits(binary.LittleEndian.Uint64(b[8:]))
		b = b[16:]
	}
	for i := range s.slack {
		s.slack[i] = b[i] != 0
	}
	return nil
}
