// Package task holds what a task tells a run's settings about itself: its tuned
// preset, and which of its arguments are paths. It is plain data, so that the
// settings depend on no task.
//
// This package is not part of ppotui's stable API, and may change.
package task

import (
	"strings"
	"sync"
)

// Traits is what a task tells the settings. The zero value suits any environment.
// Names of arguments are spelled with underscores.
type Traits struct {
	// Tuned is the task's tuned preset.
	Tuned Preset
	// TunedForImages, if it has settings, takes the place of Tuned when the task
	// observes an image.
	TunedForImages Preset
	// TunedForVariants take the place of Tuned for instances whose spec names them.
	TunedForVariants map[string]Preset

	// Concurrent says that any number of instances can exist at once. It is not known
	// of a user's environment, which may hold a simulator or a robot.
	Concurrent bool

	// Files gives the kind of file that an argument names. A run holds a copy of it.
	Files map[string]FileKind
	// FileOptions are the arguments that say how to read one of those files.
	FileOptions []FileOption

	// Contract names an entry of an instance's metadata, which says what its actions mean, or is "".
	// A run stores it, and gives it to later instances as the argument of that name.
	Contract string

	// PathInID is the part of the id that is a file's path, or "". A run stores it
	// as an absolute path.
	PathInID string

	// DirArg is an argument that names a directory, or "".
	DirArg string
	// UsesWorkingDir, unless it is nil, reports whether the task needs something in
	// the working directory. A new run then stores that directory as DirArg.
	// dir is the value that DirArg has so far, or "".
	UsesWorkingDir func(dir string) bool
}

// Preset is a task's own settings.
type Preset struct {
	// Base names the preset that Settings change, or is "" for the tuned preset that
	// any environment gets.
	Base string
	// Settings are NAME=VALUE, with spaces between.
	Settings string
	// ForLongRuns changes Settings in a run of more than [ShortRun] steps.
	ForLongRuns string
}

// ShortRun is the most steps of a run that needs many small updates, to learn all it can from each step.
const ShortRun = 2_000_000

// FileKind is a file format whose references to other files are understood. It also
// names the directory in which a run holds its copy, so stored runs depend on its value.
type FileKind string

// The kinds of file.
const (
	ROSMap FileKind = "map"
	MJCF   FileKind = "xml_file"
)

// FileOption is an argument that says how to read a file. A run always stores it
// beside that file's name, so that a new default cannot change the run.
type FileOption struct {
	// Arg is the option, and FileArg the argument that names the file.
	Arg, FileArg string
	// Default is the value that a new run gets, and StoredDefault the one that a
	// stored config means if it lacks the option.
	Default, StoredDefault string
}

var registry = struct {
	sync.RWMutex
	byID     map[string]Traits
	byPrefix map[string]func(id string) Traits
	replaced map[string]bool
}{
	byID:     map[string]Traits{},
	byPrefix: map[string]func(id string) Traits{},
	replaced: map[string]bool{},
}

// Register gives a task its traits.
func Register(id string, traits Traits) {
	registry.Lock()
	defer registry.Unlock()
	registry.byID[id] = traits
}

// RegisterPrefix gives traits to every id that starts with a prefix.
func RegisterPrefix(prefix string, traits func(id string) Traits) {
	registry.Lock()
	defer registry.Unlock()
	registry.byPrefix[prefix] = traits
}

// MarkReplaced records that a program has its own environment under an id. If a
// task has that id, the environment gets its tuned preset and nothing else, since
// its arguments may mean anything.
func MarkReplaced(id string) {
	registry.Lock()
	defer registry.Unlock()
	registry.replaced[id] = true
}

// Lookup returns the traits of the environment that has an id.
func Lookup(id string) Traits {
	registry.RLock()
	defer registry.RUnlock()
	for prefix, traits := range registry.byPrefix {
		if strings.HasPrefix(id, prefix) {
			return traits(id)
		}
	}
	traits := registry.byID[id]
	if registry.replaced[id] {
		return Traits{Tuned: traits.Tuned, TunedForImages: traits.TunedForImages}
	}
	return traits
}
