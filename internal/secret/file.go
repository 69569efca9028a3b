package secret

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/ppotui/ppotui/internal/usage"
)

// File is the name of the file that holds a directory's credentials.
const File = "secrets.json"

// ErrNotPrivate is the cause when a file system cannot keep a file from other users.
var ErrNotPrivate = errors.New("this file system would let others read it")

// Read returns the credentials that a directory holds. There are none for a user
// who may not read them, who is then asked for those that an environment needs.
func Read(dir string) Values {
	var values Values
	data, err := os.ReadFile(filepath.Join(dir, File))
	if err != nil {
		return nil
	}
	if err := json.Unmarshal(data, &values); err != nil {
		return nil
	}
	return values
}

// Write stores credentials in a directory, for their owner alone. It writes
// nothing on a file system that would let others read them.
func Write(dir string, values Values) error {
	if len(values) == 0 || maps.Equal(values, Read(dir)) {
		return nil
	}
	path := filepath.Join(dir, File)
	err := replace(path, values)
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, usage.Cause(err))
	}
	return nil
}

func replace(path string, values Values) error {
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o600))
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }() // The write's error is the one to report.
	stat, err := file.Stat()
	if err != nil {
		return err
	}
	if stat.Mode().Perm()&0o077 != 0 {
		return ErrNotPrivate
	}
	if err := json.NewEncoder(file).Encode(values); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}
