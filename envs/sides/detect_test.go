package sides

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ppotui/ppotui/envs"
)

// lottery pays its agents at the last step of an episode, whatever they do.
type lottery struct {
	names  []string
	length int
	cuts   bool
	pay    func(rng *rand.Rand) []float64

	rng         *rand.Rand
	step, steps int
}

func (l *lottery) Spec() envs.Spec {
	spec := envs.Spec{Agents: len(l.names)}
	for _, name := range l.names {
		spec.Roles = append(spec.Roles, envs.Role{Name: name, Action: envs.Discrete(2)})
	}
	return spec
}

func (l *lottery) Reset(seed uint64, _ []envs.Outcome) error {
	l.rng, l.step = rand.New(rand.NewPCG(seed, 0)), 0
	return nil
}

func (l *lottery) Step(_ []envs.Action, out []envs.Outcome) error {
	l.step++
	l.steps++
	if l.step == l.length {
		for agent, reward := range l.pay(l.rng) {
			out[agent].Reward = reward
			out[agent].Terminated, out[agent].Truncated = !l.cuts, l.cuts
		}
	}
	return nil
}

// oneOf pays one of some lists of rewards.
func oneOf(outcomes ...[]float64) func(*rand.Rand) []float64 {
	return func(rng *rand.Rand) []float64 { return outcomes[rng.IntN(len(outcomes))] }
}

// rareAndUnrelated pays each of two agents in one episode of 20, whatever the other gets.
func rareAndUnrelated(rng *rand.Rand) []float64 {
	rewards := make([]float64, 2)
	for agent := range rewards {
		if rng.IntN(20) == 0 {
			rewards[agent] = 1
		}
	}
	return rewards
}

func TestRandomPlayTellsGamesFromOtherTasks(t *testing.T) {
	type pay = []float64
	two, four := []string{"player_0", "player_1"}, []string{"p0", "p1", "p2", "p3"}
	mostlyDraws := append(slices.Repeat([]pay{{0, 0}}, 6), pay{1, -1})
	partnerships := []pay{{1, -1, 1, -1}, {-1, 1, -1, 1}}
	for name, test := range map[string]struct {
		env  lottery
		want []int
	}{
		"zero-sum":           {lottery{names: two, length: 9, pay: oneOf(pay{1, -1}, pay{-1, 1}, pay{0, 0})}, []int{0, 1}},
		"only a winner":      {lottery{names: two, length: 9, pay: oneOf(pay{1, 0}, pay{0, 1}, pay{0.5, 0.5})}, []int{0, 1}},
		"long, with draws":   {lottery{names: two, length: 340, pay: oneOf(mostlyDraws...)}, []int{0, 1}},
		"long, with a prize": {lottery{names: two, length: 340, pay: oneOf(pay{1, 0}, pay{0, 1})}, []int{0, 1}},
		"partners": {
			lottery{names: four, length: 9, pay: oneOf(pay{1, 0, 1, 0}, pay{0, 1, 0, 1})}, []int{0, 1, 0, 1},
		},
		"each for itself": {
			lottery{names: four[:3], length: 9, pay: oneOf(pay{1, 0, 0}, pay{0, 1, 0}, pay{0, 0, 1})}, []int{0, 1, 2},
		},
		"named teams": {
			lottery{names: []string{"fox_0", "fox_1", "hare_0"}, length: 9, pay: oneOf(pay{2, 0, -2}, pay{0, 1, -1})},
			[]int{0, 0, 1},
		},
		"partners with unlike names": {
			lottery{names: []string{"north", "east", "south", "west"}, length: 9, pay: oneOf(partnerships...)},
			[]int{0, 1, 0, 1},
		},
		"rivals who never win": {
			lottery{names: []string{"red", "green", "blue"}, length: 9, pay: oneOf(pay{2, -1, -1})}, []int{0, 1, 2},
		},
		"a prize, or nothing": {
			lottery{names: two, length: 9, pay: oneOf(pay{1, 0}, pay{0, 1}, pay{0, 0}, pay{0, 0})}, []int{0, 1},
		},
		"a fine, or nothing": {
			lottery{names: two, length: 9, pay: oneOf(pay{-1, 0}, pay{0, -1}, pay{0, 0}, pay{0, 0})}, []int{0, 1},
		},
		"rare rewards of their own": {lottery{names: two, length: 9, pay: rareAndUnrelated}, nil},
		"a shared reward": {
			lottery{names: []string{"speaker_0", "listener_0"}, length: 9, pay: oneOf(pay{0, 0}, pay{1, 1})}, nil,
		},
		"own rewards": {lottery{names: two, length: 9, pay: oneOf(pay{0, 0}, pay{0, 1}, pay{1, 0}, pay{1, 1})}, nil},
		"no reward":   {lottery{names: two, length: 9, pay: oneOf(pay{0, 0})}, nil},
		"no end":      {lottery{names: two}, nil},
	} {
		found, err := Detect(&test.env)
		got := found.Sides
		if err != nil || !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v and %v, want %v", name, got, err, test.want)
		}
		if test.env.steps > mostSteps+longestEpisode {
			t.Errorf("%s: it took %d steps", name, test.env.steps)
		}
	}
}

func TestRandomPlayFindsTheTimeLimit(t *testing.T) {
	for cuts, want := range map[bool]int{true: 25, false: 0} {
		found, err := Detect(&lottery{names: []string{"a", "b"}, length: 25, cuts: cuts, pay: oneOf([]float64{1, 1})})
		if err != nil || found.TimeLimit != want {
			t.Errorf("got %+v and %v, want a limit of %d", found, err, want)
		}
	}
}

func TestCheckRefusesAListThatIsNoGame(t *testing.T) {
	for _, list := range [][]int{{0, 0}, {0, 2}, {-1, 1}, {1, 1}, {0, 1, 0}, {0, 1 << 60}} {
		if Check(list, 2) == nil {
			t.Errorf("%v is accepted for two agents", list)
		}
	}
	if err := Check([]int{1, 0}, 2); err != nil {
		t.Error(err)
	}
}
