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

func TestTheCriticsOwnValuesMustLeaveTheActorSome(t *testing.T) {
	for want, space := range map[string]ObservationSpace{
		"a size is negative":                      {Size: 3, CriticOnly: -1},
		"4 values for the critic, of a vector of": {Size: 3, CriticOnly: 4},
		"leaves the actor none":                   {Size: 3, CriticOnly: 3},
		"among the critic's own values":           {Size: 9, CriticOnly: 1, Layout: &Layout{Grids: []Grid{{0, 1, 3, 3, 1}}}},
	} {
		spec := Spec{Observation: space, Action: Discrete(2)}
		if err := spec.validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
