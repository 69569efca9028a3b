package tui

import (
	"slices"
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

// drawQuestion draws a box with a paragraph and the answers.
func drawQuestion(body screen.Area, title, text string, answers []hint) {
	const width = 56
	lines := body.Center(width-6, body.H).Lines(plain.Text(text))
	inside := body.Center(width, lines+len(answers)+5).Box(accent, strong.Text(title)).Pad(2)
	y := inside.Wrap(1, plain.Text(text)) + 1
	for i, h := range answers {
		inside.Print(0, y+i, accent.Text(h.key))
		inside.Print(5, y+i, plain.Text(h.does))
	}
}

type quitQuestion struct{}

func (m *model) askQuit() tea.Cmd {
	if m.sweep != nil {
		m.dialog = stopSweepQuestion{}
		return nil
	}
	if m.run == nil || m.readOnly || m.stopping || m.run.Done != nil || m.run.Status.State == protocol.Finished {
		return tea.Quit
	}
	m.dialog = quitQuestion{}
	return nil
}

func (quitQuestion) update(m *model, msg tea.Msg) tea.Cmd {
	switch keyOf(msg) {
	case "y", "Y", "enter", "ctrl+c":
		if m.dialog = nil; m.run.Done != nil { // It has ended meanwhile.
			return tea.Quit
		}
		return m.stop()
	case "d":
		return tea.Quit
	case "esc", "n", "c", "q":
		m.dialog = nil
	}
	return nil
}

func (q quitQuestion) draw(_ *model, body screen.Area) {
	drawQuestion(body, "Quit", "Stop training? A stopped run can be resumed exactly where it was.", q.hints())
}

func (quitQuestion) hints() []hint {
	return []hint{{"y", "save and stop"}, {"d", "detach and leave it training"}, {"esc", "cancel"}}
}

type rollbackQuestion struct{ protocol.SavedCheckpoint }

func (q rollbackQuestion) update(m *model, msg tea.Msg) tea.Cmd {
	switch keyOf(msg) {
	case "y", "Y", "enter":
		m.dialog = nil
		return m.send(protocol.Command{Op: protocol.Rollback, Path: q.Name, ThenPause: true}, "rolling back…")
	case "esc", "n", "q":
		m.dialog = nil
	}
	return nil
}

func (q rollbackQuestion) draw(_ *model, body screen.Area) {
	drawQuestion(body, "Roll back", "Go back to step "+format.Count(q.Step)+" ("+strings.TrimSuffix(q.Name, ".safetensors")+
		")? The run pauses there, so that you can change settings first. The present is kept as a branch: roll back to that to undo.", q.hints())
}

func (rollbackQuestion) hints() []hint { return []hint{{"y", "roll back"}, {"esc", "cancel"}} }

// filterPrompt filters the page as it is typed in.
type filterPrompt struct{ input textinput.Model }

func (m *model) askFilter() tea.Cmd {
	prompt := &filterPrompt{newInput()}
	prompt.input.SetValue(m.filter)
	m.dialog, m.charts.zoomed = prompt, false
	if m.page == journalPage {
		return nil
	}
	return m.turnTo(metricsPage)
}

func (p *filterPrompt) update(m *model, msg tea.Msg) tea.Cmd {
	switch keyOf(msg) {
	case "enter":
		m.dialog = nil
	case "esc":
		m.dialog, m.filter = nil, ""
	default:
		p.input, _ = p.input.Update(msg)
		m.filter, m.charts.selected, m.journalBack = p.input.Value(), noSelection, 0
	}
	return nil
}

func (p *filterPrompt) draw(_ *model, body screen.Area) {
	line := body.Row(body.H - 1)
	line.Fill(' ', plain)
	line.Print(1, 0, append([]screen.Span{accent.Text("filter: ")}, inputSpans(&p.input)...)...)
}

func (*filterPrompt) hints() []hint { return []hint{{"enter", "keep the filter"}, {"esc", "clear it"}} }

type help struct{}

func (help) update(m *model, _ tea.Msg) tea.Cmd {
	m.dialog = nil
	return nil
}

// draw lists the keys of every page that this viewer has.
func (help) draw(m *model, body screen.Area) {
	const columnWidth, keyWidth = 38, 6
	var rows []hint
	for _, b := range bindings() {
		probe, works := *m, false
		for p := range m.pages() {
			probe.page = page(p)
			works = works || b.scope(&probe)
		}
		if works && b.key != "" && (!b.steers || !m.readOnly) {
			rows = append(rows, b.hint)
		}
	}
	columns := slices.Collect(slices.Chunk(rows, (len(rows)+1)/2))
	inside := body.Center(2*columnWidth+4, len(columns[0])+4).Box(accent, strong.Text("Keys")).Pad(1)
	for i, column := range columns {
		area := inside.Tile(i, 0, 2, 1)
		for y, h := range column {
			area.Print(0, y, accent.Text(h.key))
			area.Print(keyWidth, y, plain.Text(h.does))
		}
	}
	if m.run != nil && inside.H > len(columns[0]) {
		inside.Print(0, inside.H-1, muted.Text("On the charts:  "), good.Text("◆"), muted.Text(" evaluation   ▴ checkpoint   "),
			caution.Text("┊"), muted.Text(" edit"))
	}
}

func (help) hints() []hint { return []hint{{"any key", "closes the help"}} }
