package sweep

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/internal/usage"
)

// underAnotherPreset gives a plan's combinations some settings, as a preset of another release would have.
func underAnotherPreset(t *testing.T, p *Plan, words string) {
	t.Helper()
	for _, c := range p.all() {
		var err error
		c.config, err = c.config.With(testenv.Layer(words).Values...)
		testenv.Must(t, err)
		c.Settings = StoredSettings(&c.config)
	}
}

func TestTheFirstCommandGoesOnWhateverThePreset(t *testing.T) {
	const file, flags, axes = "env=Hopper-v5 vf-coef=0.7 .healthy_reward=2", "batch-size=4096", "lr=0.1,0.2"
	first := mustSearch(t, flags, axes, "2")
	first.File = testenv.Layer(file)
	p, err := first.Plan()
	testenv.Must(t, err)
	underAnotherPreset(t, p, "optimizer=adamw gamma=0.5 num-steps=64 num-envs=64")
	dir := t.TempDir()
	s, err := Create(p, dir)
	testenv.Must(t, err)
	s.Close()

	for _, test := range []struct {
		file, flags, axes, seeds string
		goesOn                   bool
	}{
		{file, flags, axes, "2", true},
		{file, flags, axes, "1,2", true},
		{file + " gamma=0.5", flags, axes, "2", true},
		{file + " gamma=0.9", flags, axes, "2", false},
		{file + " vf-coef=0.8", flags, axes, "2", false},
		{file + " .healthy_reward=3", flags, axes, "2", false},
		{file + " env=Walker2d-v5", flags, axes, "2", false},
		{file + " seed=5", flags, axes, "2", false},
		{"env=Hopper-v5 .healthy_reward=2", flags, axes, "2", false},
		{"env=Hopper-v5 vf-coef=0.7", flags, axes, "2", false},
		{file, "", axes, "2", false},
		{file, "batch-size=2048", axes, "2", false},
		{file, flags + " preset=cleanrl", axes, "2", false},
		{file, flags, "lr=0.1,0.3", "2", false},
		{file, flags, "lr=0.1", "2", false},
		{file, flags, axes, "3", false},
	} {
		again := mustSearch(t, test.flags, test.axes, test.seeds)
		again.File = testenv.Layer(test.file)
		s, err := again.Reopen(dir)
		if err == nil {
			s.Close()
		}
		if test.goesOn && (err != nil || s.Plan.Combinations[1].config.Gamma != 0.5) || !test.goesOn && !usage.Is(err) {
			t.Errorf("%+v gave %v", test, err)
		}
	}
}

func TestAReleasedSweepGoesOnWithItsFirstCommand(t *testing.T) {
	dir := t.TempDir()
	testenv.Must(t, os.WriteFile(filepath.Join(dir, planFile), fixture(t, 1), 0o666))
	stored, err := ReadPlan(dir)
	testenv.Must(t, err)
	again := mustSearch(t, "", "hidden=[8,8],none .sutton_barto_reward=true", "4,9")
	again.File = settings.Layer{}
	command := stored.Combinations[0].Flags
	again.Flags.Values = command[:len(command)-len(again.Axes)]

	s, err := again.Reopen(dir)
	testenv.Must(t, err)
	defer s.Close()
	if got := s.Plan.Combinations[0].config; !bytes.Equal(got.YAML(), stored.Combinations[0].config.YAML()) {
		t.Errorf("it goes on with\n%s", got.YAML())
	}
}

func TestACommandIsStaleOnceItsPresetGivesOtherSettings(t *testing.T) {
	for _, test := range []struct {
		env, stored string
		extensions  []int64
		want        string
	}{
		{"Hopper-v5", "", nil, ""},
		{"Hopper-v5", "gamma=0.5", nil, "(gamma)"},
		{"Hopper-v5", "", []int64{2e6}, ""},
		{"Hopper-v5", "", []int64{3e6}, "num-steps"},
		{"CartPole-v1", "", []int64{3e6}, ""},
	} {
		s := Search{Flags: testenv.Layer("total-timesteps=1M env=" + test.env)}
		p, err := s.Plan()
		testenv.Must(t, err)
		underAnotherPreset(t, p, test.stored)
		p.Combinations[0].Extensions = test.extensions
		if got := p.whyStale(&p.Combinations[0]); !strings.Contains(got, test.want) || (got == "") != (test.want == "") {
			t.Errorf("%+v gave %q", test, got)
		}
	}
}
