package rundir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// These are the causes when a trainer can no longer write its directory.
var (
	ErrDeleted = errors.New("has been deleted, or moved to another file system")
	ErrTaken   = errors.New("has been taken over by another trainer")
)

// Path returns where the directory was when it was last seen. Any goroutine may call it.
func (d *Dir) Path() string {
	d.pathMu.Lock()
	defer d.pathMu.Unlock()
	return d.path
}

func (d *Dir) setPath(path string) {
	d.pathMu.Lock()
	defer d.pathMu.Unlock()
	d.path = path
}

// isAt reports whether a path leads to the directory that was locked.
func (d *Dir) isAt(path string) (bool, error) {
	stat, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil && os.SameFile(stat, d.identity), err
}

// Verify returns an error if Path no longer leads to the directory that was
// locked. Writing there could then spoil another run.
func (d *Dir) Verify() error {
	if here, _ := d.isAt(d.Path()); !here {
		return fmt.Errorf("the run directory %s has been moved or removed; put it back", d.Path())
	}
	return nil
}

// Follow brings Path up to date after a rename, of the directory or of one above
// it. An error means that nothing may be written. Any goroutine may call it.
func (d *Dir) Follow() error {
	path := d.Path()
	here, err := d.isAt(path)
	if !here {
		// An error that hides the old path does not matter if there is a new one.
		moved := pathOf(d.handle)
		here, _ = d.isAt(moved)
		if here {
			path = moved
			d.setPath(moved)
		}
	}
	switch {
	case !here && err != nil:
		return fmt.Errorf("looking for the run directory: %w", err)
	case !here || isEmptied(path):
		return fmt.Errorf("the run directory %s %w", path, ErrDeleted)
	case d.claimedByAnother():
		return fmt.Errorf("the run directory %s %w", path, ErrTaken)
	}
	return nil
}

// isEmptied reports whether a run's files have been deleted. Its directory then
// stays if something is written there meanwhile, or on NFS while a file is open.
func isEmptied(path string) bool {
	_, lockErr := os.Stat(filepath.Join(path, lockFile))
	_, configErr := os.Stat(filepath.Join(path, ConfigFile))
	return errors.Is(lockErr, fs.ErrNotExist) && errors.Is(configErr, fs.ErrNotExist)
}

// write calls change with the directory's path, and again if a rename has made it fail.
func (d *Dir) write(change func(path string) error) error {
	for {
		if err := d.Follow(); err != nil {
			return err
		}
		path := d.Path()
		err := change(path)
		if err == nil {
			return nil
		}
		if here, _ := d.isAt(path); here {
			return err
		}
	}
}
