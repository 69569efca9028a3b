package usage

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"
)

func TestIsSeesThroughWrapping(t *testing.T) {
	err := fmt.Errorf("resuming: %w", Errorf("no run: %w", fs.ErrNotExist))
	if !Is(err) || !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%v lost its mark or its cause", err)
	}
	if Is(fs.ErrNotExist) || Is(nil) {
		t.Error("an unmarked error counts as bad input")
	}
}

func TestNearest(t *testing.T) {
	known := []string{"Hopper-v5", "HalfCheetah-v5", "learning-rate", "lr", "gamma"}
	for typed, want := range map[string]string{
		"Hoper-v5":                 "Hopper-v5",
		"hopper":                   "Hopper-v5",
		"Hopper-v4":                "Hopper-v5",
		"cheetah":                  "HalfCheetah-v5",
		"lerning_rate":             "learning-rate",
		"gama":                     "gamma",
		"x":                        "",
		"something else":           "",
		"":                         "",
		strings.Repeat("a", 1<<20): "",
	} {
		if got := Nearest(typed, known); got != want {
			t.Errorf("Nearest(%.20q) = %q, want %q", typed, got, want)
		}
	}
}
