package rundir

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/ppotui/ppotui/internal/settings"
)

// recordsDir, within [filesDir], holds each version of the Python files that the run has
// used, as ROLE/VERSION/NAME.py. They are a record: the run reads the originals.
const recordsDir = "python"

// latestRecord returns the path and the number of the latest version of some code, or "" and 0.
func latestRecord(run, role string) (path string, version int) {
	dir := filepath.Join(absolute(run), filesDir, recordsDir, role)
	files, _ := fs.Glob(os.DirFS(dir), "*/*.py") // The pattern is valid.
	for _, file := range files {
		number, err := strconv.Atoi(filepath.Dir(file))
		if err == nil && number > version {
			path = filepath.Join(dir, file)
			version = number
		}
	}
	return path, version
}

// recordsOf returns [settings.Local.Records] for a run with some settings.
func recordsOf(run string, c *settings.Config) map[string]string {
	records := map[string]string{}
	for _, code := range c.Code() {
		if path, _ := latestRecord(run, code.Role); path != "" && records[code.Place()] == "" {
			records[code.Place()] = path
		}
	}
	return records
}

// Version is a Python file as it is now, of which a run has no record.
type Version struct {
	settings.Code
	// Earlier is the run's record of the version before, or "" if this is the first.
	Earlier string

	contents []byte
}

// NewVersions reads the Python files of some settings, and returns those that differ from a run's latest records.
func NewVersions(run string, c *settings.Config) (versions []Version) {
	for _, code := range c.Code() {
		contents, err := os.ReadFile(code.Path)
		if err != nil {
			continue // It is installed, or else Python says what is wrong with it.
		}
		earlier, _ := latestRecord(run, code.Role)
		recorded, err := os.ReadFile(earlier)
		if err != nil || !bytes.Equal(recorded, contents) {
			versions = append(versions, Version{Code: code, Earlier: earlier, contents: contents})
		}
	}
	return versions
}

// StoreVersion adds a version to the run's records.
func (d *Dir) StoreVersion(v Version) error {
	err := d.write(func(run string) error {
		_, latest := latestRecord(run, v.Role)
		dir := filepath.Join(run, filesDir, recordsDir, v.Role, strconv.Itoa(latest+1))
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return err
		}
		return writeAsPrivateAs(v.Path, filepath.Join(dir, filepath.Base(v.Path)), v.contents)
	})
	if err != nil {
		return fmt.Errorf("keeping a copy of %s: %w", v.Path, err)
	}
	return nil
}

// writeAsPrivateAs writes a copy in a directory of its own. If others may not read the original,
// which may hold a credential, they may not enter that directory.
func writeAsPrivateAs(original, path string, contents []byte) error {
	const readableByOthers = 0o004
	if stat, err := os.Stat(original); err != nil || stat.Mode()&readableByOthers == 0 {
		if err := os.Chmod(filepath.Dir(path), 0o700); err != nil {
			return err
		}
	}
	return WriteFile(path, contents)
}
