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

// window is the terminal's size and alphabet.
type window struct {
	width, height int
	ascii         bool
}

func (w *window) resize(width, height int) {
	const largest = 1000
	w.width, w.height = min(cmp.Or(width, 80), largest), min(cmp.Or(height, 24), largest)
}

// model is the root of the UI.
type model struct {
	window
	pacer *pacer
	now   func() time.Time

	// run is the one in the cockpit, and nil while only watching. others are
	// the runs compared with it, or watched.
	run      *history.Run
	others   []*history.Run
	problems []string
	remote
	// sweep is nil unless the others are a sweep's. grouped shows its means.
	sweep   *Sweep
	grouped bool

	page   page
	dialog dialog // nil if none is open
	charts chartView
	filter string
	notice notice
	// still leaves out what only makes sense with a keyboard.
	still bool

	frame       *protocol.Frame
	checkpoints checkpointList
	// journalBack is how many lines the journal is scrolled back from its end.
	journalBack int
}

func newModel(updates <-chan Update, ascii bool) *model {
	m := &model{window: window{ascii: ascii}, pacer: newPacer(updates), now: time.Now, charts: newChartView()}
	m.resize(0, 0)
	return m
}

func newCockpit(run *history.Run, updates <-chan Update, link Link, o Options) *model {
	m := newModel(updates, o.ASCII)
	m.run, m.others, m.remote = run, o.Compared, remote{link: link, readOnly: o.ReadOnly}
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
		m.pacer.resize(m.width * m.height)
	case []Update:
		cmds := []tea.Cmd{m.awaitUpdate}
		for _, u := range msg {
			cmds = append(cmds, m.receive(u))
		}
		cmd = tea.Batch(cmds...)
	case replyMsg:
		m.pacer.hurry()
		m.answered(msg)
	case checkpointsMsg:
		m.checkpoints.replace(msg)
	case tea.KeyPressMsg, tea.PasteMsg:
		cmd = m.press(msg)
	}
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
	ended, saved := false, u.Reset != nil
	if u.Reset != nil {
		m.run, ended = u.Reset, u.Reset.Done != nil
	}
	for _, event := range u.Events {
		m.run.Apply(event)
		switch e := event.(type) {
		case *protocol.Frame:
			m.frame = e
		case *protocol.Done:
			ended = true
		case *protocol.Note:
			saved = saved || e.Kind == protocol.NoteCheckpoint || e.Kind == protocol.NoteStart
			m.noted(e)
		}
	}

	// A finished run stays on the screen. Any other end is told on the way out.
	if m.lost = cmp.Or(m.lost, u.Lost); m.lost != nil || ended && m.run.Done != nil && (m.stopping || m.run.Done.State != protocol.Finished) {
		return tea.Quit
	}
	if saved && m.page == checkpointsPage {
		return m.listCheckpoints
	}
	return nil
}

func (m *model) pages() int {
	if m.run == nil {
		return int(metricsPage) + 1
	}
	return len(pageNames)
}

func (m *model) turnTo(p page) tea.Cmd {
	if p == m.page || int(p) >= m.pages() {
		return nil
	}
	left := m.page
	m.page, m.frame, m.journalBack = p, nil, 0
	m.charts.selected, m.charts.zoomed = noSelection, false

	var cmds []tea.Cmd
	if left == policyPage {
		cmds = append(cmds, m.send(protocol.Command{Op: protocol.StopPlaying}, ""))
	}
	if p == policyPage {
		cmds = append(cmds, m.send(protocol.Command{Op: protocol.Play}, ""))
	}
	if p == checkpointsPage {
		cmds = append(cmds, m.listCheckpoints)
	}
	return tea.Batch(cmds...)
}
