package tui

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

// healthHeight returns the lines of a column that Health takes. Findings get what they need,
// as far as that leaves a line for the learning rate.
func (m *model) healthHeight(column screen.Area) int {
	const borders, least = 2, 5
	findings := m.run.Status.Health
	if len(findings) == 0 {
		return max(borders+1+len(m.loadLines()), least)
	}
	height := borders
	if m.suggestion() != nil {
		height++
	}
	for _, f := range findings {
		height += column.Pad(2).Lines("! " + f.Problem)
	}
	return min(height, max(column.H-borders-1, least+2))
}

func (m *model) drawHealth(area screen.Area) {
	s := m.run.Status
	frame := border
	if len(s.Health) > 0 {
		frame = caution
	}
	inside := area.Box(frame, plain.Text("Health")).Pad(1)
	switch {
	case s.Host != "":
		inside.Wrap(0, muted.Text("shown only on "+s.Host+"; the journal has its warnings"))
	case s.PID == 0:
		inside.Wrap(0, muted.Text("not checked, since no trainer is running; the journal has its warnings"))
	case len(s.Health) == 0:
		inside.Print(0, 0, good.Text("✓ nothing to worry about"))
		for y, line := range m.loadLines() {
			inside.Print(0, y+1, line...)
		}
	default:
		m.drawFindings(inside)
	}
}

func (m *model) drawFindings(inside screen.Area) {
	problems := inside
	if suggestion := m.suggestion(); suggestion != nil {
		problems, _ = inside.SplitY(inside.H - 1)
		inside.Print(0, inside.H-1, suggestion...)
	}
	y := 0
	for _, f := range m.run.Status.Health {
		y = problems.Wrap(y, caution.Text("! "+f.Problem))
	}
}

// suggestion returns the line under the findings, or nil if they give their own advice. Once
// every edit is made, only a rollback is left to suggest.
func (m *model) suggestion() []screen.Span {
	s := m.run.Status
	if fix, ok := s.SuggestedFix(); ok {
		return []screen.Span{selected.Text(" f "), plain.Text(" " + fix.Name + " → "), strong.Text(settings.Brief(fix.Value))}
	}
	if slices.ContainsFunc(s.Health, func(f protocol.Finding) bool { return f.Fix.Name != "" }) {
		return []screen.Span{selected.Text(" 4 "), plain.Text(" pick a checkpoint")}
	}
	return nil
}

func (m *model) applyFix() tea.Cmd {
	fix, ok := m.run.Status.SuggestedFix()
	if !ok {
		m.say("Health has no edit to suggest")
		return nil
	}
	return m.send(protocol.Command{Op: protocol.Set, Assignments: []settings.Assignment{fix}}, "applying the fix…")
}

// loadLines say where the time goes, and how busy the processors are.
func (m *model) loadLines() (lines [][]screen.Span) {
	s := m.run.Status
	percent := func(share float64) screen.Span { return plain.Text(fmt.Sprintf("%.0f%%", 100*share)) }
	if s.SPS > 0 {
		collect, learn := percent(s.CollectShare), percent(1-s.CollectShare)
		lines = append(lines, []screen.Span{muted.Text("collect "), collect, muted.Text("  learn "), learn})
	}
	if s.SPS > 0 && s.CPU > 0 && s.State == protocol.Training {
		lines = append(lines, []screen.Span{muted.Text("cpu "), percent(s.CPU)})
	}
	if gpu := s.GPU; gpu != nil {
		const gibibyte = 1 << 30
		line := []screen.Span{muted.Text("gpu ")}
		if gpu.Busy >= 0 {
			line = append(line, percent(gpu.Busy), plain.Text("  "))
		}
		used := plain.Text(format.Number(gpu.Used / gibibyte))
		total := muted.Text(" / " + format.Bytes(gpu.Total))
		lines = append(lines, append(line, used, total))
	}
	return lines
}

// healthWarning matches the warnings in which the trainer reports Health's findings. All
// but one end in their edit.
var healthWarning = regexp.MustCompile(`; try [a-z-]+=\S+$|^action \d+ sits on a bound`)

// problemOf returns one of Health's warnings without its advice.
func problemOf(warning string) string {
	problem, _, _ := strings.Cut(warning, ";")
	return problem
}

// healthHasCleared reports whether a note is the warning of a finding that no longer stands. The
// footer must then not show it as if it did.
func (m *model) healthHasCleared(note *protocol.Note) bool {
	s := m.run.Status
	if note.Kind != protocol.NoteWarning || !healthWarning.MatchString(note.Text) {
		return false
	}
	// A finding's first status comes after its warning, and only a live trainer has findings.
	if s.Step < note.Step || s.PID == 0 || s.Host != "" {
		return false
	}
	return !slices.ContainsFunc(s.Health, func(f protocol.Finding) bool {
		return strings.HasPrefix(f.Problem, problemOf(note.Text))
	})
}
