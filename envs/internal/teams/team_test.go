package teams

import (
	"math"
	"strings"
	"testing"
)

func TestBadArgumentsAreExplained(t *testing.T) {
	for line, want := range map[string]string{
		"Landmarks-v0 obs=rgb":                              `obs: "rgb" is neither vector nor pixels`,
		"Signal-v0 obs=":                                    "neither vector nor pixels",
		"Landmarks-v0 num_landmarks=7":                      "num_landmarks: 7 is not between 2 and 6",
		"Landmarks-v0 num_agents=0":                         "num_agents: 0 is not between 1 and 8",
		"Landmarks-v0 coop_chance=1.5":                      "coop_chance: 1.5 is not between 0 and 1",
		"Landmarks-v0 single_goal=false single_reward=true": "only one of them",
		"Landmarks-v0 single_goal=false num_landmarks=2":    "another pair",
		"Landmarks-v0 stages=2":                             `unknown env-arg "stages"`,
		"Signal-v0 num_agents=3":                            "takes 2, not 3",
		"Signal-v0 coop_chance=0":                           `unknown env-arg "coop_chance"`,
		"Signal-v0 vocab_size=1":                            "vocab_size: 1 is not between 2 and 64",
		"Signal-v0 message_length=17":                       "message_length: 17 is not between 0 and 16",
		"CoopCrafting-v0 stages=0":                          "stages: 0 is not between 1 and 8",
		"CoopCrafting-v0 playground_height=50":              "playground_height: 50 is not between 200 and 600",
		"CoopCrafting-v0 forced_coop_rate=nan":              "forced_coop_rate",
		"CoopCrafting-v0 obs=pixels agent_resolution=4096":  "agent_resolution: 4096 is not between 8 and 512",
	} {
		if _, err := build(line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

func TestBadActionsAreErrors(t *testing.T) {
	g := newGame(t, "Signal-v0")
	g.actions[walker].Continuous[turn] = float32(math.NaN())
	if err := g.env.Step(g.actions, g.out); err == nil || !strings.Contains(err.Error(), "agent 1's action is NaN") {
		t.Errorf("got %v", err)
	}
	g.actions[speaker].Discrete[0] = 4
	err := g.env.Step(g.actions, g.out)
	if err == nil || !strings.Contains(err.Error(), "symbol 4 is not between 0 and 3") {
		t.Errorf("got %v", err)
	}
}

func TestEpisodesAreSharedAndForcedAsOftenAsAsked(t *testing.T) {
	const episodes = 4000
	g := newGame(t, "CoopCrafting-v0 coop_chance=0.7 forced_coop_rate=0.2")
	var shared, forced float64
	for seed := range episodes {
		g.reset(seed)
		shared += indicator(!math.IsNaN(g.stat(1, "success_rate_coop")))
		forced += indicator(g.workshop().Forced)
	}
	if math.Abs(shared/episodes-0.7) > 0.03 || math.Abs(forced/shared-0.2) > 0.03 {
		t.Errorf("of %d episodes %v were shared and %v forced", episodes, shared, forced)
	}
}
