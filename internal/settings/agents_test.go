package settings

import (
	"strings"
	"testing"

	"github.com/ppotui/ppotui/envs"
)

// specOfAgents returns a spec with some named agents, whose spaces are alike.
func specOfAgents(names string) envs.Spec {
	spec := envs.Spec{Observation: envs.ObservationSpace{Size: 3}, Action: envs.Discrete(2)}
	for name := range strings.FieldsSeq(names) {
		spec.Roles = append(spec.Roles, envs.Role{Name: name, Observation: spec.Observation, Action: spec.Action})
		spec.Agents++
	}
	return spec
}

func TestTunedSuitsHowAgentsPlayTogether(t *testing.T) {
	type choices struct {
		shares, central, selfPlay bool
		gamma                     float64
	}
	for _, test := range []struct {
		names string
		turns bool
		sides []int
		limit int
		want  choices
	}{
		{names: "speaker listener", limit: 25, want: choices{central: true, gamma: 0.95}},
		{names: "a0 a1 a2", limit: 500, want: choices{central: true, gamma: 0.99}},
		{names: "a0 a1", turns: true, want: choices{gamma: 0.99}},
		{names: "a0 a1 a2 a3 a4", want: choices{shares: true, gamma: 0.99}},
		{names: "a0 a1 a2 a3 b0", want: choices{gamma: 0.99}},
		{names: "p0 p1", turns: true, sides: []int{0, 1}, want: choices{shares: true, selfPlay: true, gamma: 0.99}},
		{names: "hider seeker", turns: true, sides: []int{0, 1}, want: choices{selfPlay: true, gamma: 0.99}},
		{names: "p0 p1", sides: []int{0, 1}, want: choices{selfPlay: true, gamma: 0.99}},
	} {
		spec := specOfAgents(test.names)
		spec.Turns, spec.Sides, spec.TimeLimit = test.turns, test.sides, test.limit
		c, err := preset(tunedPreset, "Any-v0", spec, 0)
		got := choices{c.SharePolicy, c.CentralCritic, c.SelfPlay, c.Gamma}
		if err != nil || got != test.want {
			t.Errorf("%+v: got %+v and %v", test, got, err)
		}
	}
}
