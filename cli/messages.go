package cli

import (
	"encoding/json"
	"fmt"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/traceback"
)

// fail prints the error that a command ends with, and any traceback from Python.
func (a app) fail(err error) {
	message, lines := traceback.Split(traceback.Text(err))
	fmt.Fprintln(a.stderr, "ppotui:", format.ASCII(format.Printable(message)))
	for _, line := range lines {
		fmt.Fprintln(a.stderr, " ", format.Printable(line))
	}
}

// printJSON prints a value as one line.
func (a app) printJSON(value any) error { return json.NewEncoder(a.stdout).Encode(value) }

func (a app) warn(text string) {
	fmt.Fprintln(a.stderr, "ppotui: warning:", format.Printable(text))
}
