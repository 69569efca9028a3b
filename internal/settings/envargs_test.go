package settings_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/testenv"
)

func restore(t *testing.T, yaml string) settings.Config {
	t.Helper()
	layer, err := settings.ParseYAML("stored", []byte(yaml))
	testenv.Must(t, err)
	c, err := settings.Restore(layer)
	testenv.Must(t, err)
	return c
}

func TestACredentialThatAStoredConfigSpellsOutIsUsedAndNotWrittenAgain(t *testing.T) {
	c := restore(t, "env: Script-v0\nenv-args: {api-token: "+testenv.Token+"}")
	json, err := c.MarshalJSON()
	testenv.Must(t, err)
	if shown := string(c.YAML()) + string(json) + c.EnvArgsText(); strings.Contains(shown, testenv.Token) {
		t.Errorf("it is in\n%s", shown)
	}
	args, err := c.ActualEnvArgs()
	if err != nil || !slices.Equal(args, []envs.Arg{{Key: "api-token", Value: testenv.Token}}) {
		t.Errorf("the environment gets %v; %v", args, err)
	}
}

func TestAStoredReadingHoldsForItsOwnMapOnly(t *testing.T) {
	for path, want := range map[string]string{"/maps/a.yaml": "literal", "/maps/b.yaml": ""} {
		c := restore(t, "env: Racing-v0\nenv-args: {map: /maps/a.yaml}")
		testenv.Must(t, c.OverrideEnvArgs([]envs.Arg{{Key: "map", Value: path}}))
		if got := c.EnvArg("map_reading"); got != want {
			t.Errorf("%s is read as %q, want %q", path, got, want)
		}
	}
}
