package locomotion

import (
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
)

// episode is the task's state, besides the simulation's.
type episode struct {
	source  rand.PCG
	command command
	// These count down, in seconds.
	untilCommand, untilPush float64
	lastAction              []float64
	// footTimes has the seconds for which each foot has been down, or minus those for which it has been up.
	footTimes []float64

	// length is in steps, and the rest are sums over those.
	length, trackingError, turnError float64
	termSums                         []float64
}

func newEpisode(r *robot) episode {
	return episode{
		lastAction: make([]float64, len(r.joints)),
		footTimes:  make([]float64, len(r.feet)),
		termSums:   make([]float64, len(terms)),
	}
}

// reset keeps the command, which may be a driver's.
func (e *episode) reset(seed uint64) {
	command := e.command
	for number := range e.numbers {
		*number = 0
	}
	e.command = command
	e.source.Seed(seed, seed)
}

// numbers yields all of the state but the random source.
func (e *episode) numbers(yield func(*float64) bool) {
	c := &e.command
	for _, number := range [...]*float64{
		&c.forward, &c.sideways, &c.turn, &e.untilCommand, &e.untilPush, &e.length, &e.trackingError, &e.turnError,
	} {
		if !yield(number) {
			return
		}
	}
	for _, list := range [...][]float64{e.lastAction, e.footTimes, e.termSums} {
		for i := range list {
			if !yield(&list[i]) {
				return
			}
		}
	}
}

func (t *task) AppendBinary(b []byte) ([]byte, error) {
	b, err := t.source.AppendBinary(b)
	if err != nil {
		return nil, err
	}
	for number := range t.numbers {
		b = binary.LittleEndian.AppendUint64(b, math.Float64bits(*number))
	}
	return t.sim.AppendBinary(b)
}

func (t *task) UnmarshalBinary(b []byte) error {
	source, _ := t.source.MarshalBinary() // It never fails, and gives the length.
	size := len(source)
	for range t.numbers {
		size += 8
	}
	if len(b) < size {
		return errors.New("the task's state is cut short")
	}
	if err := t.source.UnmarshalBinary(b[:len(source)]); err != nil {
		return err
	}
	b = b[len(source):]
	for number := range t.numbers {
		*number = math.Float64frombits(binary.LittleEndian.Uint64(b))
		b = b[8:]
	}
	if err := t.sim.UnmarshalBinary(b); err != nil {
		return err
	}
	t.motion = t.measureMotion()
	return nil
}
