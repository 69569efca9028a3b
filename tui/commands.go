package tui

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

// remote is the cockpit's side of the commands.
type remote struct {
	link     Link
	readOnly bool
	// sent closes once the latest command has been handed to the link.
	sent chan struct{}
	// pending are the commands that have had no reply, oldest first.
	pending  []*pendingCommand
	stopping bool
	lost     error
}

type pendingCommand struct {
	op protocol.Op
	// doing is what the screen says meanwhile.
	doing string
}

type replyMsg struct {
	command *pendingCommand
	protocol.Reply
}

// send passes on a command without waiting, and in the order of the keys.
func (r *remote) send(command protocol.Command, doing string) tea.Cmd {
	p := &pendingCommand{command.Op, doing}
	if doing != "" {
		r.pending = append(r.pending, p)
	}
	link, previous, sent := r.link, r.sent, make(chan struct{})
	r.sent = sent
	return func() tea.Msg {
		if previous != nil {
			<-previous
		}
		reply := link.Send(command)
		close(sent)
		return replyMsg{p, <-reply}
	}
}

func (m *model) answered(msg replyMsg) {
	m.pending = slices.DeleteFunc(m.pending, func(p *pendingCommand) bool { return p == msg.command })
	switch {
	case msg.Failed:
		m.stopping = m.stopping && msg.command.op != protocol.Stop
		m.complain(msg.Text)
	case msg.Text != "":
		m.say(msg.Text)
	}
	if e, ok := m.dialog.(*editor); ok && msg.command.op == protocol.Set {
		e.answered(msg.Reply)
	}
}

// headingForPause reports whether the run is paused, or will be once the pending
// commands are carried out.
func (m *model) headingForPause() bool {
	for _, p := range slices.Backward(m.pending) {
		if p.op == protocol.Pause || p.op == protocol.Step || p.op == protocol.Continue {
			return p.op != protocol.Continue
		}
	}
	return m.run.Status.State != protocol.Training
}

func (m *model) complete() bool {
	return m.run.Status.Step >= m.run.Status.Timeline.Now.LastStep()
}

func (m *model) togglePause() tea.Cmd {
	if m.headingForPause() {
		return m.advance(protocol.Continue, "continuing…")
	}
	return m.advance(protocol.Pause, "pausing…")
}

func (m *model) advance(op protocol.Op, doing string) tea.Cmd {
	if m.complete() {
		m.say("the run has finished; press + to train for longer")
		return nil
	}
	return m.send(protocol.Command{Op: op}, doing)
}

func (m *model) stop() tea.Cmd {
	m.stopping = true
	return m.send(protocol.Command{Op: protocol.Stop}, "saving and stopping…")
}

func (m *model) applyFix() tea.Cmd {
	findings := m.run.Status.Health
	if len(findings) == 0 {
		m.say("there is nothing to fix")
		return nil
	}
	return m.send(protocol.Command{Op: protocol.Set, Assignments: []settings.Assignment{findings[0].Fix}}, "applying the fix…")
}

// notice is a line that stands in for the journal's latest for a while.
type notice struct {
	screen.Span
	until time.Time
}

func (m *model) say(text string) {
	m.notice = notice{plain.Text(text), m.now().Add(3 * time.Second)}
}

func (m *model) complain(text string) {
	m.notice = notice{bad.Text("✗ " + headline(text)), m.now().Add(10 * time.Second)}
}

// noted keeps a warning in view, and a scrolled journal in its place.
func (m *model) noted(note *protocol.Note) {
	if note.Kind == protocol.NoteWarning {
		m.notice = notice{caution.Text("! " + headline(note.Text)), m.now().Add(10 * time.Second)}
	}
	if m.journalBack > 0 {
		m.journalBack++
	}
}
