package rundir

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/renameio/v2"

	"github.com/ppotui/ppotui/internal/secret"
	"github.com/ppotui/ppotui/internal/testenv"
)

func TestAWrittenFileHasTheUmasksPermissions(t *testing.T) {
	old := syscall.Umask(0o027)
	defer syscall.Umask(old)
	path := filepath.Join(t.TempDir(), ConfigFile)
	testenv.Must(t, WriteFile(path, nil))
	stat, err := os.Stat(path)
	testenv.Must(t, err)
	if mode := stat.Mode().Perm(); mode != 0o640 {
		t.Errorf("its mode is %o", mode)
	}
}

func TestAFailedWriteLeavesTheOldFileAlone(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, ConfigFile)
	testenv.Must(t, WriteFile(path, []byte("old")))
	err := replaceFile(path, func(file io.Writer) error {
		_, _ = file.Write([]byte("ne"))
		return syscall.ENOSPC
	})
	if !errors.Is(err, syscall.ENOSPC) || !strings.Contains(err.Error(), path) {
		t.Errorf("the error is %v", err)
	}
	contents, _ := os.ReadFile(path)
	files, _ := os.ReadDir(dir)
	if string(contents) != "old" || len(files) != 1 {
		t.Errorf("it holds %q, among %v", contents, files)
	}
}

func TestAnErrorNamesNoTemporaryFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), ConfigFile)
	testenv.Must(t, os.MkdirAll(filepath.Join(path, "in the way"), 0o700))
	if err := WriteFile(path, nil); err == nil || strings.Count(err.Error(), ConfigFile) != 1 {
		t.Errorf("the error is %v", err)
	}
}

func TestOpeningARunRemovesWhatKilledWritersLeft(t *testing.T) {
	run := t.TempDir()
	var leftovers []string
	for _, name := range []string{
		ConfigFile, secret.File, AddressFile, HistoryFile, "checkpoints/step-64.safetensors",
		"checkpoints/branch-1/curves.tfrecord", "videos/step-64.gif", "files/source/any name",
	} {
		path := filepath.Join(run, name)
		testenv.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)))
		testenv.Must(t, err)
		testenv.Must(t, file.Close())
		leftovers = append(leftovers, file.Name())
	}
	kept := []string{ConfigFile, ".config.yaml20260101120000", ".notes1234567890123456789", "checkpoints/.keep"}
	for _, name := range kept {
		testenv.Must(t, os.WriteFile(filepath.Join(run, name), nil, 0o600))
	}
	if listed := Checkpoints(run); len(listed) > 0 {
		t.Errorf("leftovers are listed as checkpoints: %v", listed)
	}

	dir, err := Open(run)
	testenv.Must(t, err)
	defer dir.Close()
	for _, path := range leftovers {
		if exists(path) {
			t.Errorf("%s is still there", path)
		}
	}
	for _, name := range kept {
		if !exists(filepath.Join(run, name)) {
			t.Errorf("%s has been removed", name)
		}
	}
}
