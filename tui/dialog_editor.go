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

func (m *model) openEditor() {
	m.dialog = newEditor("Edit hyperparameters", liveSettings(&m.run.Status.Timeline.Now))
}

func (m *model) openRewardEditor() {
	m.dialog = newEditor("Edit reward weights", m.run.Status.Timeline.Now.RewardSettings())
}

func newEditor(title string, list []*settings.Setting) *editor {
	return &editor{title: title, settings: list, drafts: make([]string, len(list)), input: newInput()}
}

// openExtender opens an editor for the total steps, and for the learning rate that follows from them.
func (m *model) openExtender() {
	doubled := 2 * m.run.Status.Timeline.Now.TotalTimesteps
	m.dialog = &editor{
		title:    "Train for longer",
		settings: []*settings.Setting{settings.Find(settings.TotalTimesteps), settings.Find(settings.LearningRate)},
		drafts:   []string{strconv.FormatInt(doubled, 10), ""},
		input:    newInput(),
		once:     true,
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
	key := keyOf(msg)
	switch key {
	case "esc":
		m.dialog = nil
	case "enter":
		return e.apply(m)
	case "up", "down", "tab", "shift+tab", "pgup", "pgdown":
		e.row = clamp(e.row+direction(key), 0, len(e.settings)-1)
		e.typing = false
	case "left", "right":
		config, _ := e.preview(m.run.Status) // A bad draft is nudged from the value in force.
		e.drafts[e.row] = e.settings[e.row].Nudge(&config, key == "right")
		e.typing = false
	default:
		if !e.typing {
			e.input.Reset()
		}
		e.input, _ = e.input.Update(msg)
		if e.typing || e.input.Value() != "" || key == "backspace" {
			e.drafts[e.row] = e.input.Value()
			e.typing = true
		}
	}
	return nil
}

func (e *editor) apply(m *model) tea.Cmd {
	e.typing = false
	if _, err := e.preview(m.run.Status); err != nil {
		e.outcome = bad.Text("✗ refused: " + err.Error())
		e.dropInvalidDrafts()
		return nil
	}
	assignments := e.assignments()
	if len(assignments) == 0 {
		e.outcome = muted.Text("type a value, or nudge this one with ← →")
		return nil
	}
	clear(e.drafts)
	if e.once {
		m.dialog = nil
	}
	set := protocol.Command{Op: protocol.Set, Assignments: assignments}
	return m.send(set, "applying at the end of this update…")
}

// dropInvalidDrafts keeps only the drafts that are valid on their own.
func (e *editor) dropInvalidDrafts() {
	for i, s := range e.settings {
		if err := s.Set(new(settings.Config), e.drafts[i]); err != nil {
			e.drafts[i] = ""
		}
	}
}

func (e *editor) receiveReply(reply protocol.Reply) {
	e.outcome = good.Text("✓ " + reply.Text)
	if reply.Failed {
		e.outcome = bad.Text("✗ refused: " + reply.Text)
	}
}

func (e *editor) draw(m *model, body screen.Area) {
	const width, notesHeight = 48, 7
	area := body.Center(width, len(e.settings)+notesHeight+2)
	if !e.once {
		var charts screen.Area
		charts, area = body.Clear().SplitX(body.W - width)
		e.drawCharts(m, charts)
	}
	inside := area.Clear().Box(accent, strong.Text(e.title)).Pad(1)
	list, notes := inside.SplitY(inside.H - notesHeight)
	first := scrollTo(e.row, len(e.settings), list.H)
	e.drawSettings(list, first, m.run.Status)

	notes.Row(0).Fill("─", border)
	if first+list.H < len(e.settings) {
		notes.PrintRight(0, muted.Text(" ↓ more"))
	}
	y := 1
	if e.outcome.Text != "" {
		y = notes.Wrap(y, e.outcome)
	}
	y = notes.Wrap(y, plain.Text(e.settings[e.row].Help))
	notes.Wrap(y, muted.Text("Range: "+e.settings[e.row].Accepts))
}

// drawCharts keeps in view what an edit does: to the return and to KL, or for a reward
// weight to its own term and to the return.
func (e *editor) drawCharts(m *model, area screen.Area) {
	upper, lower := m.returnTag(), protocol.TagKL
	setting := e.settings[e.row]
	if term := "env/" + setting.Tag(); settings.IsRewardWeight(setting.Name) && m.logged(term) {
		upper, lower = term, m.returnTag()
	}
	top, bottom := area.SplitY(area.H * 2 / 3)
	m.drawChart(top, upper, false)
	m.drawChart(bottom, lower, false)
}

// drawSettings lists the settings from the first one that is scrolled into view.
func (e *editor) drawSettings(list screen.Area, first int, status *protocol.Status) {
	present := status.Settings()
	future, _ := e.preview(status) // Enter says what is wrong; half a number is no mistake yet.
	for i := first; i < min(first+list.H, len(e.settings)); i++ {
		s := e.settings[i]
		value := []screen.Span{plain.Text(settings.Brief(s.Get(&present)))}
		next := cmp.Or(e.drafts[i], s.Get(&future))
		switch {
		case i == e.row && e.typing:
			value = slices.Concat(value, []screen.Span{muted.Text(" → ")}, inputSpans(&e.input))
		case e.drafts[i] != "" || next != s.Get(&present):
			value = append(value, muted.Text(" → "), caution.Text(settings.Brief(next)))
		}
		name := muted.Text("  " + s.Name + " ")
		if i == e.row {
			name = selected.Text("▸ " + s.Name + " ")
		}
		line := list.Row(i - first)
		nameEnd := line.Print(0, 0, name)
		_, rest := line.SplitX(nameEnd + 1)
		rest.PrintRight(0, value...)
	}
}

func (*editor) hints() []hint {
	return []hint{{"↑ ↓", "select"}, {"← →", "nudge"}, {"type", "a value"}, {"enter", "apply"}, {"esc", "leave"}}
}
