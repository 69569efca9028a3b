package sb3

import (
	"slices"
	"testing"

	"github.com/ppotui/ppotui/envs"
)

func TestInputsFollowTheEnvironmentsOrder(t *testing.T) {
	array := func(name string, shape ...int) part { return part{Name: name, Shape: shape} }
	image := part{Name: "a", Shape: []int{2, 1, 3}, Image: true}
	gear := part{Name: "b", Options: []int{3}}
	for _, tt := range []struct {
		name              string
		trained, observed []part
		// columns is nil if the two do not fit.
		columns []int
	}{
		{"keys in another order", []part{array("a", 2), gear}, []part{gear, array("a", 2)}, []int{2, 3, 4, 0, 1}},
		{"stacked frames", []part{array("a", 4)}, []part{array("a", 2, 2)}, []int{0, 1, 2, 3}},
		{"an image with channels last", []part{image}, []part{array("a", 1, 3, 2)}, []int{0, 3, 1, 4, 2, 5}},
		{"an image with channels first", []part{image}, []part{array("a", 2, 1, 3)}, []int{0, 1, 2, 3, 4, 5}},
		{"a flattened image", []part{image}, []part{array("a", 6)}, nil},
		{"a transposed table", []part{array("a", 2, 3)}, []part{array("a", 3, 2)}, nil},
		{"values for a choice", []part{gear}, []part{array("b", 3)}, nil},
		{"another key", []part{array("a", 1)}, []part{array("b", 1)}, nil},
		{"a key too few", []part{array("a", 1), gear}, []part{gear}, nil},
	} {
		inputs, err := matchInputs(tt.trained, tt.observed)
		var columns []int
		for _, in := range inputs {
			columns = append(columns, in.column)
		}
		if !slices.Equal(columns, tt.columns) || (err == nil) != (tt.columns != nil) {
			t.Errorf("%s: got %v (%v)", tt.name, columns, err)
		}
	}
}

// offsetEnv has one value to observe, and one choice whose options count from start.
type offsetEnv struct {
	envs.Env
	start int
}

func (offsetEnv) Spec() envs.Spec {
	return envs.Spec{Observation: envs.ObservationSpace{Size: 1}, Action: envs.Discrete(2)}
}

func (e offsetEnv) Starts(int) []int { return []int{e.start} }

func TestAnEnvironmentWhoseActionsHaveAnotherStartIsRefused(t *testing.T) {
	m := &model{Observation: []part{{Name: wholeObservation, Shape: []int{1}}}, Action: envs.Discrete(2)}
	for start, fits := range map[int]bool{0: true, 1: false, -1: false} {
		if _, err := fit(m, offsetEnv{start: start}, false); (err == nil) != fits {
			t.Errorf("with the start %d, got %v", start, err)
		}
	}
}
