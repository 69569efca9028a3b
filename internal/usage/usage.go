// Package usage marks the errors that bad input causes, which the command line
// reports with exit status 2, and helps to word them.
package usage

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/agnivade/levenshtein"
)

type badInput struct{ error }

func (e badInput) Unwrap() error { return e.error }

// Errorf formats an error that the user's input caused.
func Errorf(format string, args ...any) error {
	return badInput{fmt.Errorf(format, args...)}
}

// Is reports whether err, or an error that it wraps, came from [Errorf].
func Is(err error) bool {
	return errors.As(err, new(badInput))
}

// Cause drops the operation and the path from a file's error, for a message that
// names the file as the user knows it.
func Cause(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	if failed, ok := errors.AsType[*os.LinkError](err); ok {
		return failed.Err
	}
	return err
}

// Nearest returns the known name that typed is most likely a typo for, or ""
// if none is close. Case, and the choice of dash or underscore, do not count.
func Nearest(typed string, known []string) string {
	const longestName = 100
	typed = fold(typed)
	if typed == "" || len(typed) > longestName {
		return ""
	}
	mostEdits := max(2, len(typed)/3)
	best, bestDistance := "", mostEdits+1
	for _, name := range known {
		distance := levenshtein.ComputeDistance(typed, fold(name))
		// A part of a name, such as "cheetah", counts as a near miss.
		if len(typed) >= 4 && strings.Contains(fold(name), typed) {
			distance = min(distance, 2)
		}
		if distance < bestDistance && distance < len(typed) {
			best, bestDistance = name, distance
		}
	}
	return best
}

// Hint returns "did you mean NAME?" for the nearest known name. If none is near, it
// returns the text in otherwise.
func Hint(typed string, known []string, otherwise string) string {
	if name := Nearest(typed, known); name != "" {
		return "did you mean " + name + "?"
	}
	return otherwise
}

func fold(name string) string {
	return strings.ReplaceAll(strings.ToLower(name), "_", "-")
}
