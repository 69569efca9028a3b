package tui

import (
	"cmp"
	"slices"
	"strconv"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

// editor is the dialog that changes live settings. Values stay drafts until
// enter applies them all together.
type editor struct {
	title    string
	settings []*settings.Setting
	drafts   []string // "" where there is none
	row      int
	// typing says that input holds the row's draft.
	typing bool
	input  textinput.Model
	// once closes the dialog when it has applied.
	once    bool
	outcome screen.Span
}

func newEditor() *editor {
	live := liveSettings()
	return &editor{title: "Edit hyperparameters", settings: live, drafts: make([]string, len(live)), input: newInput()}
}

// newExtender returns an editor for the total, and for the rate that follows from it.
func newExtender(s *protocol.Status) *editor {
	return &editor{
		title:    "Train for longer",
		settings: []*settings.Setting{settings.Find(settings.TotalTimesteps), settings.Find(settings.LearningRate)},
		drafts:   []string{strconv.FormatInt(2*s.Timeline.Now.TotalTimesteps, 10), ""},
		input:    newInput(), once: true,
	}
}

func (e *editor) assignments() (assignments []settings.Assignment) {
	for i, draft := range e.drafts {
		if draft != "" {
			assignments = append(assignments, settings.Assignment{Name: e.settings[i].Name, Value: draft})
		}
	}
	return assignments
}

// preview returns the settings as the drafts would leave them, or as they are
// and the reason why the trainer would refuse.
func (e *editor) preview(s *protocol.Status) (settings.Config, error) {
	timeline := s.Timeline
	_, err := timeline.Edit(s.Step, e.assignments()...)
	return timeline.At(s.Step), err
}

func (e *editor) update(m *model, msg tea.Msg) tea.Cmd {
	e.outcome = screen.Span{}
	switch key := keyOf(msg); key {
	case "esc":
		m.dialog = nil
	case "enter":
		return e.apply(m)
	case "up", "down", "tab", "shift+tab", "pgup", "pgdown":
		e.row, e.typing = clamp(e.row+direction(key), 0, len(e.settings)-1), false
	case "left", "right":
		config, _ := e.preview(m.run.Status) // A bad draft is nudged from the value in force.
		e.drafts[e.row], e.typing = e.settings[e.row].Nudge(&config, key == "right"), false
	default:
		if !e.typing {
			e.input.Reset()
		}
		if e.input, _ = e.input.Update(msg); e.typing || e.input.Value() != "" || key == "backspace" {
			e.drafts[e.row], e.typing = e.input.Value(), true
		}
	}
	return nil
}

func (e *editor) apply(m *model) tea.Cmd {
	assignments := e.assignments()
	_, err := e.preview(m.run.Status)
	if e.typing = false; err != nil {
		e.outcome = bad.Text("✗ refused: " + err.Error())
		for i, s := range e.settings {
			if e.drafts[i] != "" && s.Set(new(settings.Config), e.drafts[i]) != nil {
				e.drafts[i] = ""
			}
		}
		return nil
	}
	if len(assignments) == 0 {
		e.outcome = muted.Text("type a value, or nudge this one with ← →")
		return nil
	}
	if clear(e.drafts); e.once {
		m.dialog = nil
	}
	return m.send(protocol.Command{Op: protocol.Set, Assignments: assignments}, "applying at the end of this update…")
}

func (e *editor) answered(reply protocol.Reply) {
	if e.outcome = good.Text("✓ " + reply.Text); reply.Failed {
		e.outcome = bad.Text("✗ refused: " + reply.Text)
	}
}

func (e *editor) draw(m *model, body screen.Area) {
	const width, helpHeight = 48, 7
	area := body.Center(width, len(e.settings)+helpHeight+2)
	if !e.once {
		// What an edit does to the return and to KL stays in view.
		var charts screen.Area
		charts, area = body.SplitX(body.W - width)
		top, bottom := charts.SplitY(charts.H * 2 / 3)
		m.drawChart(top, protocol.TagReturn, false)
		m.drawChart(bottom, protocol.TagKL, false)
	}
	inside := area.Box(accent, strong.Text(e.title)).Pad(1)
	list, notes := inside.SplitY(inside.H - helpHeight)

	status := m.run.Status
	present := status.Settings()
	future, _ := e.preview(status) // Enter says what is wrong; half a number is no mistake yet.
	first := scrollTo(e.row, len(e.settings), list.H)
	for i := first; i < min(first+list.H, len(e.settings)); i++ {
		s, line := e.settings[i], list.Row(i-first)
		value := []screen.Span{plain.Text(settings.Brief(s.Get(&present)))}
		if next := cmp.Or(e.drafts[i], s.Get(&future)); i == e.row && e.typing {
			value = slices.Concat(value, []screen.Span{muted.Text(" → ")}, inputSpans(&e.input))
		} else if e.drafts[i] != "" || next != s.Get(&present) {
			value = append(value, muted.Text(" → "), caution.Text(settings.Brief(next)))
		}
		name := muted.Text("  " + s.Name + " ")
		if i == e.row {
			name = selected.Text("▸ " + s.Name + " ")
		}
		_, rest := line.SplitX(line.Print(0, 0, name) + 1)
		rest.PrintRight(0, value...)
	}

	notes.Row(0).Fill('─', border)
	if first+list.H < len(e.settings) {
		notes.PrintRight(0, muted.Text(" ↓ more"))
	}
	s, y := e.settings[e.row], 1
	if e.outcome.Text != "" {
		y = notes.Wrap(y, e.outcome)
	}
	y = notes.Wrap(y, plain.Text(s.Help))
	notes.Wrap(y, muted.Text("Range: "+s.Accepts))
}

func (*editor) hints() []hint {
	return []hint{{"↑ ↓", "select"}, {"← →", "nudge"}, {"type", "a value"}, {"enter", "apply"}, {"esc", "leave"}}
}

func newInput() textinput.Model {
	input := textinput.New()
	input.CharLimit = 40
	input.KeyMap.Paste.SetEnabled(false) // It would read the server's clipboard; the terminal's own paste works.
	input.SetVirtualCursor(false)
	input.Focus()
	return input
}

// inputSpans returns an input's text with its cursor.
func inputSpans(input *textinput.Model) []screen.Span {
	text, at := []rune(input.Value()+" "), input.Position()
	return []screen.Span{strong.Text(string(text[:at])), screen.Style{Reverse: true}.Text(string(text[at])), strong.Text(string(text[at+1:]))}
}
