package protocol

import "sync/atomic"

// Joystick holds what one viewer last asked for with [Drive] and with [Move], for its playback
// to read. Any goroutine may use it, and the zero value asks for nothing.
type Joystick struct {
	asked atomic.Pointer[[]float64]
	match atomic.Pointer[Match]
}

// Take keeps what a command that does not steer asks for. [Play] and [StopPlaying] let go of everything.
func (j *Joystick) Take(command Command) {
	if command.Op != Move {
		j.asked.Store(&command.Asked)
	}
	if command.Op != Drive {
		j.match.Store(&command.Match)
	}
}

// Asked returns a value for each of the environment's commands, or none. They must not be changed.
func (j *Joystick) Asked() []float64 {
	if asked := j.asked.Load(); asked != nil {
		return *asked
	}
	return nil
}

// Match returns the viewer's game, whose moves must not be changed.
func (j *Joystick) Match() Match {
	if match := j.match.Load(); match != nil {
		return *match
	}
	return Match{}
}
