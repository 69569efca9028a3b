package settings_test

import (
	"strings"
	"testing"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/testenv"
)

func TestAContractStaysWithItsPolicyAlone(t *testing.T) {
	const own, other = `"home":[0,0.82,`, `"home":[0,0.75,`
	trained, err := settings.Resolve(testenv.Layer("env=Locomotion-v0"))
	testenv.Must(t, err)
	trained.Contract = strings.Replace(trained.Contract, own, other, 1) // as if its file had since changed
	stored, err := settings.ParseYAML("config.yaml", trained.YAML())
	testenv.Must(t, err)

	source := func(typed string) (string, settings.Config, error) {
		restored, err := settings.Restore(stored)
		return typed, restored, err
	}
	for name, tt := range map[string]struct {
		config func() (settings.Config, error)
		want   string
	}{
		"restored": {func() (settings.Config, error) { return settings.Restore(stored) }, other},
		"repeated": {func() (settings.Config, error) { return settings.Resolve(stored) }, own},
		"fine-tuned": {func() (settings.Config, error) {
			return settings.ResolveFrom(source, testenv.Layer("init-from=RUN"))
		}, other},
	} {
		c, err := tt.config()
		testenv.Must(t, err)
		env, err := c.MakeEnv()
		testenv.Must(t, err)
		if got := env.(envs.Describer).Metadata()["locomotion"]; !strings.Contains(got, tt.want) || got != c.Contract {
			t.Errorf("%s: the config has %s, and its environment %s", name, c.Contract, got)
		}
	}
}
