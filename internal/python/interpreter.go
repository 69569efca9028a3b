package python

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/ppotui/ppotui/internal/usage"
)

const (
	interpreterVariable = "PPOTUI_PYTHON"
	usualName           = "python3"

	// ChooseAnother is the advice that ends an error about an unsuitable Python.
	ChooseAnother = "choose another Python with --python or " + interpreterVariable
	// DefaultHelp says which Python is taken if none is named, for the help of a flag.
	DefaultHelp = interpreterVariable + ", or else that of the virtual environment that holds ppotui, or else " + usualName
)

// environmentMarks are what a virtual environment and a conda environment have beside their bin.
var environmentMarks = []string{"pyvenv.cfg", "conda-meta"}

// Interpreter returns the Python to run: the one named, or else PPOTUI_PYTHON's, or else
// that of the environment that this program is installed in, or else python3.
func Interpreter(named string) string {
	self, _ := os.Executable() // With no path, it is in no environment.
	return cmp.Or(named, os.Getenv(interpreterVariable), installedWith(self), usualName)
}

// installedWith returns the Python of the environment that holds a program, or "" if none does.
// The program may be a link from elsewhere, as pipx makes.
func installedWith(program string) string {
	program, err := filepath.EvalSymlinks(program)
	if err != nil {
		return ""
	}
	bin := filepath.Dir(program)
	isInEnvironment := slices.ContainsFunc(environmentMarks, func(mark string) bool {
		_, err := os.Stat(filepath.Join(filepath.Dir(bin), mark))
		return err == nil
	})
	// This Python is a link too, which must stay one: its target knows nothing of the environment.
	interpreter, err := exec.LookPath(filepath.Join(bin, usualName))
	if err != nil || !isInEnvironment {
		return ""
	}
	return interpreter
}

// Find returns the absolute path of the [Interpreter].
func Find(named string) (string, error) {
	interpreter := Interpreter(named)
	path, err := exec.LookPath(interpreter)
	if err != nil {
		return "", usage.Errorf("Python is needed, but %s is not found or is not a program; install it, or %s",
			interpreter, ChooseAnother)
	}
	return filepath.Abs(path)
}

// Pinned returns a name by which any shell finds the [Interpreter]: its absolute path. It leaves
// named as it is if there is no such program, or if that is the system's python3 by default.
func Pinned(named string) string {
	path, err := Find(named)
	isDefault := named == "" && os.Getenv(interpreterVariable) == ""
	systemDirs := []string{"/bin", "/usr/bin", "/usr/local/bin"}
	if err != nil || isDefault && slices.Contains(systemDirs, filepath.Dir(path)) {
		return named
	}
	return path
}
