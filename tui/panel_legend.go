package tui

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

var runColors = [...]screen.Color{
	screen.Blue, screen.Amber, screen.Green, screen.Pink, screen.Teal, screen.Purple, screen.Red, screen.Olive,
}

func runColor(i int) screen.Color { return runColors[i%len(runColors)] }

// runLabel is a run's number, which tells it apart where there is no colour.
func runLabel(i int) screen.Span { return runColor(i).Bold.Text(strconv.Itoa(i + 1)) }

// drawLegend lists the runs, each with its reading of a tag.
func (m *model) drawLegend(area screen.Area, tag string) {
	title := "Runs"
	if m.showsMeans() {
		title = "Means over seeds"
	}
	inside := area.Box(border, plain.Text(title)).Pad(1)
	runs := m.runs()
	if len(runs) == 0 {
		inside.Print(0, 0, muted.Text("reading…"))
	}
	linesPerRun := 1
	if inside.H >= 2*len(runs) {
		linesPerRun = 2
	}
	for i, run := range runs {
		if i == inside.H-1 && i < len(runs)-1 {
			inside.Print(0, i, muted.Text(fmt.Sprintf("and %d more", len(runs)-i)))
			return
		}
		value := spans(strong, " "+formatReading(tag, m.reading(run, tag)))
		if m.tagFor(run, tag) != tag {
			value = append(spans(muted, " eval"), value...)
		}
		y := i * linesPerRun
		label := runLabel(i)
		nameAt := inside.Print(0, y, label, label.Style.Text(" ━ "))
		nameEnd := inside.W
		if linesPerRun == 1 {
			nameEnd = inside.PrintRight(y, value...)
		} else {
			inside.Print(nameAt, y+1, muted.Text("step "+format.Compact(float64(run.LastStep()))))
			inside.PrintRight(y+1, value...)
		}
		name := cmp.Or(run.Name, "this run")
		inside.Print(nameAt, y, plain.Text(inside.Shorten(name, nameEnd-nameAt)))
	}
}
