package tui

import (
	"fmt"
	"iter"
	"slices"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/logging/history"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

func noteStyle(e *history.Entry) *screen.Style {
	switch {
	case e.Superseded:
		return border
	case e.Kind == protocol.NoteWarning || e.State == protocol.Failed:
		return screen.Red.Normal
	case e.Kind == protocol.NoteEdit:
		return caution
	case e.Kind == protocol.NoteEval:
		return good
	case e.Kind == protocol.NoteCheckpoint || e.Kind == protocol.NoteVideo:
		return muted
	}
	return plain
}

func (m *model) journalEntries() (entries []*history.Entry) {
	for i := range m.run.Journal {
		if e := &m.run.Journal[i]; m.filter == "" || m.matches(string(e.Kind)+" "+e.Text) {
			entries = append(entries, e)
		}
	}
	return entries
}

// journalText returns an entry without its traceback.
func journalText(e *history.Entry) screen.Span {
	line := headline(e.Text)
	switch {
	case e.Superseded:
		line += " (undone)"
	case e.Kind == protocol.NoteWarning:
		line = "! " + line
	case e.Kind == protocol.NoteNetwork:
		line = "network: " + line
	}
	return noteStyle(e).Text(line)
}

// journalLayout is the parts of the journal's box.
type journalLayout struct{ when, what, traceback screen.Area }

const mostLinesPerEntry = 4

func newJournalLayout(inside screen.Area) journalLayout {
	when, what := inside.SplitX(len("Jan 02 15:04:05 100,000,000  "))
	return journalLayout{when: when, what: what, traceback: inside.Pad(2)}
}

// measure returns the lines that an entry's text takes, and its traceback's.
func (l journalLayout) measure(e *history.Entry) (textLines int, traceback []string) {
	textLines = min(l.what.Lines(journalText(e).Text), mostLinesPerEntry)
	return textLines, tracebackLines(l.traceback, e.Text, l.what.H-textLines)
}

// countFitting returns how many entries fit the box, in the order in which they come.
func (l journalLayout) countFitting(entries iter.Seq2[int, *history.Entry]) (count int) {
	used := 0
	for _, e := range entries {
		textLines, traceback := l.measure(e)
		used += textLines + len(traceback)
		if used > l.what.H {
			break
		}
		count++
	}
	return count
}

// mostJournalBack returns how many entries the journal is scrolled back when its first one shows.
func (m *model) mostJournalBack() int {
	inside := m.screen.Area().Sub(0, 0, m.width, m.boxedPageHeight()).Pad(2)
	entries := m.journalEntries()
	return len(entries) - newJournalLayout(inside).countFitting(slices.All(entries))
}

// drawJournal fills the box from its last entry upwards, since long ones wrap.
func (m *model) drawJournal(body screen.Area) {
	title := spans(plain, "Journal")
	entries := m.journalEntries()
	if back := min(m.journalBack, len(entries)); back > 0 {
		entries = entries[:len(entries)-back]
		title = append(title, muted.Text(fmt.Sprintf("  ↓ %d more", back)))
	}
	l := newJournalLayout(body.Box(border, title...).Pad(1))
	first := len(entries) - l.countFitting(slices.Backward(entries))
	y := 0
	for _, e := range entries[first:] {
		when := fmt.Sprintf("%s %11s", e.Time.Local().Format("Jan 02 15:04:05"), format.Count(e.Step))
		l.when.Print(0, y, muted.Text(when))
		textLines, traceback := l.measure(e)
		l.what.Sub(0, y, l.what.W, textLines).Wrap(0, journalText(e))
		y = drawTraceback(l.traceback, y+textLines, traceback)
	}
}
