package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/ppotui/ppotui/internal/protocol"
)

// togglePause is what the space key does. keys.go binds it.
func (m *model) togglePause() tea.Cmd {
	if m.pausedOrPausing() {
		return m.sendUnlessComplete(protocol.Continue, "continuing…")
	}
	return m.sendUnlessComplete(protocol.Pause, "pausing…")
}

// runOneUpdate is what the n key does. The run is paused afterwards.
func (m *model) runOneUpdate() tea.Cmd {
	return m.sendUnlessComplete(protocol.Step, "running one update…")
}

func (m *model) sendUnlessComplete(op protocol.Op, doing string) tea.Cmd {
	if m.complete() {
		m.say("the run has finished; press + to train for longer")
		return nil
	}
	return m.send(protocol.Command{Op: op}, doing)
}

// pausedOrPausing reports whether the run is paused, or will be once the pending
// commands are carried out.
func (m *model) pausedOrPausing() bool {
	for _, p := range slices.Backward(m.pending) {
		if p.op == protocol.Pause || p.op == protocol.Step || p.op == protocol.Continue {
			return p.op != protocol.Continue
		}
	}
	return m.run.Status.State != protocol.Training
}

// complete reports whether the run has reached its last step.
func (m *model) complete() bool {
	return m.run.Status.Step >= m.run.Status.Timeline.Now.LastStep()
}
