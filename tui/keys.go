package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/ppotui/ppotui/internal/protocol"
)

// binding is a row of the one table that drives both the keys and their help.
type binding struct {
	keys []string
	// hint is the key's row in the help. A key with none is not listed.
	hint
	// works says where the key does anything.
	works func(m *model) bool
	run   action
}

// hint is a key as the last line and the help show it.
type hint struct {
	key, does string
}

type action func(m *model, key string) tea.Cmd

var scrollKeys = keys("up", "down", "k", "j", "pgup", "pgdown", "home", "end")

// steeringKeys act on the run, so a read-only viewer may not use them.
func steeringKeys() []binding {
	return []binding{
		{keys("space"), hint{"space", "pause or continue"}, showsRun, command((*model).togglePause)},
		{keys("n"), hint{"n", "run one update, then pause"}, showsRun, command((*model).runOneUpdate)},
		{keys("h"), hint{"h", "edit hyperparameters"}, showsRun, local((*model).openEditor)},
		{keys("w"), hint{"w", "edit reward weights"}, hasRewardWeights, local((*model).openRewardEditor)},
		{keys("f"), hint{"f", "apply Health's suggestion"}, showsRun, command((*model).applyFix)},
		{keys("+", "="), hint{"+", "train for longer"}, showsRun, local((*model).openExtender)},
		{keys("c"), hint{"c", "checkpoint now"}, showsRun, command((*model).saveCheckpoint)},
		{keys("e"), hint{"e", "evaluate now"}, offCheckpoints, command((*model).evaluate)},
		{keys("e"), hint{"e", "on page 4, evaluate one"}, onCheckpoints, command((*model).evaluateSelected)},
		{keys("r", "enter"), hint{"r", "on page 4, roll back to one"}, onCheckpoints, local((*model).askRollback)},
	}
}

// viewingKeys change only what this viewer sees, or leave it.
func viewingKeys() []binding {
	cursorKeys := keys("left", "right", "shift+left", "shift+right")
	return []binding{
		{keys("d"), hint{"d", "detach and leave it training"}, canDetach, always(tea.Quit)},
		{keys("t"), hint{"t", "the table so far"}, inSweep, local((*model).openSweepTable)},
		{keys("g"), hint{"g", "single runs, or seeds' means"}, inSweep, local((*model).toggleGrouping)},
		{keys("q", "ctrl+c"), hint{"q", "quit"}, anywhere, command((*model).askQuit)},

		{keys("1", "2", "3", "4", "5"), hint{"1-5", "go to a page"}, anywhere, (*model).turnToNumber},
		{keys("tab", "shift+tab"), hint{"tab", "next page"}, anywhere, (*model).turnToNeighbor},
		{scrollKeys, hint{"↑ ↓", "select or scroll"}, anywhere, directed((*model).scroll)},
		{cursorKeys, hint{"← →", "read values; shift goes faster"}, onCharts, directed((*model).moveCursor)},
		{keys("enter"), hint{"enter", "one chart, full screen"}, onCharts, onView((*chartView).toggleZoom)},
		{keys("s"), hint{"s", "smoothing"}, onCharts, onView((*chartView).cycleSmoothing)},
		{keys("l"), hint{"l", "log scale"}, onCharts, onView((*chartView).toggleLog)},
		{keys("x"), hint{"x", "steps or time"}, onCharts, onView((*chartView).toggleTime)},
		{keys("/"), hint{"/", "filter tags or the journal"}, anywhere, command((*model).askFilter)},
		{keys("esc"), hint{"esc", "back"}, anywhere, local((*model).back)},
		{keys("?"), hint{"?", "this help"}, anywhere, local((*model).openHelp)},
		{keys("ctrl+l"), hint{}, anywhere, always(tea.ClearScreen)},
		{keys("ctrl+z"), hint{}, anywhere, always(tea.Suspend)},
	}
}

// press gives a key, or pasted text, to the open dialog or else to its binding.
func (m *model) press(msg tea.Msg) tea.Cmd {
	// Over a slow link, esc and the key after it arrive together and read as alt.
	if next, ok := msg.(tea.KeyPressMsg); ok && next.Mod == tea.ModAlt && next.Code != tea.KeyBackspace {
		next.Mod = 0
		return tea.Batch(m.press(tea.KeyPressMsg{Code: tea.KeyEscape}), m.press(next))
	}
	key := keyOf(msg)
	if m.dialog != nil && (key != "ctrl+c" || m.askingToQuit()) {
		return m.dialog.update(m, msg)
	}

	if b, plays := m.find(m.playingKeys(), key); plays {
		m.match.refusal = ""
		return b.run(m, key)
	}
	b, steers := m.find(steeringKeys(), key)
	if !steers {
		b, _ = m.find(slices.Concat(m.drivingKeys(), viewingKeys()), key)
	}
	if b.run == nil {
		return nil
	}
	m.notice = notice{}
	if steers && m.readOnly {
		m.sayError(protocol.ErrReadOnly.Error())
		return nil
	}
	return b.run(m, key)
}

// find returns the first of some bindings that has a key and works here.
func (m *model) find(bindings []binding, key string) (binding, bool) {
	for _, b := range bindings {
		if slices.Contains(b.keys, key) && b.works(m) {
			return b, true
		}
	}
	return binding{}, false
}

// hintsOf lists those of some bindings that work just now.
func (m *model) hintsOf(bindings []binding) (hints []hint) {
	for _, b := range bindings {
		if b.key != "" && b.works(m) {
			hints = append(hints, b.hint)
		}
	}
	return hints
}

// withoutColumnLetters leaves out the hints whose letters a game has taken over.
func (m *model) withoutColumnLetters(hints []hint) []hint {
	return slices.DeleteFunc(hints, func(h hint) bool {
		_, isTaken := m.find(m.playingKeys(), h.key)
		return isTaken && len(h.key) == 1
	})
}

// keyOf returns a key's name, or "" for any other message.
func keyOf(msg tea.Msg) string {
	if key, ok := msg.(tea.KeyPressMsg); ok {
		return key.String()
	}
	return ""
}

func keys(names ...string) []string { return names }

// These say where a key works.

func anywhere(*model) bool         { return true }
func showsRun(m *model) bool       { return m.run != nil }
func inSweep(m *model) bool        { return m.sweep != nil }
func onCharts(m *model) bool       { return m.page == overviewPage || m.page == metricsPage }
func onCheckpoints(m *model) bool  { return m.page == checkpointsPage }
func offCheckpoints(m *model) bool { return showsRun(m) && !onCheckpoints(m) }

func canDetach(m *model) bool { return showsRun(m) || steersSweep(m) }

func steersSweep(m *model) bool {
	return inSweep(m) && !m.readOnly && m.sweep.State == protocol.Training
}

func hasRewardWeights(m *model) bool {
	return showsRun(m) && len(m.run.Status.Timeline.Now.RewardWeights) > 0
}

// These turn methods of several shapes into actions.

func command(method func(*model) tea.Cmd) action {
	return func(m *model, _ string) tea.Cmd { return method(m) }
}

func always(cmd tea.Cmd) action {
	return func(*model, string) tea.Cmd { return cmd }
}

func local(method func(*model)) action {
	return func(m *model, _ string) tea.Cmd {
		method(m)
		return nil
	}
}

func onView(method func(*chartView)) action {
	return local(func(m *model) { method(&m.charts) })
}

func directed(method func(m *model, by int)) action {
	return func(m *model, key string) tea.Cmd {
		method(m, direction(key))
		return nil
	}
}
