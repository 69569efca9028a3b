package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/ppotui/ppotui/internal/protocol"
)

// hint is a key as the last line and the help show it.
type hint struct {
	key, does string
}

// scope is where a key works.
type scope func(m *model) bool

func anywhere(*model) bool    { return true }
func inCockpit(m *model) bool { return m.run != nil }
func onCharts(m *model) bool  { return m.page == overviewPage || m.page == metricsPage }
func on(p page) scope         { return func(m *model) bool { return m.page == p } }

// binding is a row of the one table that drives both the keys and their help.
type binding struct {
	keys []string
	hint
	scope scope
	// steers says that a read-only viewer may not use it.
	steers bool
	run    func(m *model, key string) tea.Cmd
}

func keys(names ...string) []string { return names }

// do adapts an action that needs no key and gives no command.
func do(action func(m *model)) func(*model, string) tea.Cmd {
	return func(m *model, _ string) tea.Cmd {
		action(m)
		return nil
	}
}

func command(op protocol.Op, doing string) func(*model, string) tea.Cmd {
	return func(m *model, _ string) tea.Cmd { return m.send(protocol.Command{Op: op}, doing) }
}

// bindings lists the keys. Of two rows for one key, the first in scope counts.
func bindings() []binding {
	return []binding{
		{keys("space"), hint{"space", "pause or continue"}, inCockpit, true,
			func(m *model, _ string) tea.Cmd { return m.togglePause() }},
		{keys("n"), hint{"n", "run one update, then pause"}, inCockpit, true,
			func(m *model, _ string) tea.Cmd { return m.advance(protocol.Step, "running one update…") }},
		{keys("h"), hint{"h", "edit hyperparameters"}, inCockpit, true,
			do(func(m *model) { m.dialog = newEditor() })},
		{keys("f"), hint{"f", "apply Health's suggestion"}, inCockpit, true,
			func(m *model, _ string) tea.Cmd { return m.applyFix() }},
		{keys("+", "="), hint{"+", "train for longer"}, inCockpit, true,
			do(func(m *model) { m.dialog = newExtender(m.run.Status) })},
		{keys("c"), hint{"c", "checkpoint now"}, inCockpit, true, command(protocol.Checkpoint, "saving a checkpoint…")},
		{keys("e"), hint{"e", "on page 4, evaluate one"}, on(checkpointsPage), true,
			func(m *model, _ string) tea.Cmd { return m.evaluateSelected() }},
		{keys("e"), hint{"e", "evaluate now"}, func(m *model) bool { return m.run != nil && m.page != checkpointsPage }, true,
			command(protocol.Evaluate, "evaluating…")},
		{keys("r", "enter"), hint{"r", "on page 4, roll back to one"}, on(checkpointsPage), true, do((*model).askRollback)},
		{keys("d"), hint{"d", "detach and leave it training"}, inCockpit, false,
			func(*model, string) tea.Cmd { return tea.Quit }},
		{keys("t"), hint{"t", "the table so far"}, inSweep, false, do(func(m *model) { m.dialog = new(standings) })},
		{keys("g"), hint{"g", "single runs, or seeds' means"}, inSweep, false, do((*model).toggleGrouping)},
		{keys("q", "ctrl+c"), hint{"q", "quit"}, anywhere, false,
			func(m *model, _ string) tea.Cmd { return m.askQuit() }},

		{keys("1", "2", "3", "4", "5"), hint{"1-5", "go to a page"}, anywhere, false,
			func(m *model, key string) tea.Cmd { return m.turnTo(page(key[0] - '1')) }},
		{keys("tab", "shift+tab"), hint{"tab", "next page"}, anywhere, false,
			func(m *model, key string) tea.Cmd {
				return m.turnTo(page((int(m.page) + m.pages() + direction(key)) % m.pages()))
			}},
		{keys("up", "down", "k", "j", "pgup", "pgdown", "home", "end"), hint{"↑ ↓", "select or scroll"}, anywhere, false,
			func(m *model, key string) tea.Cmd { m.move(direction(key)); return nil }},
		{keys("left", "right", "shift+left", "shift+right"), hint{"← →", "read values; shift goes faster"}, onCharts, false,
			func(m *model, key string) tea.Cmd { m.moveCursor(direction(key)); return nil }},
		{keys("enter"), hint{"enter", "one chart, full screen"}, onCharts, false, do(func(m *model) { m.charts.toggleZoom() })},
		{keys("s"), hint{"s", "smoothing"}, onCharts, false, do(func(m *model) { m.charts.cycleSmoothing() })},
		{keys("l"), hint{"l", "log scale"}, onCharts, false, do(func(m *model) { m.charts.log = !m.charts.log })},
		{keys("x"), hint{"x", "steps or time"}, onCharts, false, do(func(m *model) { m.charts.byTime = !m.charts.byTime })},
		{keys("/"), hint{"/", "filter tags or the journal"}, anywhere, false,
			func(m *model, _ string) tea.Cmd { return m.askFilter() }},
		{keys("esc"), hint{"esc", "back"}, anywhere, false, do((*model).back)},
		{keys("?"), hint{"?", "this help"}, anywhere, false, do(func(m *model) { m.dialog = help{} })},
		{keys("ctrl+l"), hint{}, anywhere, false, func(*model, string) tea.Cmd { return tea.ClearScreen }},
		{keys("ctrl+z"), hint{}, anywhere, false, func(*model, string) tea.Cmd { return tea.Suspend }},
	}
}

// direction returns how far a key moves, and which way.
func direction(key string) int {
	const page, all = 10, 1 << 20
	switch key {
	case "up", "k", "left", "shift+tab":
		return -1
	case "pgup", "shift+left":
		return -page
	case "pgdown", "shift+right":
		return page
	case "home":
		return -all
	case "end":
		return all
	}
	return 1
}

// keyOf returns a key's name, or "" for any other message.
func keyOf(msg tea.Msg) string {
	if key, ok := msg.(tea.KeyPressMsg); ok {
		return key.String()
	}
	return ""
}

func (m *model) press(msg tea.Msg) tea.Cmd {
	// Over a slow link, esc and the key after it arrive together and read as alt.
	if next, ok := msg.(tea.KeyPressMsg); ok && next.Mod == tea.ModAlt && next.Code != tea.KeyBackspace {
		next.Mod = 0
		return tea.Batch(m.press(tea.KeyPressMsg{Code: tea.KeyEscape}), m.press(next))
	}
	key := keyOf(msg)
	if asking := m.dialog == (quitQuestion{}) || m.dialog == (stopSweepQuestion{}); m.dialog != nil && (key != "ctrl+c" || asking) {
		return m.dialog.update(m, msg)
	}
	for _, b := range bindings() {
		if !slices.Contains(b.keys, key) || !b.scope(m) {
			continue
		}
		if m.notice = (notice{}); b.steers && m.readOnly {
			m.complain("this viewer is read-only")
			return nil
		}
		return b.run(m, key)
	}
	return nil
}

func (m *model) move(by int) {
	switch m.page {
	case overviewPage, metricsPage:
		m.charts.selected = clamp(m.charts.selected+by, 0, len(m.tags())-1)
	case checkpointsPage:
		m.checkpoints.move(by)
	case journalPage:
		m.journalBack = clamp(m.journalBack-by, 0, len(m.journalLines())-m.journalHeight())
	case policyPage:
	}
}

// back undoes the most specific view there is.
func (m *model) back() {
	switch c := &m.charts; {
	case c.cursor != noCursor:
		c.cursor = noCursor
	case c.zoomed:
		c.zoomed = false
	default:
		m.filter, c.selected = "", noSelection
	}
}

// clamp favours low if the range is empty.
func clamp(x, low, high int) int { return max(min(x, high), low) }
