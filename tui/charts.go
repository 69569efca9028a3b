package tui

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/logging/history"
	"github.com/ppotui/ppotui/tui/internal/chart"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

const (
	noSelection = -1
	noCursor    = -1.0
)

// smoothings are the weights that an average gives to the past, as in TensorBoard.
var smoothings = [...]float64{0.8, 0.95, 0.99, 0}

// chartView is how all charts are shown.
type chartView struct {
	smoothingIndex int
	log, byTime    bool
	// cursor is a share of the x axis.
	cursor   float64
	selected int // among the page's charts
	zoomed   bool
}

func newChartView() chartView { return chartView{cursor: noCursor, selected: noSelection} }

func (v *chartView) smoothing() float64 { return smoothings[v.smoothingIndex] }
func (v *chartView) cycleSmoothing()    { v.smoothingIndex = (v.smoothingIndex + 1) % len(smoothings) }
func (v *chartView) toggleZoom()        { v.zoomed, v.selected = !v.zoomed, max(v.selected, 0) }

// x returns where a run's step lies on the x axis.
func (v *chartView) x(run *history.Run, step float64) float64 {
	if v.byTime {
		return run.Clock.Interpolate(step)
	}
	return step
}

func (v *chartView) describeX(x float64) string {
	if v.byTime {
		return format.Clock(time.Duration(x * float64(time.Second)))
	}
	return "step " + format.Compact(math.Round(x))
}

// points returns a run's curve, smoothed.
func (v *chartView) points(run *history.Run, tag string) []chart.Point {
	series := run.Curves[tag]
	if series == nil {
		return nil
	}
	keep := v.smoothing()
	if strings.HasPrefix(tag, "eval/") || tag == "charts/learning_rate" || tag == "charts/update" {
		keep = 0 // These have few points, or no noise.
	}
	points := make([]chart.Point, len(series.Buckets))
	var sum, weight float64
	for i := range points {
		b := &series.Buckets[i]
		points[i] = chart.Point{X: v.x(run, b.Step()), Y: math.NaN(), Low: b.Min, High: b.Max, Broken: b.Finite < b.Count}
		if b.Finite > 0 {
			sum, weight = keep*sum+b.Mean(), keep*weight+1
			points[i].Y = sum / weight
		}
	}
	return points
}

// reading returns a run's value under the cursor, or its latest, unsmoothed.
func (m *model) reading(run *history.Run, tag string) float64 {
	series := run.Curves[tag]
	if m.charts.cursor == noCursor || series == nil || len(series.Buckets) == 0 {
		return series.Value()
	}
	xMax := m.xMax()
	x := m.charts.cursor * xMax
	if x > m.charts.x(run, float64(run.LastStep()))+xMax/float64(m.width) {
		return math.NaN()
	}
	distance := func(b history.Bucket) float64 { return math.Abs(m.charts.x(run, b.Step()) - x) }
	nearest := slices.MinFunc(series.Buckets, func(a, b history.Bucket) int { return cmp.Compare(distance(a), distance(b)) })
	return nearest.Mean()
}

// runs returns the runs on the charts, the one in the cockpit first.
func (m *model) runs() []*history.Run {
	if m.run == nil {
		return m.others
	}
	return append([]*history.Run{m.run}, m.others...)
}

// reach returns how far the runs go on the x axis.
func (m *model) reach() (x float64) {
	for _, run := range m.runs() {
		x = max(x, m.charts.x(run, float64(run.LastStep())))
	}
	return x
}

// xMax grows in jumps, so that most frames change only the tips of the curves.
func (m *model) xMax() float64 {
	reach := m.reach()
	if m.run != nil && !m.charts.byTime {
		if last := float64(m.run.Status.Timeline.Now.LastStep()); reach <= last {
			return min(chart.RoundUp(reach), last)
		}
	}
	if m.still || m.run != nil && m.complete() {
		return max(reach, 1)
	}
	return chart.RoundUp(reach)
}

func (m *model) moveCursor(by int) {
	end := m.reach() / m.xMax()
	if m.charts.cursor == noCursor {
		m.charts.cursor = end
		return
	}
	m.charts.cursor = min(max(m.charts.cursor+float64(by)/float64(m.width), 0), end)
}

var runColors = [...]screen.Color{screen.Blue, screen.Amber, screen.Green, screen.Pink, screen.Teal, screen.Purple, screen.Red, screen.Olive}

// runLabel tells runs apart where there is no colour.
func runLabel(i int) screen.Span {
	return screen.Style{Color: runColors[i%len(runColors)], Bold: true}.Text(strconv.Itoa(i + 1))
}

// look is how a well-known tag is shown.
type look struct {
	title string
	color screen.Color
}

// successTag is the statistic that shares the Overview with the return, where a task has it.
const successTag = "env/success_rate"

var looks = map[string]look{
	protocol.TagReturn:            {"Return", screen.Blue},
	successTag:                    {"Success rate", screen.Green},
	protocol.TagKL:                {"KL", screen.Purple},
	protocol.TagDivergence:        {"KL to the start", screen.Purple},
	protocol.TagClipFraction:      {"Clipfrac", screen.Pink},
	protocol.TagExplainedVariance: {"Expl. var", screen.Teal},
	protocol.TagSPS:               {"SPS", screen.Green},
	protocol.TagLength:            {"Episode length", screen.Blue},
	protocol.TagEntropy:           {"Entropy", screen.Purple},
	"losses/value_loss":           {"Value loss", screen.Teal},
	"charts/learning_rate":        {"Learning rate", screen.Olive},
}

// drawChart draws a tag's curves in a box.
func (m *model) drawChart(area screen.Area, tag string, chosen bool) {
	runs := m.runs()
	c := chart.Chart{XMax: m.xMax(), Seconds: m.charts.byTime, Log: m.charts.log, Cursor: math.NaN()}
	if m.charts.cursor != noCursor {
		c.Cursor = m.charts.cursor * c.XMax
	}
	if tag == protocol.TagExplainedVariance {
		c.Floor = -1
	}
	for n, run := range slices.Backward(runs) {
		curve := chart.Curve{Points: m.charts.points(run, tag), Color: cmp.Or(looks[tag].color, screen.Blue), Spread: true}
		if len(runs) > 1 {
			label := runLabel(n)
			curve.Color, curve.Label, curve.Spread = label.Style.Color, label.Text, m.charts.smoothing() == 0
		}
		c.Curves = append(c.Curves, curve)
	}
	if curves := m.agentCurves(tag); curves != nil {
		c.Curves = curves
	}
	if m.run != nil {
		m.mark(&c, tag, area.W >= 45 && area.H >= 10)
	}

	frame := border
	if chosen {
		frame = accent
	}
	title, footer := m.chartTitle(area, tag, chosen)
	edge := area.Row(area.H - 1).Pad(1)
	if agents, values := m.agents(tag), m.agentValues(tag); agents != nil && m.isLarge(tag) {
		footer = agentLegend(edge, agents, values)
	} else if more := slices.Concat(title, values); area.Width(more...) <= area.W-frameWidth {
		title = more
	}
	c.Draw(area.Box(frame, title...))
	edge.Print(0, 0, footer...)
}

// isLarge reports whether a tag's chart is one that the page is about.
func (m *model) isLarge(tag string) bool {
	return m.charts.zoomed || m.page == overviewPage && (tag == protocol.TagReturn || slices.Contains(headlineTags, tag))
}

// frameWidth is the columns of a box's top that its title cannot have.
const frameWidth = 4

// chartTitle returns a chart's title, and a footer with the groups of a tag that is too long for it.
func (m *model) chartTitle(area screen.Area, tag string, chosen bool) (title, footer []screen.Span) {
	var values []screen.Span
	runs := m.runs()
	for n, run := range runs {
		value := strong.Text(" " + format.Number(m.reading(run, tag)))
		if tag == protocol.TagSPS {
			value.Text = " " + format.Compact(m.reading(run, tag))
		}
		if len(runs) > 1 {
			value.Style = runLabel(n).Style
		}
		if n > 0 && area.Width(append(values, value)...)+min(len(tag), 12) > area.W-frameWidth {
			break
		}
		values = append(values, value)
	}

	name, room := plain.Text(tag), area.W-frameWidth-area.Width(values...)
	if l, known := looks[tag]; known && m.page != metricsPage {
		name.Text = l.title
	} else if area.Width(name) > room {
		cut := strings.LastIndex(tag, "/") + 1
		if name.Text = area.Shorten(tag[cut:], room); cut > 0 {
			footer = []screen.Span{muted.Text(" " + area.Tail(tag[:cut], area.W-frameWidth) + " ")}
		}
	}
	if chosen {
		name.Style = selected
	}
	title = append([]screen.Span{name}, values...)
	if m.run == nil || tag != protocol.TagReturn || m.charts.cursor != noCursor {
		return title, footer
	}
	for _, figure := range []struct {
		name  string
		value float64
	}{{"best eval", m.run.Status.BestEval}, {"last 100", m.run.Status.Return}} {
		more := slices.Concat(title, []screen.Span{muted.Text("   " + figure.name + " "), plain.Text(format.Number(figure.value))})
		if !math.IsNaN(figure.value) && area.Width(more...) <= area.W-frameWidth {
			title = more
		}
	}
	return title, footer
}

// mark adds the run's edits to a chart, and its checkpoints and evaluations to a large one.
func (m *model) mark(c *chart.Chart, tag string, large bool) {
	for i := range m.run.Journal {
		e := &m.run.Journal[i]
		x := m.charts.x(m.run, float64(e.Step))
		switch {
		case e.Superseded:
		case e.Kind == protocol.NoteEdit && large:
			c.Rules = append(c.Rules, chart.Rule{X: x, Label: caution.Text(e.Text)})
		case e.Kind == protocol.NoteEdit:
			c.Rules = append(c.Rules, chart.Rule{X: x, Label: caution.Text("")})
		case e.Kind == protocol.NoteCheckpoint && large:
			c.Markers = append(c.Markers, chart.Marker{X: x, Y: math.NaN(), Symbol: '▴', Style: border})
		}
	}
	if tag == protocol.TagReturn {
		for _, p := range m.charts.points(m.run, protocol.TagEvalReturn) {
			c.Markers = append(c.Markers, chart.Marker{X: p.X, Y: p.Y, Symbol: '◆', Style: good})
		}
	}
}
