package rundir

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ppotui/ppotui/envs/assets"
	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/internal/secret"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/checkpoint"
)

// filesDir has a directory for each file that the run holds a copy of, named for its kind.
const filesDir = "files"

// copyPath returns where a run holds its copy of a file. It is absolute, since a
// config leads there from anywhere.
func copyPath(run string, file settings.File) string {
	return filepath.Join(absolute(run), filesDir, string(file.Kind), filepath.Base(file.Path))
}

// absolute leaves a path as it is if the working directory is gone.
func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// CopiesOf returns the copies that a run holds of some settings' files, by their originals.
func CopiesOf(run string, c *settings.Config) map[string]string {
	copies := map[string]string{}
	for _, file := range c.Files() {
		if held := copyPath(run, file); exists(held) {
			copies[file.Path] = held
		}
	}
	return copies
}

// localBeside returns what a run holds for a config that lies in it. The copies that
// the config names are the run's, even if it has moved since.
func localBeside(run string, named settings.Local) settings.Local {
	beside := settings.Local{Secrets: secret.Read(run), Copies: map[string]string{}}
	for original, recorded := range named.Copies {
		kind := settings.FileKind(filepath.Base(filepath.Dir(recorded)))
		if held := copyPath(run, settings.File{Kind: kind, Path: recorded}); exists(held) {
			beside.Copies[original] = held
		}
	}
	// A credential that is typed into the config is newer than the run's.
	return named.With(beside).With(settings.Local{Secrets: named.Secrets})
}

// read reads a checkpoint, with what its run holds for it. run is "" if it has none.
func read(run, path string) (*checkpoint.Checkpoint, error) {
	c, err := checkpoint.Read(path)
	if err == nil && run != "" {
		start := &c.Timeline.Start
		relocate(&c.Timeline, run)
		held := settings.Local{Copies: CopiesOf(run, start), Records: recordsOf(run, start)}
		if start.HasSecrets() {
			held.Secrets = secret.Read(run)
		}
		c.Timeline.SetLocal(start.Local.With(held))
	}
	return c, err
}

// relocate tells a checkpoint's timeline where its run has its Python code now.
func relocate(t *settings.Timeline, run string) {
	if !gym.Runs(t.Start.Env) {
		return
	}
	if config, err := ReadConfig(run); err == nil {
		t.Relocate(&config)
	}
}

// StoreSecrets stores the credentials of some settings, for the run's owner alone.
func (d *Dir) StoreSecrets(c *settings.Config) error {
	return d.write(func(dir string) error { return secret.Write(dir, c.Secrets()) })
}

// StoreFiles copies the files that some settings name, unless the run has them already.
// source is the checkpoint that init-from named when the run began, or nil.
func (d *Dir) StoreFiles(c *settings.Config, source *checkpoint.Checkpoint) error {
	var failures []error
	for _, file := range c.Files() {
		err := d.write(func(dir string) error {
			return storeCopy(file, c.Local.Path(file.Path), copyPath(dir, file), source)
		})
		if err != nil {
			failures = append(failures, fmt.Errorf("copying %s into the run: %w", file.Path, err))
		}
	}
	return errors.Join(failures...)
}

// ShareFiles is [Dir.StoreFiles] for a sweep's directory, whose runs may name several files of a
// kind. It returns the settings' Local, with the copies that there are.
func (d *Dir) ShareFiles(c *settings.Config) (settings.Local, error) {
	copies := map[string]string{}
	var failures []error
	for _, file := range c.Files() {
		usual := copyPath(d.Path(), file)
		name := fmt.Sprintf("%x", sha256.Sum256([]byte(file.Path)))[:12]
		shared := filepath.Join(filepath.Dir(usual), name, filepath.Base(usual))
		if err := storeSharedCopy(file, c.Local.Path(file.Path), shared); err != nil {
			failures = append(failures, fmt.Errorf("copying %s: %w", file.Path, err))
		}
		if exists(shared) {
			copies[file.Path] = shared
		}
	}
	return c.Local.With(settings.Local{Copies: copies}), errors.Join(failures...)
}

func storeSharedCopy(file settings.File, from, to string) (err error) {
	var source *checkpoint.Checkpoint
	if file.Kind == settings.SourceFile && !exists(to) && exists(from) {
		source, err = checkpoint.Read(from)
		if err != nil {
			return err
		}
	}
	return storeCopy(file, from, to, source)
}

// Changed reports whether a file of the environment's is no longer what a run's copy of it is.
// It reports false if either is gone.
func Changed(file settings.File, held string) bool {
	if file.Kind == settings.SourceFile || !exists(held) || !exists(file.Path) {
		return false
	}
	// A copy is not its original byte for byte, since the paths in it are rewritten.
	fresh, err := os.MkdirTemp("", "ppotui-copy-")
	if err != nil {
		return false
	}
	defer os.RemoveAll(fresh)
	if err := storeCopy(file, file.Path, filepath.Join(fresh, filepath.Base(held)), nil); err != nil {
		return usage.Is(err) // It could be copied once.
	}
	return checksum(fresh) != checksum(filepath.Dir(held))
}

// checksum covers the contents of the files under a directory that can be read.
func checksum(dir string) uint32 {
	sum := crc32.NewIEEE()
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		contents, _ := os.ReadFile(path) // A directory has none.
		_, err := sum.Write(contents)
		return err
	})
	return sum.Sum32()
}

// storeCopy copies a file from where it is now to a run.
func storeCopy(file settings.File, from, to string, source *checkpoint.Checkpoint) error {
	switch {
	case exists(to):
		return nil
	case file.Kind == settings.SourceFile:
		return storeSource(to, source)
	case !filepath.IsAbs(from) || !exists(from):
		return nil // It is the name of a file that the environment brings along.
	case file.Kind == settings.MapFile:
		return assets.CopyMap(from, filepath.Dir(to))
	}
	return assets.CopyModel(from, filepath.Dir(to))
}

// storeSource writes the checkpoint that was loaded, since its file may have changed since.
func storeSource(path string, source *checkpoint.Checkpoint) error {
	if source == nil {
		return nil
	}
	err := os.MkdirAll(filepath.Dir(path), 0o777)
	if err != nil {
		return err
	}
	return writeCheckpoint(path, source)
}
