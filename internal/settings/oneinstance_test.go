package settings_test

import (
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/testenv"
)

// ownEnv is an environment whose state cannot be saved, as a user's often is.
const ownEnv = "env=" + testenv.ID + " .saves=false "

// layers reads layers as [testenv.Layer] does, with a bar between them.
func layers(text string) (all []settings.Layer) {
	for words := range strings.SplitSeq(text, "|") {
		all = append(all, testenv.Layer(words))
	}
	return all
}

func TestOneInstanceFollowsARequestForOneEnvironment(t *testing.T) {
	for words, want := range map[string]bool{
		ownEnv + "num-envs=1":                                 true,
		ownEnv + "n_envs=1":                                   true,
		ownEnv + "num-steps=64 batch-size=64":                 true,
		ownEnv + "num-envs=8 one-instance=false | num-envs=1": true,
		ownEnv + "preset=cleanrl":                             false,
		ownEnv + "num-envs=1 | num-envs=2":                    false,
		ownEnv + "num-envs=1 one-instance=false":              false,
		ownEnv + "one-instance=false | num-envs=1":            false,
		ownEnv + "num-envs=1 async=true":                      false,
		"env=CartPole-v1 num-envs=1":                          false,
		"env=CartPole-v1 num-envs=1 one-instance=true":        true,
	} {
		c, err := settings.Resolve(layers(words)...)
		if err != nil || c.OneInstance != want {
			t.Errorf("%s: got %v, %v", words, c.OneInstance, err)
		}
	}
	for words, want := range map[string]string{
		"one-instance=true":                         "needs num-envs 1, not 8",
		"one-instance=true num-envs=1 | num-envs=2": "needs num-envs 1, not 2",
		"one-instance=true num-envs=1 async=true":   "cannot go with async",
	} {
		_, err := settings.Resolve(layers(ownEnv + words)...)
		expectBadInput(t, words, err, want)
	}
}

func TestAConfigFromBeforeOneInstanceRepeatsItsRun(t *testing.T) {
	layer := testenv.Layer(ownEnv + "num-envs=1")
	c, err := settings.Resolve(layer.AsStored())
	if err != nil || c.OneInstance {
		t.Errorf("got %v, %v", c.OneInstance, err)
	}
}

func TestInitFromKeepsOneInstance(t *testing.T) {
	for _, tt := range []struct {
		source, words string
		numEnvs       int
		oneInstance   bool
	}{
		{"num-envs=1", "", 1, true},
		{"num-envs=1", "preset=finetune", 1, true},
		{"num-envs=1", "num-envs=4", 4, false},
		{"num-envs=1", "preset=finetune num-envs=4", 4, false},
		{"num-envs=1", "env=Pendulum-v1", 0, false},
		{"preset=cleanrl", "preset=finetune", 1, false},
		{"num-envs=2", "num-envs=1", 1, true},
	} {
		trained, err := settings.Resolve(testenv.Layer(ownEnv + tt.source))
		testenv.Must(t, err)
		source := func(path string) (string, settings.Config, error) { return path, trained, nil }
		c, err := settings.ResolveFrom(source, testenv.Layer("init-from=run "+tt.words))
		if err != nil || c.OneInstance != tt.oneInstance || tt.numEnvs > 0 && c.NumEnvs != tt.numEnvs {
			t.Errorf("%+v: got %d and %v, %v", tt, c.NumEnvs, c.OneInstance, err)
		}
	}
}
