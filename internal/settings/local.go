package settings

import (
	"cmp"
	"maps"

	"github.com/ppotui/ppotui/envs/task"
	"github.com/ppotui/ppotui/internal/secret"
)

// Local is what a run holds beside its settings. No checkpoint has it. Its maps
// are shared, so they are replaced and never changed.
type Local struct {
	// Secrets are the values of the environment's arguments that are hidden.
	Secrets secret.Values
	// Copies gives the run's own copy of a file, by the path that the settings name.
	Copies map[string]string
	// Records gives the run's latest copy of some Python code, by its file or its module.
	// Such a copy is never read in place of the original.
	Records map[string]string
	// LostPython is the Python that the run had, if that is gone and the settings have another.
	LostPython string
}

// With returns the entries of both. Where both have one, the other's counts.
func (l Local) With(other Local) Local {
	return Local{
		Secrets:    merged(l.Secrets, other.Secrets),
		Copies:     merged(l.Copies, other.Copies),
		Records:    merged(l.Records, other.Records),
		LostPython: cmp.Or(other.LostPython, l.LostPython),
	}
}

func merged(under, over map[string]string) map[string]string {
	if len(over) == 0 {
		return under
	}
	both := map[string]string{}
	maps.Copy(both, under)
	maps.Copy(both, over)
	return both
}

func (l Local) withoutCopy(path string) Local {
	l.Copies = maps.Clone(l.Copies)
	delete(l.Copies, path)
	return l
}

// Path returns where to read a file that the settings name: the run's copy, if
// there is one.
func (l Local) Path(original string) string {
	if held := l.Copies[original]; isFile(held) {
		return held
	}
	return original
}

// FileKind is a sort of file that a run holds a copy of.
type FileKind = task.FileKind

// The kinds of file.
const (
	MapFile    FileKind = task.ROSMap
	ModelFile  FileKind = task.MJCF
	SourceFile FileKind = InitFrom
)

// File is a file that a run's settings name.
type File struct {
	Kind FileKind
	Path string
}

// Files returns the files that a run needs in order to go on, or to be repeated.
func (c *Config) Files() (files []File) {
	for _, arg := range c.EnvArgs {
		if kind := fileKind(c.Env, arg.Key); kind != "" {
			files = append(files, File{kind, arg.Value})
		}
	}
	if c.InitFrom != "" {
		files = append(files, File{SourceFile, c.InitFrom})
	}
	return files
}

// fileKind returns the kind of file that an environment's argument names, or "".
func fileKind(env, key string) FileKind { return task.Lookup(env).Files[ArgName(key)] }
