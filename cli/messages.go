package cli

import (
	"fmt"

	"github.com/ppotui/ppotui/internal/format"
)

// fail prints the error that a command ends with.
func (a app) fail(err error) {
	fmt.Fprintln(a.stderr, "ppotui:", format.ASCII(format.Printable(err.Error())))
}

func (a app) warn(text string) {
	fmt.Fprintln(a.stderr, "ppotui: warning:", format.Printable(text))
}
