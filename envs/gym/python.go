// Package gym runs Gymnasium's environments in Python processes of its own.
//
// The Python side is the source in python/, which the binary carries. A process
// hosts one environment or several, and steps them in one round trip. When they
// are closed it waits for the next, so that Python's imports are paid for once.
package gym

import (
	"cmp"
	"context"
	_ "embed" // for the Python source
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/internal/launcher"
	"github.com/ppotui/ppotui/internal/usage"
)

const (
	pythonVariable = "PPOTUI_PYTHON"
	otherPython    = "choose another Python with --python or " + pythonVariable

	// unfit is the exit status of a Python whose last words say what it lacks.
	unfit = 86
	// bootCommand runs boot.py, with the working directory kept from shadowing its
	// imports. It is short, since ps shows it, and any Python can parse it.
	bootCommand = `import os, sys; sys.version_info < (3, 8) and (os.write(3, b"is older than Python 3.8; upgrade it"), sys.exit(86)); ` +
		`sys.path[:] = filter(None, sys.path); exec(compile(os.environ.pop("PPOTUI_BOOT"), "<ppotui boot>", "exec"))`
)

//go:embed python/boot.py
var bootSource string

// defaultVariables yield to the user's own. A worker has one core, and must not
// order its sets differently from one run to the next.
var defaultVariables = []string{
	"OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", "MKL_NUM_THREADS=1", "PYTHONHASHSEED=0",
	"PYGAME_HIDE_SUPPORT_PROMPT=1", "SDL_AUDIODRIVER=dummy", "SDL_NO_SIGNAL_HANDLERS=1",
}

// Interpreter returns the Python to run: the one named, or else PPOTUI_PYTHON's,
// or else python3.
func Interpreter(named string) string { return cmp.Or(named, os.Getenv(pythonVariable), "python3") }

func findInterpreter(named string) (string, error) {
	path, err := exec.LookPath(Interpreter(named))
	if err != nil {
		return "", usage.Errorf("Python is needed, but %s is not found or is not a program; install it, or %s", Interpreter(named), otherPython)
	}
	return filepath.Abs(path)
}

// module is a Python module's source. A program's last is named __main__.
type module struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// command returns the command that runs a program with the Python at path. Every user
// of the machine can read args, so an environment's arguments must go through a pipe.
func command(path string, program []module, args ...string) *exec.Cmd {
	modules, _ := json.Marshal(program) // Strings cannot fail.
	cmd := exec.Command(path, append([]string{"-u", "-c", bootCommand}, args...)...)
	cmd.Env = slices.Concat(defaultVariables, launcher.ChildEnviron())
	cmd.Env = append(cmd.Env, "PPOTUI_BOOT="+bootSource, "PPOTUI_MODULES="+string(modules))
	return cmd
}

// Run runs a Python program of up to some 100 kB to its end, with the
// [Interpreter] that python stands for, which must have Gymnasium. The program
// finds args in sys.argv[1:], where other users can read them too, and stdin may
// be nil. An exception comes back as an error with its traceback.
func Run(ctx context.Context, python, program string, args []string, stdin io.Reader, stdout io.Writer) error {
	path, err := findInterpreter(python)
	if err != nil {
		return err
	}
	cmd := command(path, []module{{"__main__", program}}, args...)
	cmd.Stdin, cmd.Stdout = stdin, stdout
	return runToEnd(ctx, cmd)
}

// RunUsing is [Run] for a program that needs another package instead of Gymnasium.
// All that it prints goes to output, and none of it to ppotui's standard error.
func RunUsing(ctx context.Context, python, pkg, program string, args []string, input, output *os.File) error {
	path, err := findInterpreter(python)
	if err != nil {
		return err
	}
	cmd := command(path, []module{{"__main__", program}}, args...)
	cmd.Env = append(cmd.Env, "PPOTUI_NEEDS="+pkg)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = input, output, output
	return runToEnd(ctx, cmd)
}

func runToEnd(ctx context.Context, cmd *exec.Cmd) error {
	p, err := start(cmd, "Python")
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, p.kill)()
	if <-p.ended; cmd.ProcessState.Success() {
		return p.waitErr
	}
	return cmp.Or(ctx.Err(), p.obituary())
}

// Version returns the version of the Gymnasium that an [Interpreter] has.
func Version(ctx context.Context, python string) (string, error) {
	var out strings.Builder
	if err := Run(ctx, python, "import gymnasium; print(gymnasium.__version__)", nil, nil, &out); err != nil {
		return "", err
	}
	return lastLine(out.String()), nil
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return text[strings.LastIndexByte(text, '\n')+1:]
}
