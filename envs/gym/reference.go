package gym

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Reference is a name in Python code, as an environment's id or a wrapper gives it.
type Reference struct {
	// File or Module is where the name is. Registered ids have neither.
	File, Module string
	// Name is "" for a PettingZoo module's usual constructor.
	Name string
	// Arguments are a wrapper's, with their parentheses, or "".
	Arguments string
}

// ReferenceOf takes an id apart. It returns the zero value for one that is not in Python.
func ReferenceOf(id string) Reference {
	prefix, id := SplitPrefix(id)
	if prefix == "" {
		return Reference{}
	}
	if file := fileOf(id); file != "" {
		return Reference{File: file, Name: strings.TrimPrefix(id[len(file):], ":")}
	}
	if module, name, found := strings.Cut(id, ":"); found {
		return Reference{Module: module, Name: name}
	}
	if prefix == ZooPrefix && !strings.Contains(id, "/") {
		return Reference{Module: id}
	}
	return Reference{Name: id}
}

const dottedName = `[\pL_][\pL\pN_]*(?:\.[\pL_][\pL\pN_]*)*`

// The groups of each form are the place, the name and the arguments. A path may hold
// anything, and so may the arguments, so the path is the shortest that fits.
var (
	wrapperInModule = regexp.MustCompile(`^(` + dottedName + `)[:.](` + dottedName + `)\s*(\(.*\))?$`)
	wrapperInFile   = regexp.MustCompile(`^(.+?\.py):(` + dottedName + `)\s*(\(.*\))?$`)
)

// ReferenceOfWrapper takes one of [Options.Wrappers] apart, and reports whether it is well formed.
func ReferenceOfWrapper(wrapper string) (Reference, bool) {
	parts := wrapperInModule.FindStringSubmatch(wrapper)
	if parts != nil && !strings.HasSuffix(parts[1], ".py") {
		isBareFile := parts[2] == "py"
		return Reference{Module: parts[1], Name: parts[2], Arguments: parts[3]}, !isBareFile
	}
	parts = wrapperInFile.FindStringSubmatch(wrapper)
	if parts == nil {
		return Reference{}, false
	}
	return Reference{File: parts[1], Name: parts[2], Arguments: parts[3]}, true
}

// Place returns the file or else the module.
func (r Reference) Place() string { return cmp.Or(r.File, r.Module) }

// InFile returns the text of the same name and arguments in a file, without a prefix.
func (r Reference) InFile(path string) string {
	if r.Name == "" {
		return path
	}
	return path + ":" + r.Name + r.Arguments
}

// IsModuleIn reports whether the reference is to a module or a package in a directory.
func (r Reference) IsModuleIn(dir string) bool {
	top, _, _ := strings.Cut(r.Module, ".")
	if top == "" {
		return false
	}
	if _, err := os.Stat(filepath.Join(dir, top+".py")); err == nil {
		return true
	}
	stat, err := os.Stat(filepath.Join(dir, top))
	return err == nil && stat.IsDir()
}

// UsesWorkingDir reports whether the code may need something in the working directory.
// moduleDir is the value of [ModuleDirArg] so far, or "".
func (r Reference) UsesWorkingDir(moduleDir string) bool {
	if r.File == "" {
		return r.IsModuleIn(".")
	}
	// A file may import from the working directory, as well as from its own.
	workingDir, _ := os.Getwd() // Without it, the file is taken to be elsewhere.
	return moduleDir == "" && filepath.Dir(r.File) != workingDir
}
