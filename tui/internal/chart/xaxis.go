package chart

import (
	"iter"
	"math"
	"time"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

// xAxis maps steps or seconds, from 0 to end, to dots.
type xAxis struct {
	end    float64
	endDot float64
	// labels stand columnsPerTick apart, with the first at 0.
	labels         []string
	columnsPerTick int
}

// unlabelledXAxis returns an axis that fills some columns.
func unlabelledXAxis(end float64, columns int) xAxis {
	return xAxis{end: end, endDot: float64(max(columns*dotsAcross-1, 0))}
}

// labelledXAxis returns an axis whose ticks are a whole number of columns apart. To that end it
// may leave a few of the columns unused.
func labelledXAxis(end float64, columns int, seconds bool) xAxis {
	const roomyColumnsPerTick, leastGap = 12, 2
	mostIntervals := max(columns/roomyColumnsPerTick, 4)
	for step := range tickSteps(end/float64(mostIntervals), seconds) {
		if step > end {
			break
		}
		var labels []string
		widest := 0
		for i := range int(end/step+1e-9) + 1 {
			labels = append(labels, xLabel(float64(i)*step, seconds))
			widest = max(widest, len(labels[i]))
		}
		// Both the end of the axis and the right half of the last label must fit.
		lastColumn := columns - 1
		lastTick := len(labels) - 1
		columnsPerTick := min(int(float64(lastColumn)*step/end), (lastColumn-len(labels[lastTick])/2)/lastTick)
		if columnsPerTick >= widest+leastGap {
			endDot := end / step * float64(columnsPerTick*dotsAcross)
			return xAxis{end: end, endDot: endDot, labels: labels, columnsPerTick: columnsPerTick}
		}
	}
	// There is room for the two ends at most.
	last := xLabel(end, seconds)
	column := columns - 1 - len(last)/2
	axis := xAxis{end: end, endDot: float64(max(column, 0) * dotsAcross), labels: []string{xLabel(0, seconds)}}
	if last != axis.labels[0] && column >= len(last)+leastGap {
		axis.labels = append(axis.labels, last)
		axis.columnsPerTick = column
	}
	return axis
}

// clockSteps are the round durations up to a day, in seconds.
var clockSteps = []float64{1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1200, 1800, 3600, 7200, 10800, 21600, 43200}

// tickSteps yields the whole, round distances between ticks, in order, from a least one up.
func tickSteps(least float64, seconds bool) iter.Seq[float64] {
	const day = 86400
	return func(yield func(float64) bool) {
		unit := 1.0
		if seconds {
			for _, step := range clockSteps {
				if step >= least && !yield(step) {
					return
				}
			}
			unit = day
		}
		for units := range roundNumbers(max(least/unit, 1)) {
			if units == math.Trunc(units) && !yield(units*unit) {
				return
			}
		}
	}
}

func xLabel(value float64, seconds bool) string {
	if seconds {
		return format.Clock(time.Duration(value * float64(time.Second)))
	}
	return format.Compact(value)
}

func (a *xAxis) dot(value float64) int { return int(min(max(value/a.end, 0), 1)*a.endDot + 0.5) }

func (a *xAxis) column(value float64) int { return a.dot(value) / dotsAcross }

// draw centres each label under its tick, on a line whose column origin is under 0.
func (a *xAxis) draw(line screen.Area, origin int) {
	for i, label := range a.labels {
		x := max(origin+i*a.columnsPerTick-(len(label)-1)/2, 0)
		line.Sub(x-1, 0, len(label)+2, 1).Clear() // A marker beside it would read as part of it.
		line.Print(x, 0, axisStyle.Text(label))
	}
}
