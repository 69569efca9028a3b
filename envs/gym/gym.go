// Package gym runs Gymnasium's and PettingZoo's environments in Python processes of its own.
//
// The Python side is the source in python/, which the binary carries. A process
// hosts one environment or several, and steps them in one round trip. When they
// are closed it waits for the next, so that Python's imports are paid for once.
//
// This package is not part of ppotui's stable API, and may change.
package gym

import (
	"context"
	"fmt"
	"strings"

	"github.com/ppotui/ppotui/envs/task"
	"github.com/ppotui/ppotui/internal/python"
)

func init() {
	task.RegisterPrefix(Prefix, traits)
	task.RegisterPrefix(ZooPrefix, traits)
}

const (
	// Package is the Python package that a program needs in order to make environments.
	Package = "Gymnasium"
	// ZooPackage has PettingZoo's own games. A user's game may do without it.
	ZooPackage = "PettingZoo"
)

// Version returns the version of the [Package] or the [ZooPackage] that a [python.Interpreter] has.
func Version(ctx context.Context, interpreter, title string) (string, error) {
	var out strings.Builder
	source := fmt.Sprintf("import %[1]s; print(%[1]s.__version__)", strings.ToLower(title))
	if err := python.Run(ctx, interpreter, python.Program{Source: source, Needs: title, Stdout: &out}); err != nil {
		return "", err
	}
	return python.LastLine(out.String()), nil
}
