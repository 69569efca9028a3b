package logging

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
)

// Journal is the [Sink] that writes each note as a line of JSON.
type Journal struct{ appender }

// OpenJournal opens a journal to add to it, creating it if need be.
func OpenJournal(path string) (*Journal, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, err
	}
	if err := dropTornLine(file); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &Journal{appender{file: wholeLines{file}}}, nil
}

// dropTornLine cuts off a last line that a crash has left without its end.
func dropTornLine(file *os.File) error {
	text, err := io.ReadAll(file)
	if err != nil {
		return err
	}
	if whole := bytes.LastIndexByte(text, '\n') + 1; whole < len(text) {
		return file.Truncate(int64(whole))
	}
	return nil
}

// appendOnly is a file that is written at its end.
type appendOnly interface {
	File
	Stat() (fs.FileInfo, error)
	Truncate(size int64) error
}

// wholeLines is a file that takes back the part of a line that a full disk has cut
// short, so that it is JSON Lines at any moment.
type wholeLines struct{ appendOnly }

func (w wholeLines) Write(lines []byte) (int, error) {
	written, err := w.appendOnly.Write(lines)
	whole := bytes.LastIndexByte(lines[:written], '\n') + 1
	if err == nil || whole == written {
		return written, err
	}
	stat, statErr := w.Stat()
	if statErr != nil {
		return written, err // The next write goes on from the same byte.
	}
	if truncateErr := w.Truncate(stat.Size() - int64(written-whole)); truncateErr != nil {
		return written, err
	}
	return whole, err
}

// Name implements [Sink].
func (*Journal) Name() string { return "the journal" }

// Handle implements [Sink].
func (j *Journal) Handle(event protocol.Event) {
	note, ok := event.(*protocol.Note)
	if !ok {
		return
	}
	if line, err := json.Marshal(note); err == nil {
		j.append(append(line, '\n'))
	} else {
		j.dropped++
	}
}

// ReadJournal returns a journal's notes, without any lines that are torn. A
// journal that does not exist is empty.
func ReadJournal(path string) ([]protocol.Note, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readNotes(file)
}

func readNotes(r io.Reader) (notes []protocol.Note, err error) {
	const longestLine = 16 << 20
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, longestLine)
	for lines.Scan() {
		var note protocol.Note
		err := json.Unmarshal(bytes.Trim(lines.Bytes(), "\x00"), &note) // A power cut may leave zeros.
		if err == nil && note.Kind != "" {
			notes = append(notes, note)
		}
	}
	return notes, lines.Err()
}

// Schedule returns the schedule as a journal last knew it, with the live edits
// in their places.
func Schedule(notes []protocol.Note) (schedule []settings.Edit) {
	for _, note := range notes {
		if note.Kind == protocol.NoteStart {
			schedule = slices.Clone(note.Schedule)
		}
		if note.Scheduled {
			continue
		}
		for _, change := range note.Changes {
			at := len(schedule)
			for at > 0 && schedule[at-1].Step > change.Step {
				at--
			}
			schedule = slices.Insert(schedule, at, change.Edit)
		}
	}
	return schedule
}
