package policy

import (
	"math"
	"testing"

	"github.com/ppotui/ppotui/envs"
)

func TestTheActionMapFitsTheBounds(t *testing.T) {
	inf := float32(math.Inf(1))
	for _, tt := range []struct {
		low, high float32
		integer   bool
		// want is the values for the outputs −1 and 1.
		want [2]float32
	}{
		{-1, 1, false, [2]float32{-1, 1}},
		{16, 30, false, [2]float32{16, 30}},
		{0, 10, true, [2]float32{-0.5, 10.5}},
		{5, 5, false, [2]float32{4, 6}},
		{-inf, inf, false, [2]float32{-1, 1}},
		{-math.MaxFloat32, math.MaxFloat32, false, [2]float32{-1, 1}},
		{16, inf, false, [2]float32{16, 18}},
		{1 << 31, 1 << 33, false, [2]float32{1 << 31, 1 << 33}},
		{-1e10, -3, false, [2]float32{-5, -3}},
	} {
		space := envs.Box(1, tt.low, tt.high)
		space.Integer = []bool{tt.integer}
		m := NewActionMap(space, true)
		if got := [2]float32{m.Value(0, -1), m.Value(0, 1)}; got != tt.want || m.Output(0, got[1]) != 1 {
			t.Errorf("%v to %v: got %v, want %v", tt.low, tt.high, got, tt.want)
		}
		if plain := NewActionMap(space, false); plain.Value(0, 0.3) != 0.3 {
			t.Errorf("%v to %v: the map that is off changes the action", tt.low, tt.high)
		}
	}
}
