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
	"strings"

	"github.com/ppotui/ppotui/envs/task"
	"github.com/ppotui/ppotui/internal/python"
)

func init() {
	task.RegisterPrefix(Prefix, traits)
	task.RegisterPrefix(ZooPrefix, traits)
}

// Package is the Python package that a program needs in order to make environments.
const Package = "Gymnasium"

// Version returns the version of the Gymnasium that a [python.Interpreter] has.
func Version(ctx context.Context, interpreter string) (string, error) {
	var out strings.Builder
	program := python.Program{Source: "import gymnasium; print(gymnasium.__version__)", Needs: Package, Stdout: &out}
	if err := python.Run(ctx, interpreter, program); err != nil {
		return "", err
	}
	return python.LastLine(out.String()), nil
}
