// Package python runs Python programs that the binary carries as source. It finds
// the interpreter, relays what a program prints, says why one has died, and lets
// none outlive ppotui.
package python

import (
	"cmp"
	"context"
	_ "embed" // for the Python source
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/internal/launcher"
)

const (
	// statusUnsuitable is the exit status of a Python whose exit report says what it lacks.
	statusUnsuitable = 86

	// bootCommand runs boot.py, with the working directory kept from shadowing its
	// imports. It is short, since ps shows it, and any Python can parse it.
	bootCommand = `import os, sys; ` +
		`sys.version_info < (3, 8) and (os.write(3, b"is older than Python 3.8; upgrade it"), sys.exit(86)); ` +
		`sys.path[:] = filter(None, sys.path); ` +
		`exec(compile(os.environ.pop("PPOTUI_BOOT"), "<ppotui boot>", "exec"))`
)

//go:embed boot.py
var bootSource string

// defaultVariables apply unless the user has set them. A process has one core, and
// must not order its sets differently from one run to the next.
var defaultVariables = []string{
	"OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", "MKL_NUM_THREADS=1", "PYTHONHASHSEED=0",
	"PYGAME_HIDE_SUPPORT_PROMPT=1", "SDL_AUDIODRIVER=dummy", "SDL_NO_SIGNAL_HANDLERS=1",
}

// Module is a Python module's source.
type Module struct {
	Name   string
	Source string
}

// Program is Python source, of up to some 100 kB in each module, and how to run it.
type Program struct {
	// Source is the main module, which may import Modules. Each of those may import
	// the ones before it.
	Source  string
	Modules []Module
	// Needs is the package that Python must have, as an error should spell it.
	Needs string
	// Args are sys.argv[1:]. Every user of the machine can read them, so anything
	// private must go through a pipe.
	Args []string

	// Stdin may be nil. Where Stdout or Stderr is nil, its lines go to ppotui's
	// standard error, after Label or else "Python".
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Label          string
	// Files become the descriptors from 4 upwards.
	Files []*os.File
}

// command returns the command that runs the program with the Python at path.
func (p *Program) command(path string) *exec.Cmd {
	modules := append(slices.Clone(p.Modules), Module{Name: "__main__", Source: p.Source})
	forBoot := []string{"PPOTUI_BOOT=" + bootSource, "PPOTUI_NEEDS=" + p.Needs}
	var names []string
	for _, module := range modules { // Linux takes at most 128 KiB in one variable.
		names = append(names, module.Name)
		forBoot = append(forBoot, "PPOTUI_MODULE_"+module.Name+"="+module.Source)
	}
	forBoot = append(forBoot, "PPOTUI_MODULES="+strings.Join(names, " "))

	cmd := exec.Command(path, append([]string{"-u", "-c", bootCommand}, p.Args...)...)
	cmd.Env = slices.Concat(defaultVariables, launcher.ChildEnviron(), forBoot)
	cmd.Stdin = p.Stdin
	cmd.Stdout = p.Stdout
	cmd.Stderr = p.Stderr
	cmd.ExtraFiles = p.Files
	return cmd
}

// Run runs a program to its end with the [Interpreter] that is named. An exception
// comes back as an error with its traceback. Cancelling ctx kills the program.
func Run(ctx context.Context, named string, program Program) error {
	path, err := Find(named)
	if err != nil {
		return err
	}
	process, err := Start(path, program)
	if err != nil {
		return err
	}
	stopWatching := context.AfterFunc(ctx, process.Kill)
	defer stopWatching()

	<-process.exited
	if process.cmd.ProcessState.Success() {
		return process.waitErr
	}
	return cmp.Or(ctx.Err(), process.ExitError())
}
