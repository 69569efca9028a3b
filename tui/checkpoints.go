package tui

import (
	"fmt"
	"math"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

type checkpointsMsg []protocol.SavedCheckpoint

type checkpointList struct {
	saved    []protocol.SavedCheckpoint
	selected int
}

func (m *model) listCheckpoints() tea.Msg { return checkpointsMsg(m.link.Checkpoints()) }

// replace keeps the selection on its checkpoint as new ones come.
func (l *checkpointList) replace(saved []protocol.SavedCheckpoint) {
	if current := l.current(); current != nil {
		if i := slices.IndexFunc(saved, func(s protocol.SavedCheckpoint) bool { return s.Name == current.Name }); i >= 0 {
			l.selected = i
		}
	}
	l.saved, l.selected = saved, clamp(l.selected, 0, len(saved)-1)
}

// move counts keys that come before the list does, too.
func (l *checkpointList) move(by int) {
	if l.selected = max(l.selected+by, 0); len(l.saved) > 0 {
		l.selected = min(l.selected, len(l.saved)-1)
	}
}

func (l *checkpointList) current() *protocol.SavedCheckpoint {
	if l.selected >= len(l.saved) {
		return nil
	}
	return &l.saved[l.selected]
}

func (m *model) evaluateSelected() tea.Cmd {
	s := m.checkpoints.current()
	if s == nil {
		return nil
	}
	return m.send(protocol.Command{Op: protocol.Evaluate, Path: s.Name}, "evaluating "+s.Name+"…")
}

func (m *model) askRollback() {
	if s := m.checkpoints.current(); s != nil {
		m.dialog = rollbackQuestion{*s}
	}
}

// evaluationOf returns a checkpoint's evaluation return from the journal, or NaN.
func (m *model) evaluationOf(s *protocol.SavedCheckpoint) float64 {
	inBranch := strings.Contains(s.Name, "/")
	for _, e := range slices.Backward(m.run.Journal) {
		byName := strings.HasSuffix(e.Path, "checkpoints/"+s.Name) && (inBranch || !e.Superseded)
		if e.Kind == protocol.NoteEval && e.Step == s.Step && (byName || e.Path == "" && !e.Superseded && !inBranch) {
			return e.Metrics.Get(protocol.TagEvalReturn)
		}
	}
	return math.NaN()
}

func (m *model) drawCheckpoints(body screen.Area) {
	list := &m.checkpoints
	inside := body.Box(border, plain.Text("Checkpoints"), muted.Text(fmt.Sprint(" ", len(list.saved)))).Pad(1)
	nameWidth := clamp(inside.W-52, 17, 24)
	row := func(name, step, training, eval, age, remark string) string {
		return fmt.Sprintf("%-*s %11s %7s %7s %5s  %s", nameWidth, name, step, training, eval, age, remark)
	}
	heading, rows := inside.SplitY(1)
	heading.Print(2, 0, muted.Text(row("NAME", "STEP", "RETURN", "EVAL", "AGE", "WHY")))

	first := scrollTo(list.selected, len(list.saved), rows.H)
	for i := first; i < min(first+rows.H, len(list.saved)); i++ {
		s := &list.saved[i]
		name := strings.TrimSuffix(s.Name, ".safetensors")
		line := plain.Text(row(name, format.Count(s.Step), format.Number(s.Return), format.Number(m.evaluationOf(s)), format.Age(m.now().Sub(s.Time)), s.Remark))
		switch {
		case s.Step < 0:
			line = bad.Text(row(name, "-", "-", "-", "-", s.Remark))
		case strings.Contains(name, "/"):
			line.Style = muted
		}
		if i == list.selected {
			line.Style = selected
			rows.Row(i-first).Fill(' ', selected)
			rows.Set(0, i-first, '▸', selected)
		}
		rows.Print(2, i-first, line)
	}
}

// scrollTo returns the first of some rows to show, so that one is near the middle.
func scrollTo(row, rows, height int) int { return clamp(row-height/2, 0, rows-height) }
