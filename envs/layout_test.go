package envs

import (
	"strings"
	"testing"
)

func TestGridsMustLieApartWithinTheVector(t *testing.T) {
	for want, grids := range map[string][]Grid{
		"grid 0 of 0×3×3×1 is empty":                       {{0, 0, 3, 3, 1}},
		"grid 0 starts at -1, and must start at 0":         {{-1, 1, 3, 3, 1}},
		"grid 1 starts at 8, and must start at 9":          {{0, 1, 3, 3, 1}, {8, 1, 3, 3, 1}},
		"grid 0 ends at 21, beyond the vector's 20 values": {{3, 1, 3, 3, 2}},
	} {
		spec := Spec{Observation: ObservationSpace{Size: 20, Layout: &Layout{Grids: grids}}, Action: Discrete(2)}
		if err := spec.validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
