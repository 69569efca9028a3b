package tui

import (
	tea "charm.land/bubbletea/v2"

	"github.com/ppotui/ppotui/tui/internal/screen"
)

type help struct{}

func (m *model) openHelp() { m.dialog = help{} }

func (help) update(m *model, _ tea.Msg) tea.Cmd {
	m.dialog = nil
	return nil
}

func (help) draw(m *model, body screen.Area) {
	const columnWidth = 38
	hints := m.availableKeys()
	rows := (len(hints) + 1) / 2
	const bordersAndPadding, bordersAndLegend = 4, 4
	box := body.Center(2*columnWidth+bordersAndPadding, rows+bordersAndLegend)
	inside := box.Clear().Box(accent, strong.Text("Keys")).Pad(1)
	drawKeyTable(inside.Tile(0, 0, 2, 1), hints[:rows])
	drawKeyTable(inside.Tile(1, 0, 2, 1), hints[rows:])
	if inside.H <= rows {
		return
	}
	legend := []screen.Span{muted.Text("On the charts:  "), accent.Text("↑ ↓"), muted.Text(" off the scale")}
	if m.run != nil {
		legend = append(legend,
			good.Text("   ◆"), muted.Text(" evaluation   ▴ checkpoint"), caution.Text("   ┊"), muted.Text(" edit"))
	}
	inside.Print(0, inside.H-1, legend...)
}

func (help) hints() []hint { return []hint{{"any key", "closes the help"}} }

// availableKeys lists the keys that work on any page that this viewer has, and those that drive or play on this one.
func (m *model) availableKeys() (hints []hint) {
	bindings := viewingKeys()
	if !m.readOnly {
		bindings = append(steeringKeys(), bindings...)
	}
	probe := *m
	for _, b := range bindings {
		for p := range m.pages() {
			probe.page = page(p)
			if b.key != "" && b.works(&probe) {
				hints = append(hints, b.hint)
				break
			}
		}
	}
	hints = m.withoutColumnLetters(hints)
	for _, h := range m.hintsOf(m.playingKeys()) {
		hints = append(hints, hint{h.key, "game: " + h.does})
	}
	for _, h := range m.hintsOf(m.drivingKeys()) {
		hints = append(hints, hint{h.key, "drive: " + h.does})
	}
	return hints
}

func drawKeyTable(area screen.Area, hints []hint) {
	rows := make([][]screen.Span, len(hints))
	for i, h := range hints {
		rows[i] = []screen.Span{accent.Text(h.key), plain.Text(h.does)}
	}
	area.Table([]screen.Column{{Gap: 2}, {}}, rows)
}
