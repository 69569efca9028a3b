package rundir

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/google/renameio/v2"

	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/checkpoint"
)

// WriteFile replaces a file so that a crash or a full disk leaves the old one
// or the new one, whole. Only the holder of the run's lock may call it.
func WriteFile(path string, data []byte) error {
	return replaceFile(path, func(file io.Writer) error {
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

// replaceFile is [WriteFile] for contents that fill writes.
func replaceFile(path string, fill func(io.Writer) error) error {
	if err := replaceInDir(filepath.Dir(path), filepath.Base(path), fill); err != nil {
		return fmt.Errorf("writing %s: %w", path, usage.Cause(err))
	}
	return nil
}

func replaceInDir(dir, name string, fill func(io.Writer) error) error {
	// Going through the open directory leaves no temporary file behind if the run is renamed meanwhile.
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	file, err := renameio.NewPendingFile(name, renameio.WithRoot(root), renameio.WithPermissions(0o666))
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }() // The write's error is the one to report.
	if err := fill(file); err != nil {
		return err
	}
	if err := file.CloseAtomicallyReplace(); err != nil {
		return err
	}
	if parent, err := root.Open("."); err == nil {
		_ = parent.Sync() // Not every file system can sync a directory.
		_ = parent.Close()
	}
	return nil
}

// temporaryName matches renameio's name for a file that is being written: a dot, the file's name,
// and a random 63-bit number. A user's file with a date at its end has too few digits to match.
var temporaryName = regexp.MustCompile(`^\..+[0-9]{15}$`)

// ownTemporaryName is temporaryName for the top of a run's or a sweep's directory, which users share.
var ownTemporaryName = regexp.MustCompile(`^\..+\.(yaml|json|gob|csv)[0-9]{15,19}$`)

// removeLeftovers removes the temporary files of writers that were killed. The caller must
// hold the lock, and write nothing meanwhile. A file that stays only takes room.
func removeLeftovers(run string) {
	files, _ := os.ReadDir(run)
	for _, file := range files {
		if file.Type().IsRegular() && ownTemporaryName.MatchString(file.Name()) {
			_ = os.Remove(filepath.Join(run, file.Name()))
		}
	}
	if !IsRun(run) {
		return
	}
	for _, sub := range []string{checkpointsDir, videosDir, filesDir} {
		dir := filepath.Join(run, sub)
		_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, file fs.DirEntry, err error) error {
			if err == nil && file.Type().IsRegular() && temporaryName.MatchString(file.Name()) {
				_ = os.Remove(filepath.Join(dir, path))
			}
			return nil
		})
	}
}

// shareFile gives a checkpoint or a video a second path, unless there is a file there.
// A link takes no room, and is safe because those files are replaced and never changed.
func shareFile(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	if exists(to) {
		return nil
	}
	if err := os.Link(from, to); err == nil {
		return nil
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return replaceFile(to, func(file io.Writer) error {
		_, err := io.Copy(file, source)
		return err
	})
}
