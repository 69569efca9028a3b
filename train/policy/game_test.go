package policy

import "testing"

func TestAGamesResultFollowsFromTheSidesReturns(t *testing.T) {
	tenth := 0.1
	residue := tenth + tenth + tenth - 0.3
	for name, test := range map[string]struct {
		returns []float64
		want    Result
	}{
		"the highest":            {[]float64{2, 1, -3}, Win},
		"the second":             {[]float64{1, 2, -3}, Loss},
		"a share of the highest": {[]float64{1, 1, -2}, Draw},
		"rewards that cancel":    {[]float64{residue, -residue}, Draw},
		"a small lead":           {[]float64{1e-6, -1e-6}, Win},
	} {
		var in Instance
		for side, value := range test.returns {
			in.sides = append(in.sides, side)
			in.Agents = append(in.Agents, Agent{Return: value})
		}
		if got := in.ResultOf(0); got != test.want {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}
