package tui

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/ppotui/ppotui/internal/format"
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
func (v *chartView) toggleLog()         { v.log = !v.log }
func (v *chartView) toggleTime()        { v.byTime = !v.byTime }

func (v *chartView) toggleZoom() {
	v.zoomed = !v.zoomed
	v.selected = max(v.selected, 0)
}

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

// curve returns a run's curve for a tag, which has no points if the run lacks it.
func (v *chartView) curve(run *history.Run, tag string, color screen.Color) chart.Curve {
	curve := chart.Curve{Color: color, Smoothing: v.smoothing(), Extremes: true}
	if strings.HasPrefix(tag, "eval/") || tag == learningRateTag {
		curve.Smoothing = 0 // These have few points, or no noise.
	}
	series := run.Curves[tag]
	if series == nil {
		return curve
	}
	curve.Points = make([]chart.Point, len(series.Buckets))
	for i := range series.Buckets {
		b := &series.Buckets[i]
		curve.Points[i] = chart.Point{X: v.x(run, b.Step()), Y: b.Mean(), Low: b.Min, High: b.Max, Broken: b.Finite < b.Count}
	}
	return curve
}

// reading returns a run's value under the cursor, or its latest, unsmoothed.
func (m *model) reading(run *history.Run, tag string) float64 {
	series := run.Curves[m.tagFor(run, tag)]
	if m.charts.cursor == noCursor || series == nil || len(series.Buckets) == 0 {
		return series.Value()
	}
	xMax := m.xMax()
	x := m.charts.cursor * xMax
	oneColumn := xMax / float64(m.width)
	if x > m.charts.x(run, float64(run.LastStep()))+oneColumn {
		return math.NaN()
	}
	distance := func(b history.Bucket) float64 { return math.Abs(m.charts.x(run, b.Step()) - x) }
	nearer := func(a, b history.Bucket) int { return cmp.Compare(distance(a), distance(b)) }
	nearest := slices.MinFunc(series.Buckets, nearer)
	return nearest.Mean()
}

// lastX returns how far the runs go on the x axis.
func (m *model) lastX() (x float64) {
	for _, run := range m.runs() {
		x = max(x, m.charts.x(run, float64(run.LastStep())))
	}
	return x
}

// xMax returns the end of the x axis. It grows in jumps, so that most frames change only the
// tips of the curves.
func (m *model) xMax() float64 {
	lastX := m.lastX()
	if m.run != nil && !m.charts.byTime {
		if total := float64(m.run.Status.Timeline.Now.LastStep()); lastX <= total {
			return min(chart.RoundUp(lastX), total)
		}
	}
	if m.printed || m.run != nil && m.complete() {
		return max(lastX, 1)
	}
	return chart.RoundUp(lastX)
}

// moveCursor puts the cursor at the curves' end, if there is none yet.
func (m *model) moveCursor(by int) {
	end := m.lastX() / m.xMax()
	if m.charts.cursor == noCursor {
		m.charts.cursor = end
		return
	}
	m.charts.cursor = min(max(m.charts.cursor+float64(by)/float64(m.width), 0), end)
}
