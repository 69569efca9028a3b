// Package assets copies the files that an environment reads, so that a run can
// hold its own and the originals may move.
//
// Both [CopyMap] and [CopyModel] make dir if it is missing, write nothing outside
// it, and replace files of the same names in it. They read every file before
// they write one, and write the source's own copy last, so the rest is there if
// that is. A fault in the files is a usage error, and a failure to write is not.
//
// This package is not part of ppotui's stable API, and may change.
package assets

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/ppotui/ppotui/internal/usage"
)

// The limits of one map or one model, with all the files that it names.
const (
	MaxBytes = 512 << 20
	MaxFiles = 10_000
)

// bundle is a copy that has been read but not yet written.
type bundle struct {
	// files start with the source's own copy.
	files []*file
	// taken has the names in use in lower case, since some file systems ignore case.
	taken     map[string]bool
	bytesRead int64
}

type file struct {
	// name is relative to the bundle's directory.
	name string
	data []byte
}

// add reads a file into the bundle. It keeps its base name if that is free, and
// otherwise gets a number and the separator in front.
func (b *bundle) add(path, separator string) (*file, error) {
	data, err := b.read(path)
	if err != nil {
		return nil, usage.Cause(err)
	}
	if b.taken == nil {
		b.taken = map[string]bool{}
	}
	base := filepath.Base(path)
	name := base
	for n := 2; !b.isFree(name); n++ {
		name = fmt.Sprint(n) + separator + base
	}
	b.taken[strings.ToLower(name)] = true
	b.taken[filepath.Dir(name)+"/"] = true
	added := &file{name: name, data: data}
	b.files = append(b.files, added)
	return added, nil
}

// isFree reports whether a name is neither a file's nor a directory's, and its directory is no file's.
func (b *bundle) isFree(name string) bool {
	name = strings.ToLower(name)
	return !b.taken[name] && !b.taken[name+"/"] && !b.taken[filepath.Dir(name)]
}

func (b *bundle) read(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular(): // A pipe could block for ever.
		return nil, errors.New("it is not a regular file")
	case len(b.files) == MaxFiles:
		return nil, fmt.Errorf("a run holds at most %d files; remove some that are not needed", MaxFiles)
	case info.Size() > MaxBytes-b.bytesRead:
		return nil, fmt.Errorf("a run holds at most %d MiB of files; use smaller ones", MaxBytes>>20)
	}
	b.bytesRead += info.Size()
	return os.ReadFile(path)
}

func (b *bundle) write(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, f := range slices.Backward(b.files) {
		if err := root.MkdirAll(filepath.Dir(f.name), 0o777); err != nil {
			return err
		}
		if err := renameio.WriteFile(f.name, f.data, 0o666, renameio.WithRoot(root)); err != nil {
			return err
		}
	}
	return nil
}

// copyTo has gather fill a bundle from source, and writes it. kind is for errors.
func copyTo(dir, kind, source string, gather func(*bundle, string) error) error {
	var b bundle
	if err := gather(&b, source); err != nil {
		return usage.Errorf("%s %q: %w", kind, source, err)
	}
	if err := b.write(dir); err != nil {
		return fmt.Errorf("copying the %s %q to %q: %w", kind, source, dir, err)
	}
	return nil
}
