package tui

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/logging/history"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

const (
	chartsPerRow = 4
	// tallWindow is the least height at which the side has room for how the run is set up.
	tallWindow = 30
)

// headlineTags are those that only some runs have, and that then go under the return.
var headlineTags = []string{successTag, protocol.TagDivergence}

// overviewTags returns the large charts' tags, and then each row of small ones'.
func (m *model) overviewTags() []string {
	const heightForTwoRows = 48
	tags := []string{protocol.TagReturn, protocol.TagKL, protocol.TagClipFraction, protocol.TagExplainedVariance, protocol.TagSPS}
	if m.height >= heightForTwoRows {
		tags = append(tags, protocol.TagLength, protocol.TagEntropy, "losses/value_loss", "charts/learning_rate")
	}
	if m.sweep != nil && m.sweep.Curve != "" && m.sweep.Curve != protocol.TagReturn {
		return slices.Insert(tags, 0, m.sweep.Curve) // The return goes under it.
	}
	logged := slices.DeleteFunc(slices.Clone(headlineTags), func(tag string) bool {
		return !slices.ContainsFunc(m.runs(), func(run *history.Run) bool { return run.Curves[tag] != nil })
	})
	if len(logged) > 1 { // Only one fits under the return.
		tags[slices.Index(tags, protocol.TagClipFraction)] = logged[1]
	}
	if len(logged) > 0 {
		return slices.Insert(tags, 1, logged[0])
	}
	// Another trainer's logs may have none of our tags, and then show their own.
	if all := m.allTags(); m.run == nil && len(all) > 0 && !slices.ContainsFunc(tags, func(tag string) bool { return slices.Contains(all, tag) }) {
		return all[:min(len(all), len(tags))]
	}
	return tags
}

func (m *model) drawOverview(body screen.Area) {
	tags, large := m.tags(), 1
	if len(tags) > 1 && (slices.Contains(headlineTags, tags[1]) || m.sweep != nil && tags[1] == protocol.TagReturn) {
		large = 2
	}
	rows := (len(tags) - large + chartsPerRow - 1) / chartsPerRow
	top, bottom := body.SplitY(body.H - rows*max(body.H/(2+rows), 5))
	for i, tag := range tags[large:] {
		m.drawChart(bottom.Tile(i%chartsPerRow, i/chartsPerRow, chartsPerRow, rows), tag, m.charts.selected == i+large)
	}

	sideWidth := clamp(top.W*3/10, 30, 50)
	if m.sweep != nil { // Its curves are named by their settings.
		sideWidth = clamp(top.W*2/5, 30, 70)
	}
	main, side := top.SplitX(top.W - sideWidth)
	if large == 2 {
		var below screen.Area
		main, below = main.SplitY(main.H - max(main.H*2/5, 4))
		m.drawChart(below, tags[1], m.charts.selected == 1)
	}
	m.drawChart(main, tags[0], m.charts.selected == 0)
	if m.run == nil {
		m.drawLegend(side)
		return
	}
	if len(m.others) > 0 {
		var legend screen.Area
		legend, side = side.SplitY(min(len(m.runs())+2, side.H/3))
		m.drawLegend(legend)
	}
	if network := plain.Text(m.run.Network()); network.Text != "" && m.height >= tallWindow {
		var box screen.Area
		box, side = side.SplitY(min(side.Pad(2).Lines(network)+2, side.H/3))
		box.Box(border, plain.Text("Network")).Pad(1).Wrap(0, network)
	}
	healthHeight := max(len(m.vitals(side.Pad(2)))+3, 5)
	if findings := len(m.run.Status.Health); findings > 0 {
		healthHeight = min(4+4*findings, max(side.H-4, 7))
	}
	values, health := side.SplitY(side.H - healthHeight)
	m.drawSettings(values)
	m.drawHealth(health)
}

func (m *model) drawLegend(area screen.Area) {
	title := plain.Text("Runs")
	if m.grouped {
		title.Text = "Means over seeds"
	}
	inside, runs := area.Box(border, title).Pad(1), m.runs()
	if len(runs) == 0 {
		inside.Print(0, 0, muted.Text("reading…"))
	}
	// With room to spare, each run has a second line.
	lines := 1
	if inside.H >= 2*len(runs) {
		lines = 2
	}
	for i, run := range runs {
		if i == inside.H-1 && i < len(runs)-1 {
			inside.Print(0, i, muted.Text(fmt.Sprintf("and %d more", len(runs)-i)))
			return
		}
		value, label := strong.Text(" "+format.Number(m.reading(run, m.tags()[0]))), runLabel(i)
		x, end := inside.Print(0, i*lines, label, label.Style.Text(" ━ ")), inside.W
		if lines == 1 {
			end = inside.PrintRight(i, value)
		} else {
			inside.Print(x, i*lines+1, muted.Text("step "+format.Compact(float64(run.LastStep()))))
			inside.PrintRight(i*lines+1, value)
		}
		inside.Print(x, i*lines, plain.Text(inside.Shorten(cmp.Or(run.Name, "this run"), end-x)))
	}
}

// liveSettings returns those that may be edited, the most often edited first.
func liveSettings() []*settings.Setting {
	first := []string{settings.LearningRate, "clip-coef", "ent-coef", "target-kl", "gamma", "gae-lambda", "update-epochs", "num-minibatches", "vf-coef"}
	live := slices.DeleteFunc(settings.All(), func(s *settings.Setting) bool { return s.Change != settings.Live })
	rank := func(s *settings.Setting) uint { return uint(slices.Index(first, s.Name)) } // The rest wrap round to last.
	slices.SortStableFunc(live, func(a, b *settings.Setting) int { return cmp.Compare(rank(a), rank(b)) })
	return live
}

func (m *model) drawSettings(area screen.Area) {
	if area.H < 3 {
		return
	}
	inside, status := area.Box(border, plain.Text("Hyperparameters")).Pad(1), m.run.Status
	config, shown := status.Settings(), liveSettings()
	klCoef := settings.Find(settings.KLCoef)
	if shown = slices.DeleteFunc(shown, func(s *settings.Setting) bool { return s == klCoef }); config.InitFrom != "" {
		shown = slices.Insert(shown, 1, klCoef)
	}
	// Where not all fit, the edited ones stay.
	for i := len(shown) - 1; i > 0 && len(shown) > inside.H; i-- {
		if !slices.Contains(status.Edited, shown[i].Name) {
			shown = slices.Delete(shown, i, i+1)
		}
	}
	for y, s := range shown {
		value := []screen.Span{plain.Text(settings.Brief(s.Get(&config))), plain.Text("  ")}
		if s.Name == settings.LearningRate && config.AnnealLR {
			value[1] = muted.Text(" ↘")
		}
		name := []screen.Span{muted.Text(s.Name)}
		if slices.Contains(status.Edited, s.Name) {
			value[0].Style, name = caution, append(name, caution.Text("*"))
		}
		names, _ := inside.SplitX(inside.PrintRight(y, value...) - 1)
		names.Print(0, y, name...)
	}
}

// vitals returns the lines that say where the time goes, and on what device.
func (m *model) vitals(inside screen.Area) (lines [][]screen.Span) {
	s := m.run.Status
	percent := func(share float64) screen.Span { return plain.Text(fmt.Sprintf("%.0f%%", 100*share)) }
	if s.SPS > 0 {
		lines = append(lines, []screen.Span{muted.Text("collect "), percent(s.CollectShare), muted.Text("  learn "), percent(1 - s.CollectShare)})
		if s.CPU > 0 && s.State == protocol.Training {
			lines = append(lines, []screen.Span{muted.Text("cpu "), percent(s.CPU)})
		}
	}
	if g := s.GPU; g != nil {
		lines = append(lines, []screen.Span{muted.Text("gpu "), percent(g.Busy), plain.Text("  " + format.Number(g.Used/(1<<30))), muted.Text(" / " + format.Bytes(g.Total))})
	}
	// A low window leaves this to the header and the journal.
	if s.DeviceReason != "" && m.height >= tallWindow {
		for _, line := range inside.Wrapped(muted.Text(s.Device + ": " + s.DeviceReason)) {
			lines = append(lines, []screen.Span{muted.Text(line)})
		}
	}
	return lines
}

func (m *model) drawHealth(area screen.Area) {
	s := m.run.Status
	frame := border
	if len(s.Health) > 0 {
		frame = caution
	}
	inside := area.Box(frame, plain.Text("Health")).Pad(1)
	if s.Host != "" {
		inside.Wrap(0, muted.Text("shown only on "+s.Host+"; the journal has its warnings"))
		return
	}
	if s.PID == 0 {
		inside.Wrap(0, muted.Text("not checked, since no trainer is running; the journal has its warnings"))
		return
	}
	if len(s.Health) == 0 {
		inside.Print(0, 0, good.Text("✓ nothing to worry about"))
		for y, line := range m.vitals(inside) {
			inside.Print(0, y+1, line...)
		}
		return
	}

	problems, fix := inside.SplitY(inside.H - 1)
	y := 0
	for _, f := range s.Health {
		y = problems.Wrap(y, caution.Text("! "+f.Problem))
	}
	a := s.Health[0].Fix
	fix.Print(0, 0, selected.Text(" f "), plain.Text(" "+a.Name+" → "), strong.Text(settings.Brief(a.Value)))
}
