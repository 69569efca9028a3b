package cli

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/settings"
)

func TestEachFlagHasHelp(t *testing.T) {
	for _, c := range commands() {
		for _, flag := range c.syntax.options {
			if flag.help == "" {
				t.Errorf("%s's --%s has none", c.name, flag.name)
			}
		}
	}
}

func TestResumeListsOnlyWhatCanChange(t *testing.T) {
	help := ppotui(t, "resume --help")
	completions := complete([]string{"resume", "--"}).candidates
	for _, s := range settings.All() {
		flag := "--" + s.Name
		entry := regexp.MustCompile(`(?m)^  ` + flag + `(, --[\w-]+)*( \*)?\s+(.*)`).FindString(help)
		at := slices.IndexFunc(completions, func(c candidate) bool { return c.word == flag })
		canChange := s.Change != settings.Fixed
		if (entry != "") != canChange || (at >= 0) != canChange {
			t.Errorf("%s has the entry %q, and completion %d", flag, entry, at)
		}
		if at < 0 {
			continue
		}
		for _, text := range []string{entry, completions[at].about} {
			if strings.Contains(text, "Only in a fork") != (s.Change == settings.OnFork) {
				t.Errorf("%s is described as %q", flag, text)
			}
		}
	}
}

func TestResumeTakesTheFixedSettingsAgain(t *testing.T) {
	sandbox(t)
	ppotui(t, tiny+"--total-timesteps 128 --run-dir run")
	ppotui(t, "resume run "+tiny+"--batch-size 128 --total-timesteps 256")
	if step := status(t).Step; step != 256 {
		t.Errorf("the run is at step %d", step)
	}
}

// Flags are read in order, so --help is reached only if those before it exist.
func TestEachCommandHasExamplesWhoseFlagsExist(t *testing.T) {
	for _, c := range commands() {
		if len(c.examples) == 0 {
			t.Errorf("%s has no example", c.name)
		}
		for _, example := range c.examples {
			if help := ppotui(t, example+" --help"); !strings.Contains(help, "\n  ppotui "+example+"\n") {
				t.Errorf("%q is missing from\n%s", example, help)
			}
		}
	}
}
