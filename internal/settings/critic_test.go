package settings_test

import (
	"testing"

	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/testenv"
)

func TestTheCriticsSettingsSurviveAConfigFile(t *testing.T) {
	for _, tt := range []struct{ name, given, want string }{
		{"critic-hidden", "Auto", "auto"},
		{"critic-hidden", "none", "none"},
		{"critic-hidden", "[32,16]", "32,16"},
		{"critic-obs", "none", "off"},
		{"critic-obs", "AUTO", "auto"},
	} {
		c := testenv.Config(t, tt.name+"="+tt.given)
		layer, err := settings.ParseYAML("config.yaml", c.YAML())
		testenv.Must(t, err)
		restored, err := settings.Restore(layer)
		testenv.Must(t, err)
		if got := settings.Find(tt.name).Get(&restored); got != tt.want {
			t.Errorf("%+v: got %s", tt, got)
		}
	}
}

func TestOnlyNewRunsKeepTheUsualKeysFromTheActor(t *testing.T) {
	layer := testenv.Layer("env=CartPole-v1 fit-obs=true")
	fresh, err := settings.Resolve(layer)
	testenv.Must(t, err)
	repeated, err := settings.Resolve(layer.AsStored())
	testenv.Must(t, err)
	restored, err := settings.Restore(layer)
	testenv.Must(t, err)
	if fresh.CriticObs != "auto" || repeated.CriticObs != "off" || restored.CriticObs != "off" {
		t.Errorf("a new run has %s, and a stored one %s and %s", fresh.CriticObs, repeated.CriticObs, restored.CriticObs)
	}
}

func TestOnlyGymnasiumsObservationsHaveKeys(t *testing.T) {
	const words = "env=CartPole-v1 critic-obs=state"
	_, err := settings.Resolve(testenv.Layer(words))
	expectBadInput(t, words, err, "CartPole-v1 is not one")
}
