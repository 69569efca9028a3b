package tui

import (
	"context"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/ppotui/ppotui/tui/internal/screen"
)

// Choice is an environment to pick.
type Choice struct {
	ID, About string
}

// Pick asks for one of some environments. It returns "" if the user leaves.
func Pick(choices []Choice, t Terminal) (string, error) {
	p := &picker{window: window{ascii: t.ASCII}, choices: choices}
	p.resize(0, 0)
	err := t.run(context.Background(), p)
	return p.picked, err
}

type picker struct {
	window
	choices []Choice
	row     int
	picked  string
}

func (*picker) Init() tea.Cmd { return nil }

func (p *picker) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if size, ok := msg.(tea.WindowSizeMsg); ok {
		p.resize(size.Width, size.Height)
	}
	key := keyOf(msg)
	if slices.Contains(scrollKeys, key) {
		p.row = clamp(p.row+direction(key), 0, len(p.choices)-1)
	}
	switch key {
	case "enter":
		p.picked = p.choices[p.row].ID
		return p, tea.Quit
	case "q", "esc", "ctrl+c":
		return p, tea.Quit
	}
	return p, nil
}

func (p *picker) View() tea.View {
	p.screen.Clear()
	area := p.screen.Area()
	if isTooSmall(area) {
		drawTooSmall(area)
	} else {
		area.Print(0, 0, logo, muted.Text(" PPO in the terminal"))
		area.Pad(1).PrintRight(0, muted.Text("others: --env gym:ID"))
		p.drawList(area.Sub(0, 1, area.W, area.H-2))
		drawHints(area.Row(area.H-1).Pad(1), []hint{{"↑ ↓", "select"}, {"enter", "train"}, {"q", "quit"}})
	}
	view := tea.NewView(p.screen.String())
	view.AltScreen = true
	return view
}

// drawList fits its box to the choices, and scrolls them if the window cannot take it.
func (p *picker) drawList(area screen.Area) {
	var idWidth, aboutWidth int
	var rows [][]screen.Span
	for _, c := range p.choices {
		idWidth = max(idWidth, area.TextWidth(c.ID))
		aboutWidth = max(aboutWidth, area.TextWidth(c.About))
		rows = append(rows, []screen.Span{plain.Text(c.ID), muted.Text(c.About)})
	}
	title := []screen.Span{strong.Text("Pick an environment")}
	if len(p.choices) > area.H-2 {
		title = append(title, muted.Text(fmt.Sprintf("  %d of %d", p.row+1, len(p.choices))))
	}
	const margins = len("| > ") + len("  ") + len(" |")
	width := max(idWidth+aboutWidth+margins, leastWidth)
	inside := area.Center(width, len(rows)+4).Box(accent, title...)
	drawList(inside.Center(inside.W-2, len(rows)), []screen.Column{{Width: idWidth, Gap: 2}, {}}, rows, p.row)
}
