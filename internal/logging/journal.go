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
	j := &Journal{appender{file: file}}
	if stat, err := file.Stat(); err == nil && stat.Size() > 0 {
		var last [1]byte
		if _, err := file.ReadAt(last[:], stat.Size()-1); err == nil && last[0] != '\n' {
			j.append([]byte{'\n'}) // A crash tore the last line.
		}
	}
	return j, nil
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
		if json.Unmarshal(bytes.Trim(lines.Bytes(), "\x00"), &note) == nil && note.Kind != "" {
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
