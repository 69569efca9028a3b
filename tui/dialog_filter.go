package tui

import (
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/ppotui/ppotui/tui/internal/screen"
)

// filterPrompt filters the page as it is typed in.
type filterPrompt struct{ input textinput.Model }

func (m *model) askFilter() tea.Cmd {
	prompt := &filterPrompt{newInput()}
	prompt.input.SetValue(m.filter)
	m.dialog = prompt
	m.charts.zoomed = false
	if m.page == journalPage {
		return nil
	}
	return m.turnTo(metricsPage)
}

// matches reports whether text holds every word of the filter, in any case.
func (m *model) matches(text string) bool {
	text = strings.ToLower(text)
	for word := range strings.FieldsSeq(strings.ToLower(m.filter)) {
		if !strings.Contains(text, word) {
			return false
		}
	}
	return true
}

func (p *filterPrompt) update(m *model, msg tea.Msg) tea.Cmd {
	switch keyOf(msg) {
	case "enter":
		m.dialog = nil
	case "esc":
		m.dialog = nil
		m.filter = ""
	default:
		p.input, _ = p.input.Update(msg)
		m.filter = p.input.Value()
		m.charts.selected = noSelection
		m.journalBack = 0
	}
	return nil
}

// draw leaves the page whole, since the prompt is in the footer.
func (*filterPrompt) draw(*model, screen.Area) {}

func (p *filterPrompt) line() []screen.Span {
	return append(spans(accent, "filter: "), inputSpans(&p.input)...)
}

func (*filterPrompt) hints() []hint { return []hint{{"enter", "keep the filter"}, {"esc", "clear it"}} }
