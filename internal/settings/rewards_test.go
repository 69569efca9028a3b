package settings_test

import (
	"strings"
	"testing"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/testenv"
)

const rover = "env: " + testenv.Rover + "\n"

// weightsOf returns the weights of a config's environment.
func weightsOf(t *testing.T, c settings.Config) string {
	t.Helper()
	env, err := c.MakeEnv()
	testenv.Must(t, err)
	made := settings.Config{RewardWeights: env.(envs.Shaped).RewardTerms()}
	return made.RewardWeightsText()
}

func TestARewardWeightInEachSpelling(t *testing.T) {
	for _, test := range []struct{ file, flags, want string }{
		{"", "", "alive=1 motor_effort=0"},
		{"", ".usual=3", "alive=3 motor_effort=0"},
		{"", "reward-motor-effort=-2", "alive=1 motor_effort=-2"},
		{"", "Reward_Motor_Effort=-2e3", "alive=1 motor_effort=-2000"},
		{"", ".reward-motor_effort=-2", "alive=1 motor_effort=-2"},
		{"reward-alive: 2", ".reward_alive=4", "alive=4 motor_effort=0"},
		{"env-args: {reward_alive: 2}", "reward-alive=4", "alive=4 motor_effort=0"},
	} {
		c, err := fromYAML(rover+test.file, testenv.Layer(test.flags))
		testenv.Must(t, err)
		if got := weightsOf(t, c); got != test.want || strings.Contains(c.EnvArgsText(), "reward") {
			t.Errorf("%+v gives %s, with the env-args %q", test, got, c.EnvArgsText())
		}
	}
}

func TestAStoredRunKeepsItsWeightsWhenTheDefaultsChange(t *testing.T) {
	c, err := fromYAML(rover + "env-args: {usual: 3}")
	testenv.Must(t, err)
	stored := restore(t, strings.Replace(string(c.YAML()), "usual: 3", "usual: 5", 1))
	if got := weightsOf(t, stored); got != "alive=3 motor_effort=0" || stored.EnvArg("usual") != "5" {
		t.Errorf("the weights are %s, with the env-args %s", got, stored.EnvArgsText())
	}
}

func TestAPresetsRewardAndSquashingAreForNewRunsOnly(t *testing.T) {
	const old = "env: Racing-v0\npreset: tuned\n"
	layer, err := settings.ParseYAML("config.yaml", []byte(old))
	testenv.Must(t, err)
	for _, test := range []struct {
		name     string
		layers   []settings.Layer
		want     string
		squashes bool
	}{
		{"a new run", []settings.Layer{layer}, "lap=0 metre=1", true},
		{"a flag", []settings.Layer{layer, testenv.Layer("reward-lap=7")}, "lap=7 metre=1", true},
		{"an env-arg", []settings.Layer{layer, testenv.Layer(".reward_lap=7")}, "lap=7 metre=1", true},
		{"another preset", []settings.Layer{layer, testenv.Layer("preset=cleanrl")}, "lap=100 metre=0", false},
		{"a repeat of an old run", []settings.Layer{layer.AsStored()}, "lap=100 metre=0", false},
	} {
		c, err := settings.Resolve(test.layers...)
		testenv.Must(t, err)
		if got := weightsOf(t, c); !strings.Contains(got, test.want) || c.SquashObs != test.squashes {
			t.Errorf("%s has the weights %s, and squash-obs %v", test.name, got, c.SquashObs)
		}
	}
	const original = "crash=-100 drag=0 lap=100 metre=0 misalignment=0 offset=0 slip=0 wall=0"
	if got := weightsOf(t, restore(t, old)); got != original {
		t.Errorf("an old run resumes with %s", got)
	}
}

func TestBadRewardWeights(t *testing.T) {
	for file, want := range map[string]string{
		rover + "reward-alife: 1":                        "did you mean reward-alive?",
		rover + "reward-speed: 1":                        "terms are alive, motor-effort",
		rover + "reward-alive: nan":                      "c.yaml:2: reward-alive",
		rover + "reward-alive: 1e7":                      "out of range",
		rover + "schedule: [{step: 9, reward-speed: 1}]": "terms are alive, motor-effort",
		rover + "schedule: [{step: 9, alive: 1}]":        "did you mean reward-alive?",
		"env: CartPole-v1\nreward-alive: 1":              "CartPole-v1 has no reward terms",

		rover + "env-args: {usual: 2}\nschedule: [{step: 9, usual: 1}]": "env-arg usual cannot change",
	} {
		_, err := fromYAML(file)
		expectBadInput(t, file, err, want)
	}
}

func TestAResumeEditsARewardWeight(t *testing.T) {
	for _, words := range []string{"reward-alive=2", ".reward_alive=2"} {
		timeline, err := settings.NewTimeline(testenv.Config(t, "env="+testenv.Rover), 0)
		testenv.Must(t, err)
		_, err = timeline.Resume(64, testenv.Layer("reward-speed=2"))
		expectBadInput(t, "an unknown term", err, "unknown setting")

		changes, err := timeline.Resume(64, testenv.Layer(words))
		testenv.Must(t, err)
		if len(changes) != 1 || changes[0].Name != "reward-alive" || changes[0].Was != "1" || timeline.RewardStep != 64 {
			t.Errorf("%s makes the changes %+v, at step %d", words, changes, timeline.RewardStep)
		}
		if start := weightsOf(t, timeline.Start); start != "alive=1 motor_effort=0" {
			t.Errorf("%s has the run start with %s", words, start)
		}
	}
}

func TestAWeightIsNudgedThroughZero(t *testing.T) {
	weight := settings.Find("reward-alive")
	for from, want := range map[string][2]string{
		"1": {"0.7", "1.5"}, "-0.1": {"-0.15", "-0.07"}, "0": {"-0.01", "0.01"}, "-1e-7": {"-1.5e-07", "0"},
	} {
		var c settings.Config
		testenv.Must(t, weight.Set(&c, from))
		if got := [2]string{weight.Nudge(&c, false), weight.Nudge(&c, true)}; got != want {
			t.Errorf("%s is nudged to %v, want %v", from, got, want)
		}
	}
}
