package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

var logo = selected.Text(" ppotui ")

// drawHeader draws the lines above the page, and returns the area below them.
func (m *model) drawHeader(area screen.Area) screen.Area {
	if m.run == nil && m.sweep == nil {
		line, rest := area.SplitY(1)
		x := line.Print(0, 0, logo, strong.Text(" watch "))
		m.drawTabs(line.Pad(1), x)
		return rest
	}
	header, rest := area.SplitY(headerHeight)
	if m.sweep != nil {
		m.drawSweepCounts(header.Row(0))
		m.drawSweepProgress(header.Row(1).Pad(1))
	} else {
		m.drawIdentity(header.Row(0))
		m.drawProgress(header.Row(1).Pad(1))
	}
	m.drawTabs(header.Row(2).Pad(1), 0)
	return rest
}

func stateSpan(state protocol.State) screen.Span {
	switch state {
	case protocol.Training, protocol.Finishing:
		return good.Text("● " + string(state))
	case protocol.Finished:
		return good.Text("✓ " + string(state))
	case protocol.Paused, protocol.Stopped:
		return caution.Text("○ " + string(state))
	default:
		return bad.Text("✗ " + string(state))
	}
}

func (m *model) drawIdentity(line screen.Area) {
	s := m.run.Status
	c := &s.Timeline.Now
	state := []screen.Span{stateSpan(s.State)}
	if progress := m.progress(); progress != nil && progress.Activity == protocol.WarmingUp {
		state[0] = good.Text("● " + string(progress.Activity))
	}
	if s.Host != "" {
		state = append(state, plain.Text(" on "+s.Host))
	}
	if m.readOnly {
		state = append(state, caution.Text(" · read-only"))
	}
	name, _ := line.SplitX(line.W - line.Width(state...) - 4)
	experiment := fmt.Sprintf(" · %s · seed %d", cmp.Or(c.ExpName, c.Preset), c.Seed)
	x := name.Print(0, 0, logo, strong.Text(" "+c.ShortEnv()), muted.Text(experiment))
	x = line.Print(x+3, 0, state...)

	device := muted.Text(fmt.Sprintf("%s ×%d", s.Device, s.Workers))
	if strings.HasPrefix(s.Device, "cuda") {
		device.Text = s.Device // The workers are not the GPU's.
	}
	if s.Ranks > 1 {
		device.Text = fmt.Sprintf("%d ranks · %s", s.Ranks, device.Text)
	}
	if s.Device != "" && x+3 < line.W-8 {
		x = line.Sub(0, 0, line.W-1, 1).Print(x+3, 0, device)
	}
	drawPath(line, x, s.RunDir)
}

// drawPath draws as much of a path as fits to the right of a column.
func drawPath(line screen.Area, x int, path string) {
	if room := line.W - x - 4; room >= 12 {
		line.Pad(1).PrintRight(0, muted.Text(line.Tail(path, room)))
	}
}

func (m *model) drawProgress(line screen.Area) {
	s := m.run.Status
	last := s.Timeline.Now.LastStep()
	figures := []screen.Span{
		strong.Text(fmt.Sprintf("%4.0f%%", format.Percent(s.Step, last))),
		plain.Text(fmt.Sprintf("  %5s", format.Compact(float64(s.Step)))),
		muted.Text(" / " + format.Compact(float64(last))),
		plain.Text("  " + format.Clock(s.Trained)),
	}
	if left, known := s.Remaining(); known && !m.complete() {
		figures = append(figures, muted.Text("  eta "), plain.Text(format.Clock(left)))
	} else if !m.complete() {
		figures = append(figures, muted.Text("  eta -:--"))
	}
	drawBar(line, float64(s.Step)/float64(last), stateSpan(s.State).Style, figures)
}

// drawBar fills a share of what some figures leave of a line.
func drawBar(line screen.Area, share float64, style *screen.Style, figures []screen.Span) {
	figuresAt := line.PrintRight(0, figures...)
	bar, _ := line.SplitX(figuresAt - 1)
	halves := int(min(share, 1) * float64(2*bar.W))
	bar.Fill("─", border)
	bar.Sub(0, 0, halves/2, 1).Fill("━", style)
	if halves%2 == 1 {
		bar.Set(halves/2, 0, "╸", style)
	}
}

// drawTabs draws the pages' names from column x, and at the right what alters the page.
func (m *model) drawTabs(line screen.Area, x int) {
	for i, name := range pageNames[:m.pages()] {
		style := muted
		if page(i) == m.page {
			style = selected
		}
		if !m.printed {
			x = line.Print(x, 0, style.Text(fmt.Sprintf(" %d %s ", i+1, name)))
		}
	}
	_, rest := line.SplitX(x + 1)
	modes := m.modes()
	for len(modes) > 1 && rest.TextWidth(strings.Join(modes, " · ")) > rest.W {
		modes = modes[1:]
	}
	rest.PrintRight(0, muted.Text(strings.Join(modes, " · ")))
}

// modes names what alters the page, the least important first.
func (m *model) modes() (modes []string) {
	if onCharts(m) {
		c := &m.charts
		modes = append(modes, "no smoothing")
		if weight := c.smoothing(); weight > 0 {
			modes[0] = fmt.Sprint("smoothing ", weight)
		}
		if c.log {
			modes = append(modes, "log")
		}
		if c.byTime {
			modes = append(modes, "time")
		}
		if c.cursor != noCursor {
			modes = append(modes, "at "+c.describeX(c.cursor*m.xMax()))
		}
	}
	if m.filter != "" && slices.Contains([]page{metricsPage, journalPage}, m.page) {
		modes = append(modes, "/"+m.filter)
	}
	return modes
}
