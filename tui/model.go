package tui

import (
	"cmp"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/logging/history"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

type page int

const (
	overviewPage page = iota
	metricsPage
	policyPage
	checkpointsPage
	journalPage
)

var pageNames = [...]string{"Overview", "Metrics", "Policy", "Checkpoints", "Journal"}

// dialog lies over the page, and takes every key while it is open.
type dialog interface {
	update(m *model, msg tea.Msg) tea.Cmd
	draw(m *model, body screen.Area)
	// hints are its keys, for the last line.
	hints() []hint
}

// model is the root of the UI.
type model struct {
	window
	pacer *pacer
	now   func() time.Time

	// run is the one that the keys steer, and nil while only watching. others are
	// the runs compared with it, or watched.
	run      *history.Run
	others   []*history.Run
	problems []string
	commander
	// sweep is nil unless the others are a sweep's. grouped shows its means.
	sweep   *Sweep
	grouped bool

	page   page
	dialog dialog // nil if none is open
	charts chartView
	filter string
	notice notice
	// printed says that one frame is printed, without what needs a keyboard.
	printed bool

	frame *protocol.Frame
	// notches holds how far this viewer has pushed each of the frame's commands. It is nil unless it drives.
	notches     []int
	match       match
	checkpoints checkpointList
	// journalBack is how many entries the journal is scrolled back from its end.
	journalBack int
}

func newModel(updates <-chan Update, ascii bool) *model {
	m := &model{window: window{ascii: ascii}, pacer: newPacer(updates), now: time.Now, charts: newChartView()}
	m.resize(0, 0)
	return m
}

func newRunModel(run *history.Run, updates <-chan Update, link Link, o Options) *model {
	m := newModel(updates, o.ASCII)
	m.run = run
	m.others = o.Compared
	m.commander = commander{link: link, readOnly: o.ReadOnly}
	return m
}

// Init implements [tea.Model].
func (m *model) Init() tea.Cmd { return m.awaitUpdate }

func (m *model) awaitUpdate() tea.Msg { return m.pacer.next() }

// Update implements [tea.Model].
func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.resize(msg.Width, msg.Height)
	case []Update:
		cmds := []tea.Cmd{m.awaitUpdate}
		for _, u := range msg {
			cmds = append(cmds, m.receive(u))
		}
		cmd = tea.Batch(cmds...)
	case replyMsg:
		m.pacer.hurry()
		m.receiveReply(msg)
	case checkpointsMsg:
		m.checkpoints.replace(msg)
	case tea.KeyPressMsg, tea.PasteMsg:
		cmd = m.press(msg)
	}
	m.pacer.setBudget(m.width*m.height, isDriving(m))
	return m, cmd
}

// View implements [tea.Model].
func (m *model) View() tea.View {
	view := tea.NewView(m.draw())
	view.AltScreen = true
	return view
}

func (m *model) receive(u Update) tea.Cmd {
	if u.Watched != nil {
		m.others, m.problems = u.Watched, u.Problems
	}
	if u.Sweep != nil {
		m.showSweep(u.Sweep)
	}
	if m.run == nil {
		return nil
	}
	var ended, checkpointsChanged bool
	if u.Reset != nil {
		m.run = u.Reset
		ended = u.Reset.Done != nil
		checkpointsChanged = true
	}
	for _, event := range u.Events {
		m.run.Apply(event)
		switch e := event.(type) {
		case *protocol.Frame:
			m.receiveFrame(e)
		case *protocol.Done:
			ended = true
		case *protocol.Note:
			if e.Kind == protocol.NoteCheckpoint || e.Kind == protocol.NoteStart {
				checkpointsChanged = true
			}
			m.receiveNote(e)
		}
	}

	m.lost = cmp.Or(m.lost, u.Lost)
	if m.lost != nil {
		return tea.Quit
	}
	// A finished run stays on the screen. Any other end is reported once the screen has closed.
	if ended && m.run.Done != nil && (m.stopping || m.run.Done.State != protocol.Finished) {
		return tea.Quit
	}
	if checkpointsChanged && m.page == checkpointsPage {
		return m.listCheckpoints
	}
	return nil
}

// receiveNote keeps a warning in view, and a scrolled journal in its place.
func (m *model) receiveNote(note *protocol.Note) {
	if note.Kind == protocol.NoteWarning {
		m.warn(note)
	}
	if m.journalBack > 0 {
		m.journalBack++
	}
}

// runs returns the runs on the charts, the steered one first.
func (m *model) runs() []*history.Run {
	if m.run == nil {
		return m.others
	}
	return append([]*history.Run{m.run}, m.others...)
}
