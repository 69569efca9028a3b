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
	qpos, qvel []float64
	// slack marks the constraint rows that exerted no force when last present.
	// It is the solver's first guess.
	slack []bool

	// The rest is working space.
	bodies    []body
	centers   []Vec // of the geoms
	rows      []row
	crossRows []*row      // the pair rows that are not slack
	motions   [][]spatial // the solution, and the response to each of those
	stage     stage
}

// NewSim returns the robot at rest in its reference pose.
func NewSim(robot *Robot) *Sim {
	dof := len(robot.rest)
	s := &Sim{
		robot:     robot,
		qpos:      make([]float64, dof),
		qvel:      make([]float64, dof),
		slack:     make([]bool, robot.rows),
		bodies:    make([]body, len(robot.links)),
		centers:   make([]Vec, len(robot.geoms)),
		rows:      make([]row, 0, robot.rows),
		crossRows: make([]*row, 0, len(robot.pairs)),
		stage:     newStage(dof),
	}
	for i, l := range robot.links {
		s.bodies[i] = body{link: l, index: i, up: &s.bodies[l.parent], anchorInertia: l.inertia + l.mass*l.center.dot(l.center)}
	}
	for range 1 + len(robot.pairs) {
		s.motions = append(s.motions, make([]spatial, len(s.bodies)))
	}
	s.Reset()
	return s
}

// Reset returns to rest in the reference pose.
func (s *Sim) Reset() {
	copy(s.qpos, s.robot.rest)
	clear(s.qvel)
	clear(s.slack)
}

// Joints returns the joint positions and velocities, which the caller may set.
func (s *Sim) Joints() (qpos, qvel []float64) {
	return s.qpos, s.qvel
}

// Step advances by a number of time steps under one control for each motor.
func (s *Sim) Step(controls []float32, steps int) {
	for i, l := range s.robot.motors {
		s.bodies[l].motor = s.bodies[l].Gear * float64(min(max(controls[i], -1), 1))
	}
	for range steps {
		if s.robot.integrator == physics.RK4 {
			s.rungeKutta()
		} else {
			s.euler()
		}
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
		s.place(s.qpos, s.qvel)
		for i := range s.robot.geoms {
			g := &s.robot.geoms[i]
			center, half := s.bodies[g.link].locate(g)
			if !yield(Capsule{g.link - 1, center.sub(half), center.add(half), g.radius}) {
				return
			}
		}
	}
}

// AppendBinary appends the state: positions, velocities and the solver's guess.
func (s *Sim) AppendBinary(b []byte) ([]byte, error) {
	for i := range s.qpos {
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
	if want := 16*len(s.qpos) + len(s.slack); len(b) != want {
		return fmt.Errorf("the robot's state takes %d bytes, not %d", want, len(b))
	}
	for i := range s.qpos {
		s.qpos[i] = math.Float64frombits(binary.LittleEndian.Uint64(b))
		s.qvel[i] = math.Float64frombits(binary.LittleEndian.Uint64(b[8:]))
		b = b[16:]
	}
	for i := range s.slack {
		s.slack[i] = b[i] != 0
	}
	return nil
}
