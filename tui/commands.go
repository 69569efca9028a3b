package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/ppotui/ppotui/internal/protocol"
)

// commander sends commands to the trainer, and tracks those that await a reply.
type commander struct {
	link     Link
	readOnly bool
	// sent closes once the latest command has been handed to the link.
	sent chan struct{}
	// pending are the commands that have had no reply, oldest first.
	pending  []*pendingCommand
	stopping bool
	// lost says why the trainer can no longer be reached.
	lost error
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
func (c *commander) send(command protocol.Command, doing string) tea.Cmd {
	pending := &pendingCommand{op: command.Op, doing: doing}
	if doing != "" {
		c.pending = append(c.pending, pending)
	}
	link := c.link
	previous := c.sent
	sent := make(chan struct{})
	c.sent = sent
	return func() tea.Msg {
		if previous != nil {
			<-previous
		}
		reply := link.Send(command)
		close(sent)
		return replyMsg{pending, <-reply}
	}
}

func (m *model) receiveReply(msg replyMsg) {
	m.pending = slices.DeleteFunc(m.pending, func(p *pendingCommand) bool { return p == msg.command })
	switch {
	case msg.Failed:
		m.stopping = m.stopping && msg.command.op != protocol.Stop
		m.sayError(msg.Text)
	case msg.Text != "":
		m.say(msg.Text)
	}
	if e, ok := m.dialog.(*editor); ok && msg.command.op == protocol.Set {
		e.receiveReply(msg.Reply)
	}
}

func (m *model) saveCheckpoint() tea.Cmd {
	return m.send(protocol.Command{Op: protocol.Checkpoint}, "saving a checkpoint…")
}

func (m *model) evaluate() tea.Cmd {
	return m.send(protocol.Command{Op: protocol.Evaluate}, "evaluating…")
}
