package protocol

import "sync/atomic"

// Joystick holds what one viewer last asked for with [Drive], for its playback to read.
// Any goroutine may use it, and the zero value asks for nothing.
type Joystick struct{ asked atomic.Pointer[[]float64] }

// Hold keeps a value for each of the environment's commands, or none to let go.
func (j *Joystick) Hold(asked []float64) { j.asked.Store(&asked) }

// Asked returns the values that it holds, which must not be changed.
func (j *Joystick) Asked() []float64 {
	if asked := j.asked.Load(); asked != nil {
		return *asked
	}
	return nil
}
