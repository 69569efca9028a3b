package settings

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/internal/python"
)

// NamedPython returns the Python that a layer from the command line names, or "".
func NamedPython(flags Layer) (named string) {
	for _, a := range flags.Values {
		if canonical(a.Name) == Python {
			named = ExpandHome(a.Value)
		}
	}
	return named
}

// pinPython stores the Python that runs the environment, so that the run opens from any shell.
func (c *Config) pinPython() {
	if gym.Runs(c.Env) {
		c.Python = pinnedPython(c.Python)
	}
}

// pinnedPython is [python.Pinned] for a config, which cannot hold every path.
func pinnedPython(named string) string {
	path := python.Pinned(named)
	if checkText(path) != nil {
		return named
	}
	return path
}

// replaceLostPython gives a stored layer this machine's usual Python, if it lacks the
// one that the run has. stored is what the layer says.
func (l *Layer) replaceLostPython(stored *Config) {
	if gym.Runs(stored.Env) && filepath.IsAbs(stored.Python) && !isFile(stored.Python) {
		l.Values = append(slices.Clip(l.Values), Assignment{Name: Python, Value: pinnedPython("")})
		l.Local.LostPython = stored.Python
	}
}

// PythonWarnings says, if need be, that another Python stands in for the one that the run had.
func (c *Config) PythonWarnings() []string {
	if c.Local.LostPython == "" {
		return nil
	}
	return []string{fmt.Sprintf("the run's Python, %s, is gone; %s takes its place, unless --python names another",
		c.Local.LostPython, cmp.Or(c.Python, python.Interpreter("")))}
}
