// Package sim runs robots on their compiled dynamics, several at a time.
//
// A program keeps nothing from one run to the next. Each [Sim] owns its state, and is copied into
// a lane for a step. So its result depends on that state alone.
package sim

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/ppotui/ppotui/envs/internal/lanes"
	"github.com/ppotui/ppotui/envs/internal/physics"
	"github.com/ppotui/ppotui/envs/internal/physics/dynamics"
)

// Design is all that decides a robot's programs.
type Design struct {
	Model *physics.Model
	// Steps is the number of time steps under one set of controls.
	Steps   int
	Sensors dynamics.Sensors
	// Scales bounds those of the masses, the frictions and the gains. One whose two bounds
	// are equal is compiled in.
	Scales [ScaleCount][2]float64
	// LinksVary gives each link's mass a scale of its own too.
	LinksVary bool
	// Delayed lets controls take effect some time steps late.
	Delayed bool
}

// The places of the scales.
const (
	MassScale = iota
	FrictionScale
	GainScale
	ScaleCount
)

// Sim is one robot. Those that share a batch must be used by one goroutine at a time.
type Sim struct {
	ports
	// Tangled says that the last step had more than MaxPairs contacts between links, and left out most.
	Tangled  bool
	MaxPairs int

	design *Design
	robot  *dynamics.Robot

	batch *batch
	// place is its place among the batch's members.
	place int
	// queued says that it has controls for a step. lane is where that step's result is, or noLane.
	queued bool
	lane   int
}

// New returns a robot at rest in its reference pose, in a batch of its own. It is compiled
// when it first moves.
func New(design *Design) (*Sim, error) {
	robot, err := dynamics.New(design.Model)
	if err != nil {
		return nil, err
	}
	s := &Sim{ports: newPorts(design, robot), MaxPairs: maxPairsOf(design.Model), design: design, robot: robot}
	for i, bounds := range design.Scales {
		s.Scales[i] = bounds[0]
	}
	for i := range s.LinkScales {
		s.LinkScales[i] = 1
	}
	s.batch = &batch{members: []*Sim{s}, alone: map[variant]*lanes.Frame{}}
	s.Reset()
	return s, nil
}

// Join moves s to the batch of another robot of the same design.
func (s *Sim) Join(other *Sim) {
	s.batch, s.place = other.batch, len(other.batch.members)
	s.batch.members = append(s.batch.members, s)
	s.dequeue()
}

// Reset returns to rest in the reference pose.
func (s *Sim) Reset() {
	s.dequeue()
	copy(s.Qpos, s.robot.Tree.Rest)
	clear(s.Qvel)
}

func (s *Sim) dequeue() { s.queued, s.lane = false, noLane }

// Queue gives the next [Sim.Step] its controls early. The members of a batch that
// all queue before any steps then share the lanes.
func (s *Sim) Queue(controls []float32) {
	for i, control := range controls {
		s.controls[i] = float64(control)
	}
	s.queued, s.lane = true, noLane
}

// Queued reports whether the next step has its controls.
func (s *Sim) Queued() bool { return s.queued }

// Step advances under one control for each motor, or under those that are queued.
func (s *Sim) Step(controls []float32) {
	if !s.queued {
		s.Queue(controls)
	}
	s.batch.step(s)
	s.dequeue()
	copy(s.Earlier, s.controls)
}

// Refresh brings the readings up to date with joints that have been set.
func (s *Sim) Refresh() { s.batch.runAlone(s, refreshing, usualPairSlots) }

// Motors returns the number of controls.
func (s *Sim) Motors() int { return len(s.controls) }

// Tree numbers the model's parts.
func (s *Sim) Tree() *physics.Tree { return s.robot.Tree }

// Constants returns what is derived for each body.
func (s *Sim) Constants() []physics.Constants { return s.robot.Constants(s.Scales[MassScale]) }

// state yields the positions and the velocities in turn, and then the other inputs that can vary.
func (s *Sim) state(yield func(*float64) bool) {
	for i := range s.Qpos {
		if !yield(&s.Qpos[i]) || i < len(s.Qvel) && !yield(&s.Qvel[i]) {
			return
		}
	}
	for i, bounds := range &s.design.Scales {
		if bounds[0] != bounds[1] && !yield(&s.Scales[i]) {
			return
		}
	}
	for _, values := range [...][]float64{s.LinkScales, s.Earlier, s.Delay} {
		for i := range values {
			if !yield(&values[i]) {
				return
			}
		}
	}
}

// AppendBinary appends the state.
func (s *Sim) AppendBinary(b []byte) ([]byte, error) {
	for value := range s.state {
		b = binary.LittleEndian.AppendUint64(b, math.Float64bits(*value))
	}
	return b, nil
}

// UnmarshalBinary restores what [Sim.AppendBinary] wrote. In a stored checkpoint that may be
// followed by a solver's guess, with a 0 or a 1 for each constraint, which is not needed.
func (s *Sim) UnmarshalBinary(b []byte) error {
	size := 0
	for range s.state {
		size += 8
	}
	if len(b) < size || slices.ContainsFunc(b[size:], func(guess byte) bool { return guess > 1 }) {
		return fmt.Errorf("the robot's state takes %d bytes, not %d", size, len(b))
	}
	s.dequeue()
	for value := range s.state {
		*value = math.Float64frombits(binary.LittleEndian.Uint64(b))
		b = b[8:]
	}
	return nil
}
