// Package traceback lets an error of one line carry a traceback, of Python's or of a
// panic, even where errors travel as text.
package traceback

import (
	"errors"
	"strings"
)

// heading separates an error's line from its traceback.
const heading = "\ntraceback:\n"

type traced struct {
	error
	traceback string
}

func (e traced) Unwrap() error { return e.error }

// Attach returns an error that reads as err does, and has a traceback.
func Attach(err error, traceback string) error {
	traceback = strings.Trim(traceback, "\n")
	if traceback == "" {
		return err
	}
	return traced{err, traceback}
}

// Text returns an error's message, and then its traceback if it has one.
func Text(err error) string {
	if t, ok := errors.AsType[traced](err); ok {
		return err.Error() + heading + t.traceback
	}
	return err.Error()
}

// Split undoes [Text].
func Split(text string) (message string, lines []string) {
	message, traceback, found := strings.Cut(text, heading)
	if !found {
		return text, nil
	}
	return message, strings.Split(traceback, "\n")
}
