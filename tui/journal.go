package tui

import (
	"fmt"
	"slices"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/logging/history"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

func noteStyle(e *history.Entry) screen.Style {
	switch {
	case e.Superseded:
		return border
	case e.Kind == protocol.NoteWarning || e.State == protocol.Failed:
		return screen.Style{Color: screen.Red}
	case e.Kind == protocol.NoteEdit:
		return caution
	case e.Kind == protocol.NoteEval:
		return good
	case e.Kind == protocol.NoteCheckpoint || e.Kind == protocol.NoteVideo:
		return muted
	}
	return plain
}

func (m *model) journalLines() (lines []*history.Entry) {
	for i := range m.run.Journal {
		if e := &m.run.Journal[i]; m.filter == "" || m.matches(string(e.Kind)+" "+e.Text) {
			lines = append(lines, e)
		}
	}
	return lines
}

// journalHeight returns the lines inside the journal's box.
func (m *model) journalHeight() int { return m.height - headerHeight - footerHeight - 2 }

// drawJournal fills the box from its last entry upwards, since long ones wrap.
func (m *model) drawJournal(body screen.Area) {
	const mostLines = 4
	title := []screen.Span{plain.Text("Journal")}
	lines := m.journalLines()
	if back := min(m.journalBack, len(lines)); back > 0 {
		lines, title = lines[:len(lines)-back], append(title, muted.Text(fmt.Sprintf("  ↓ %d more", back)))
	}
	inside := body.Box(border, title...).Pad(1)
	when, what := inside.SplitX(len("Jan 02 15:04:05 100,000,000  "))
	text := func(e *history.Entry) screen.Span {
		switch line := headline(e.Text); {
		case e.Superseded:
			return noteStyle(e).Text(line + " (undone)")
		case e.Kind == protocol.NoteWarning:
			return noteStyle(e).Text("! " + line)
		case e.Kind == protocol.NoteNetwork:
			return noteStyle(e).Text("network: " + line)
		default:
			return noteStyle(e).Text(line)
		}
	}
	height := func(e *history.Entry) int { return min(what.Lines(text(e)), mostLines) }
	detail := func(e *history.Entry) []string { return tracebackLines(inside.Pad(2), e.Text, inside.H-height(e)) }

	first, used := len(lines), 0
	for i, e := range slices.Backward(lines) {
		if used += height(e) + len(detail(e)); used > inside.H {
			break
		}
		first = i
	}
	y := 0
	for _, e := range lines[first:] {
		when.Print(0, y, muted.Text(fmt.Sprintf("%s %11s", e.Time.Local().Format("Jan 02 15:04:05"), format.Count(e.Step))))
		y += what.Sub(0, y, what.W, mostLines).Wrap(0, text(e))
		y = drawTraceback(inside.Pad(2), y, detail(e))
	}
}
