package tui

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

// drawQuestion draws a box with a paragraph and the answers.
func drawQuestion(body screen.Area, title, text string, answers []hint) {
	const textWidth, padding = 50, 2
	lines := body.Center(textWidth, body.H).Lines(text)
	const blankLines, borders = 3, 2
	box := body.Center(textWidth+2*padding+borders, lines+len(answers)+blankLines+borders)
	inside := box.Clear().Box(accent, strong.Text(title)).Pad(padding)
	y := inside.Wrap(1, plain.Text(text))
	_, below := inside.SplitY(y + 1)
	drawKeyTable(below, answers)
}

type quitQuestion struct{}

func (m *model) askQuit() tea.Cmd {
	if steersSweep(m) {
		m.dialog = stopSweepQuestion{}
		return nil
	}
	if m.run == nil || m.readOnly || m.stopping || m.run.Done != nil || m.run.Status.State == protocol.Finished {
		return tea.Quit
	}
	m.dialog = quitQuestion{}
	return nil
}

func (m *model) askingToQuit() bool {
	return m.dialog == quitQuestion{} || m.dialog == stopSweepQuestion{}
}

func (quitQuestion) update(m *model, msg tea.Msg) tea.Cmd {
	switch keyOf(msg) {
	case "y", "Y", "enter", "ctrl+c":
		m.dialog = nil
		if m.run.Done != nil { // It has ended meanwhile.
			return tea.Quit
		}
		m.stopping = true
		return m.send(protocol.Command{Op: protocol.Stop}, "saving and stopping…")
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

type stopSweepQuestion struct{}

func (stopSweepQuestion) update(m *model, msg tea.Msg) tea.Cmd {
	switch keyOf(msg) {
	case "y", "Y", "enter", "ctrl+c":
		m.stopping = true
		return tea.Quit
	case "d":
		return tea.Quit
	case "esc", "n", "q":
		m.dialog = nil
	}
	return nil
}

func (q stopSweepQuestion) draw(_ *model, body screen.Area) {
	drawQuestion(body, "Quit", "Stop training? The runs are saved, and can be resumed where they were.", q.hints())
}

func (stopSweepQuestion) hints() []hint { return quitQuestion{}.hints() }

type rollbackQuestion struct{ target protocol.SavedCheckpoint }

func (q rollbackQuestion) update(m *model, msg tea.Msg) tea.Cmd {
	switch keyOf(msg) {
	case "y", "Y", "enter":
		m.dialog = nil
		return m.send(protocol.Command{Op: protocol.Rollback, Path: q.target.Name, ThenPause: true}, "rolling back…")
	case "esc", "n", "q":
		m.dialog = nil
	}
	return nil
}

func (q rollbackQuestion) draw(_ *model, body screen.Area) {
	const text = "Go back to step %s (%s)? The run pauses there, so that you can change settings first. " +
		"The present is kept as a branch: roll back to that to undo."
	name := strings.TrimSuffix(q.target.Name, ".safetensors")
	drawQuestion(body, "Roll back", fmt.Sprintf(text, format.Count(q.target.Step), name), q.hints())
}

func (rollbackQuestion) hints() []hint { return []hint{{"y", "roll back"}, {"esc", "cancel"}} }
