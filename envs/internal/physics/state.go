package physics

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
)

// State is all that one step of an engine hands to the next.
type State struct {
	Qpos, Qvel []float64
	// Slack marks the constraint rows that exerted no force when last present.
	// It is the solver's first guess.
	Slack []bool

	rest []float64
}

// NewState returns a robot at rest in its reference pose.
func NewState(rest []float64, dofs, rows int) State {
	return State{Qpos: slices.Clone(rest), Qvel: make([]float64, dofs), Slack: make([]bool, rows), rest: rest}
}

// Reset returns to rest in the reference pose.
func (s *State) Reset() {
	copy(s.Qpos, s.rest)
	clear(s.Qvel)
	clear(s.Slack)
}

// Joints returns the joint positions and velocities, which the caller may set.
func (s *State) Joints() (qpos, qvel []float64) { return s.Qpos, s.Qvel }

// values yields the positions and the velocities in turn. A free joint makes
// one position more.
func (s *State) values(yield func(*float64) bool) {
	for i := range s.Qpos {
		if !yield(&s.Qpos[i]) || i < len(s.Qvel) && !yield(&s.Qvel[i]) {
			return
		}
	}
}

// AppendBinary appends the state.
func (s *State) AppendBinary(b []byte) ([]byte, error) {
	for value := range s.values {
		b = binary.LittleEndian.AppendUint64(b, math.Float64bits(*value))
	}
	for _, slack := range s.Slack {
		b = append(b, 0)
		if slack {
			b[len(b)-1] = 1
		}
	}
	return b, nil
}

// UnmarshalBinary restores what [State.AppendBinary] wrote.
func (s *State) UnmarshalBinary(b []byte) error {
	if want := 8*(len(s.Qpos)+len(s.Qvel)) + len(s.Slack); len(b) != want {
		return fmt.Errorf("the robot's state takes %d bytes, not %d", want, len(b))
	}
	for value := range s.values {
		*value = math.Float64frombits(binary.LittleEndian.Uint64(b))
		b = b[8:]
	}
	for i := range s.Slack {
		s.Slack[i] = b[i] != 0
	}
	return nil
}
