package cli

import (
	"strings"
	"testing"
)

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
