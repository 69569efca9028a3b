package chart

import (
	"math"
	"strconv"
	"strings"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

// yAxis maps values to rows. A label can stand only in the middle of a row, so the scale is made
// from the ticks: they are a whole number of rows apart, and each lies exactly at its label.
type yAxis struct {
	// log says that step and the rows count powers of ten.
	log bool
	// step is the difference between two ticks, which are rowsPerTick rows apart.
	step        float64
	rowsPerTick int
	// The chart shows rows rows, from bottomRow up. Row 0 is the one with zero in its middle.
	bottomRow, rows int
}

// overhang is how far a row's outer dots are from its middle, in rows.
const overhang = (dotsDown - 1) / 2.0 / dotsDown

// newYAxis returns the finest axis with round ticks that covers an interval, which is of
// logarithms if log is set.
func newYAxis(values interval, log bool, rows int) yAxis {
	values = widenIfFlat(values, log)
	rows = max(rows, 2)
	// These bound the rows between two ticks.
	closest := min(2, rows-1)
	furthest := min(5, rows-1)
	if rows > 30 {
		closest, furthest = 4, 10
	}
	finest := values.width() / float64(rows)
	if log {
		finest = max(finest, 1)
	}

	best := yAxis{step: math.Inf(1), rowsPerTick: 1}
	for rowsPerTick := closest; rowsPerTick < rows; rowsPerTick++ {
		for step := range roundNumbers(finest) {
			axis := yAxis{log: log, step: step, rowsPerTick: rowsPerTick, rows: rows}
			// A logarithmic axis has no ticks within a power of ten, however tall that is.
			tooSparse := rowsPerTick > furthest && (!log || step > 1)
			if tooSparse || axis.rowHeight() > best.rowHeight() {
				break
			}
			if log && step != math.Trunc(step) {
				continue
			}
			fits := axis.place(values)
			if fits {
				best = axis
			}
		}
	}
	return best
}

// widenIfFlat gives a range to values that differ by no more than float32's rounding.
func widenIfFlat(values interval, log bool) interval {
	const tiny = 1e-300
	switch {
	case values.width() > max(1e-6*values.magnitude(), tiny) || log:
		return values
	case values.magnitude() < 100*tiny:
		return interval{0, 1}
	}
	return values.fence(values.magnitude() / 10)
}

// rowHeight returns the difference between two rows' values.
func (a *yAxis) rowHeight() float64 { return a.step / float64(a.rowsPerTick) }

// place looks for a bottom row from which the axis covers values and has enough ticks, and
// reports whether there is one. A tick's row is preferred, since the scale then seldom moves.
func (a *yAxis) place(values interval) bool {
	const rowsForThreeTicks = 7
	leastIntervals := 1
	if a.rows >= rowsForThreeTicks && !a.log {
		leastIntervals = 2
	}
	lowest := int(math.Floor(values.low/a.rowHeight() + overhang))
	highest := int(math.Ceil(values.high/a.rowHeight() - overhang))
	for _, bottom := range [...]int{lowest - a.rowsAboveTick(lowest), lowest} {
		a.bottomRow = bottom
		top := bottom + a.rows - 1
		topTick := top - a.rowsAboveTick(top)
		if highest <= top && topTick-leastIntervals*a.rowsPerTick >= bottom {
			return true
		}
	}
	return false
}

// rowsAboveTick returns how far a row is above the nearest tick at or below it.
func (a *yAxis) rowsAboveTick(row int) int {
	return (row%a.rowsPerTick + a.rowsPerTick) % a.rowsPerTick
}

// dot returns how many dots below the top a value lies, which may be outside the chart. It is NaN
// for a value that the axis has no place for.
func (a *yAxis) dot(value float64) float64 {
	if a.log {
		if value <= 0 {
			return math.NaN()
		}
		value = math.Log10(value)
	}
	topDot := float64(a.bottomRow+a.rows-1) + overhang
	return (topDot - value/a.rowHeight()) * dotsDown
}

// ticks returns each tick's line, counted from the top, and its value.
func (a *yAxis) ticks() (lines []int, values []float64) {
	for line := range a.rows {
		row := a.bottomRow + a.rows - 1 - line
		if a.rowsAboveTick(row) != 0 {
			continue
		}
		value := float64(row/a.rowsPerTick) * a.step
		if a.log {
			value = math.Pow(10, value)
		}
		lines = append(lines, line)
		values = append(values, value)
	}
	return lines, values
}

// draw draws the axis at the left of an area, and returns the columns that it takes.
func (a *yAxis) draw(area screen.Area) int {
	const leastPlotWidth = 8
	lines, values := a.ticks()
	labels := tickLabels(values)
	width := 0
	for _, label := range labels {
		width = max(width, len(label))
	}
	if area.W < width+leastPlotWidth {
		return 0
	}
	numbers, rest := area.SplitX(width)
	rest.Column(0).Fill("│", axisStyle)
	for i, line := range lines {
		numbers.PrintRight(line, axisStyle.Text(labels[i]))
		rest.Set(0, line, "┤", axisStyle)
	}
	return width + 1
}

// tickLabels writes round numbers exactly: in the usual short form if that has enough digits
// for all of them, and otherwise with as many as they need.
func tickLabels(values []float64) []string {
	const shortDigits = 3
	var digits, decimals int
	var largest float64
	for _, value := range values {
		count, exponent := significantDigits(value)
		digits = max(digits, count)
		decimals = max(decimals, count-1-exponent)
		largest = max(largest, math.Abs(value))
	}
	labels := make([]string, len(values))
	for i, value := range values {
		switch {
		case digits <= shortDigits:
			labels[i] = format.Compact(value)
		case largest >= 1e-3 && largest < 1e9:
			labels[i] = strconv.FormatFloat(value, 'f', decimals, 64)
		default:
			labels[i] = strconv.FormatFloat(value, 'e', digits-1, 64)
		}
	}
	return labels
}

// significantDigits returns how many digits a round number has, and the first one's power of ten.
func significantDigits(value float64) (count, exponent int) {
	const trustedDecimals = 11 // Later ones are rounding error.
	mantissa, power, _ := strings.Cut(strconv.FormatFloat(math.Abs(value), 'e', trustedDecimals, 64), "e")
	exponent, _ = strconv.Atoi(power) // Infinity has none.
	return len(strings.TrimRight(strings.Replace(mantissa, ".", "", 1), "0")), exponent
}
