package tui

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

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
		i := slices.IndexFunc(saved, func(s protocol.SavedCheckpoint) bool { return s.Name == current.Name })
		if i >= 0 {
			l.selected = i
		}
	}
	l.saved = saved
	l.selected = clamp(l.selected, 0, len(saved)-1)
}

// move also works before the list has been read, so that no key is lost.
func (l *checkpointList) move(by int) {
	l.selected = max(l.selected+by, 0)
	if len(l.saved) > 0 {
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
		m.dialog = rollbackQuestion{target: *s}
	}
}

// evaluationOf returns a checkpoint's evaluation from the journal, or nil.
func (m *model) evaluationOf(s *protocol.SavedCheckpoint) protocol.Metrics {
	inBranch := strings.Contains(s.Name, "/")
	for _, e := range slices.Backward(m.run.Journal) {
		if e.Kind != protocol.NoteEval || e.Step != s.Step {
			continue
		}
		ofThisFile := strings.HasSuffix(e.Path, "checkpoints/"+s.Name) && (inBranch || !e.Superseded)
		duringTraining := e.Path == "" && !e.Superseded && !inBranch
		if ofThisFile || duringTraining {
			return e.Metrics
		}
	}
	return nil
}

func (m *model) drawCheckpoints(body screen.Area) {
	list := &m.checkpoints
	inside := body.Box(border, plain.Text("Checkpoints"), muted.Text(fmt.Sprint(" ", len(list.saved)))).Pad(1)
	// Fixed widths keep the columns still as the list scrolls.
	columns := []screen.Column{
		{Width: clamp(inside.W-52, 17, 24), Gap: 1},
		{Width: len("1,000,000,000"), Align: lipgloss.Right, Gap: 1},
		{Width: 8, Align: lipgloss.Right, Gap: 1},
		{Width: 8, Align: lipgloss.Right, Gap: 1},
		{Width: 5, Align: lipgloss.Right, Gap: 2},
		{},
	}
	titles := spans(muted, "NAME", "STEP", "RETURN", "EVAL", "AGE", "WHY")
	if m.showsSelfPlay() {
		titles[2].Text, titles[3].Text = "RATING", "EVAL W/D/L"
		columns[2].Width, columns[3].Width = len(titles[2].Text), len(titles[3].Text)
		body.Pad(2).Print(0, body.H-1, muted.Text(" best has the highest rating of those evaluated "))
	}
	heading, rest := inside.SplitY(1)
	_, heading = heading.SplitX(listIndent)
	heading.Table(columns, [][]screen.Span{titles})

	rows := make([][]screen.Span, len(list.saved))
	for i := range list.saved {
		rows[i] = m.checkpointRow(&list.saved[i])
	}
	drawList(rest, columns, rows, list.selected)
}

func (m *model) checkpointRow(s *protocol.SavedCheckpoint) []screen.Span {
	name := strings.TrimSuffix(s.Name, ".safetensors")
	if damaged := s.Step < 0; damaged {
		return spans(bad, name, "-", "-", "-", "-", s.Remark)
	}
	style := plain
	if inBranch := strings.Contains(name, "/"); inBranch {
		style = muted
	}
	age := format.Age(m.now().Sub(s.Time))
	evaluation := m.evaluationOf(s)
	trained, evaluated := format.Number(s.Return), format.Number(evaluation.Get(protocol.TagEvalReturn))
	if m.showsSelfPlay() {
		trained, evaluated = format.Rating(s.Rating), evaluation.Rates(protocol.EvalGroup).Brief()
	}
	return spans(style, name, format.Count(s.Step), trained, evaluated, age, s.Remark)
}
