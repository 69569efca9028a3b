package history

import (
	"errors"
	"fmt"

	"github.com/ppotui/ppotui/logging/tfevents"
)

// Tail follows the event files of one directory, whoever writes them.
type Tail struct {
	dir     string
	offsets map[string]int64
	importer
}

// NewTail returns a tail that has read nothing yet.
func NewTail(dir, name string) *Tail {
	return &Tail{dir: dir, offsets: map[string]int64{}, importer: importer{run: &Run{Name: name}}}
}

// Run returns a copy of what has been read.
func (t *Tail) Run() *Run { return t.run.Clone() }

// Poll reads what is new, and reports whether there was any. Problems name the
// files that could not be read to their ends.
func (t *Tail) Poll() (changed bool, problems []string) {
	paths, err := tfevents.Files(t.dir)
	if err != nil {
		problems = append(problems, err.Error())
	}
	for _, path := range paths {
		offset, err := tfevents.ScanFile(path, t.offsets[path], t.add)
		moved := offset != t.offsets[path]
		changed = changed || moved
		t.offsets[path] = offset
		// A file that is being written often ends within a record, but does not stay so.
		if err != nil && (!moved || !errors.Is(err, tfevents.ErrCut)) {
			problems = append(problems, err.Error()+"; showing what comes before")
		}
	}
	if t.tooManyTags {
		problems = append(problems, fmt.Sprintf("%s has more than %d tags; showing the first", t.dir, mostTags))
	}
	return changed, problems
}
