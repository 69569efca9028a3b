package rundir

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/checkpoint"
)

const tempPrefix = ".tmp-"

// WriteFile replaces a file so that a crash or a full disk leaves the old one
// or the new one, whole. Only the holder of the run's lock may call it.
func WriteFile(path string, data []byte) error {
	return replaceFile(path, func(file *os.File) error {
		_, err := file.Write(data)
		return err
	})
}

func writeCheckpoint(path string, c *checkpoint.Checkpoint) error {
	data, err := c.Encode()
	if err != nil {
		return err
	}
	return WriteFile(path, data)
}

func replaceFile(path string, fill func(*os.File) error) error {
	dir := filepath.Dir(path)
	// What a crash leaves, the next write of its kind replaces.
	temp := filepath.Join(dir, tempPrefix+strings.TrimPrefix(filepath.Ext(path), "."))
	file, err := os.Create(temp)
	if err == nil {
		err = cmp.Or(fill(file), file.Sync(), file.Close())
	}
	if err == nil {
		err = os.Rename(temp, path)
	}
	if err != nil {
		_ = os.Remove(temp) // The write's error is the one to report.
		return fmt.Errorf("writing %s: %w", path, usage.Cause(err))
	}
	if parent, err := os.Open(dir); err == nil {
		_ = parent.Sync() // Not every file system can sync a directory.
		_ = parent.Close()
	}
	return nil
}

// shareFile gives a checkpoint or a video a second path, unless there is a file there.
// A link takes no room, and is safe because those files are replaced and never changed.
func shareFile(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	if exists(to) || os.Link(from, to) == nil {
		return nil
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return replaceFile(to, func(file *os.File) error {
		_, err := io.Copy(file, source)
		return err
	})
}
