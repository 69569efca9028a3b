package settings_test

import (
	"math"
	"testing"

	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/testenv"
)

func TestKLCoefDecaysFromItsLastEdit(t *testing.T) {
	c := testenv.Config(t, "init-from=source kl-coef=0.8 kl-coef-decay=0.5") // 64 steps an update
	timeline, err := settings.NewTimeline(c, 0)
	testenv.Must(t, err)
	before := timeline.KLCoef(128)
	changes, err := timeline.Edit(128, settings.Assignment{Name: settings.KLCoef, Value: "1"})
	testenv.Must(t, err)
	now, later := timeline.KLCoef(128), timeline.At(320).KLCoef
	if before != 0.2 || changes[0].Was != "0.2" || now != 1 || math.Abs(later-0.125) > 1e-15 {
		t.Errorf("got %v, %v, %v and %+v", before, now, later, changes)
	}
}

func TestATrainedPolicyStartsGentlyUnlessTheUserSaysOtherwise(t *testing.T) {
	trained, err := settings.Resolve(testenv.Layer("env=Hopper-v5"))
	testenv.Must(t, err)
	source := func(path string) (string, settings.Config, error) { return path, trained, nil }
	for words, want := range map[string][3]float64{
		"":                                      {1e-4, 0.02, 0},
		"lr=0.01 desired-kl=off log-std-fall=1": {0.01, 0, 1},
		"preset=finetune":                       {2e-5, 0, 0},
	} {
		c, err := settings.ResolveFrom(source, testenv.Layer("init-from=source "+words))
		testenv.Must(t, err)
		if got := [3]float64{c.LearningRate, c.DesiredKL, c.LogStdFall}; got != want {
			t.Errorf("%q: the rate, desired-kl and log-std-fall are %v, want %v", words, got, want)
		}
	}
}

func TestAFineTunedGameKeepsItsSidesUnlessItsArgumentsChange(t *testing.T) {
	trained, err := settings.Resolve(testenv.Layer("env=" + testenv.Nim + " .players=3 sides=0,1,1"))
	testenv.Must(t, err)
	source := func(path string) (string, settings.Config, error) { return path, trained, nil }
	for words, want := range map[string]string{"": "0,1,1", "sides=0,0,1": "0,0,1", ".players=4": "auto"} {
		c, err := settings.ResolveFrom(source, testenv.Layer("init-from=source "+words))
		testenv.Must(t, err)
		if c.Sides != want {
			t.Errorf("%q: the sides are %s, want %s", words, c.Sides, want)
		}
	}
}
