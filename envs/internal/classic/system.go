// Package classic holds the classic control tasks, as Gymnasium defines them.
package classic

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/ppotui/ppotui/envs"
)

// system is the few numbers that are a task's whole state.
type system struct {
	state  []float64
	source rand.PCG
	rng    *rand.Rand
}

func newSystem(size int) *system {
	s := &system{state: make([]float64, size)}
	s.rng = rand.New(&s.source)
	return s
}

// restart draws each number of the state from ± its bound.
func (s *system) restart(seed uint64, bounds ...float64) {
	s.source.Seed(seed, seed)
	for i, bound := range bounds {
		s.state[i] = 2*bound*s.rng.Float64() - bound
	}
}

func (s *system) AppendBinary(b []byte) ([]byte, error) {
	for _, value := range s.state {
		b = binary.LittleEndian.AppendUint64(b, math.Float64bits(value))
	}
	return b, nil
}

func (s *system) UnmarshalBinary(b []byte) error {
	if want := 8 * len(s.state); len(b) != want {
		return fmt.Errorf("the task's state takes %d bytes, not %d", want, len(b))
	}
	_, err := binary.Decode(b, binary.LittleEndian, s.state)
	return err
}

// observe writes values rounded to float32, as Gymnasium does.
func observe(obs []float64, values ...float64) {
	for i, value := range values {
		obs[i] = float64(float32(value))
	}
}

func clip(value, bound float64) float64 { return min(max(value, -bound), bound) }

// wrap brings an angle between −π and π.
func wrap(angle float64) float64 { return math.Remainder(angle, 2*math.Pi) }

// rodEnd returns the end of a rod whose angle is anticlockwise from straight up.
func rodEnd(from envs.Point, angle, length float64) envs.Point {
	sin, cos := math.Sincos(angle)
	return envs.Point{X: from.X - length*sin, Y: from.Y + length*cos}
}
