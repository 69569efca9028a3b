// Package testenv is for tests: a scripted environment whose every number can
// be worked out by hand, and short ways to make a config.
package testenv

import (
	"strings"
	"testing"

	"github.com/ppotui/ppotui/envs"
	_ "github.com/ppotui/ppotui/envs/builtin" // Tests use the real tasks too.
	"github.com/ppotui/ppotui/internal/settings"
)

// Layer reads words of the form KEY=VALUE. A key that starts with a dot is an
// environment's argument.
func Layer(words string) (layer settings.Layer) {
	for word := range strings.FieldsSeq(words) {
		key, value, _ := strings.Cut(word, "=")
		if arg, isArg := strings.CutPrefix(key, "."); isArg {
			layer.EnvArgs = append(layer.EnvArgs, envs.Arg{Key: arg, Value: value})
		} else {
			layer.Values = append(layer.Values, settings.Assignment{Name: key, Value: value})
		}
	}
	return layer
}

// Config returns the settings of a tiny run of 20 updates of 64 steps, with
// words as for [Layer] on top.
func Config(tb testing.TB, words string) settings.Config {
	tb.Helper()
	const tiny = "env=" + ID + " preset=cleanrl num-envs=4 num-steps=16 num-minibatches=2 update-epochs=2 " +
		"hidden=8 total-timesteps=1280 num-eval-runs=2"
	c, err := settings.Resolve(Layer(tiny), Layer(words))
	Must(tb, err)
	return c
}

// Timeline returns the timeline of [Config]'s run at step 0.
func Timeline(tb testing.TB) *settings.Timeline {
	tb.Helper()
	timeline, err := settings.NewTimeline(Config(tb, ""), 0)
	Must(tb, err)
	return &timeline
}

// Must ends a test that has met an error.
func Must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
