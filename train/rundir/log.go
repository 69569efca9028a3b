package rundir

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
)

// A log that outgrows longestLog is cut down to its start and its latest output.
const (
	longestLog = 4 << 20
	keptStart  = 256 << 10
	keptEnd    = 1 << 20
)

// OmissionMark stands in a log for the output that has been dropped from it.
const OmissionMark = "\n[ppotui left out some output here, to keep this log small]\n"

// Log is a run's [LogFile], open for appending.
type Log struct{ *os.File }

// OpenLog opens a run's log. private keeps it from other users, for an environment
// that may print its credentials.
func OpenLog(run string, private bool) (Log, error) {
	mode := os.FileMode(0o666)
	if private {
		mode = 0o600
	}
	file, err := os.OpenFile(filepath.Join(run, LogFile), os.O_RDWR|os.O_CREATE|os.O_APPEND, mode)
	if err == nil && private {
		_ = file.Chmod(mode) // Not every file system has modes.
	}
	return Log{file}, err
}

// Trim drops the middle of a log that has grown too long. It works in place, so that
// others can go on appending to the file, as the runtime does in a crash.
func (l Log) Trim() error {
	stat, err := l.Stat()
	if err != nil || stat.Size() <= longestLog {
		return err
	}
	start, startErr := io.ReadAll(io.NewSectionReader(l, 0, keptStart))
	// It reads past the size, to take along what has been appended since.
	end, endErr := io.ReadAll(io.NewSectionReader(l, stat.Size()-keptEnd, 2*keptEnd))
	if err := errors.Join(startErr, endErr); err != nil {
		return err
	}
	cut := bytes.LastIndexByte(start, '\n')
	if cut < 0 {
		cut = len(start)
	}
	if err := l.Truncate(int64(cut)); err != nil {
		return err
	}
	if _, wholeLines, found := bytes.Cut(end, []byte("\n")); found && len(wholeLines) > 0 {
		end = wholeLines
	}
	_, err = l.Write(append([]byte(OmissionMark), end...))
	return err
}
