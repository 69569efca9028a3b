package tui

import (
	"context"
	"fmt"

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
	switch key := keyOf(msg); key {
	case "up", "down", "k", "j", "pgup", "pgdown", "home", "end":
		p.row = clamp(p.row+direction(key), 0, len(p.choices)-1)
	case "enter":
		p.picked = p.choices[p.row].ID
		return p, tea.Quit
	case "q", "esc", "ctrl+c":
		return p, tea.Quit
	}
	return p, nil
}

func (p *picker) View() tea.View {
	s := screen.New(p.width, p.height, p.ascii)
	if area := s.Area(); !drawTooSmall(area) {
		area.Print(0, 0, selected.Text(" ppotui "), muted.Text(" PPO in the terminal"))
		p.drawList(area.Sub(0, 1, area.W, area.H-2))
		drawHints(area.Row(area.H-1).Pad(1), []hint{{"↑ ↓", "select"}, {"enter", "train"}, {"q", "quit"}})
		area.Pad(1).PrintRight(0, muted.Text("others: --env gym:ID"))
	}
	view := tea.NewView(s.String())
	view.AltScreen = true
	return view
}

// drawList fits its box to the choices, and scrolls them if the window cannot take it.
func (p *picker) drawList(area screen.Area) {
	var idWidth, aboutWidth int
	for _, c := range p.choices {
		idWidth, aboutWidth = max(idWidth, area.Width(plain.Text(c.ID))), max(aboutWidth, area.Width(plain.Text(c.About)))
	}
	title := []screen.Span{strong.Text("Pick an environment")}
	if len(p.choices) > area.H-2 {
		title = append(title, muted.Text(fmt.Sprintf("  %d of %d", p.row+1, len(p.choices))))
	}
	const margins = len("| > ") + len("  ") + len(" |")
	box := area.Center(max(idWidth+aboutWidth+margins, leastWidth), len(p.choices)+4).Box(accent, title...)
	list := box.Center(box.W-2, len(p.choices))
	first := scrollTo(p.row, len(p.choices), list.H)
	for i, c := range p.choices[first:] {
		if name := fmt.Sprintf("%-*s ", idWidth, c.ID); first+i == p.row {
			list.Print(0, i, selected.Text("▸ "+name), plain.Text(" "+c.About))
		} else {
			list.Print(0, i, plain.Text("  "+name), muted.Text(" "+c.About))
		}
	}
}
