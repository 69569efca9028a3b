package chart

import (
	"math"
	"slices"
)

// largestShown keeps the arithmetic of a scale from overflowing.
const largestShown = 1e300

var showable = interval{-largestShown, largestShown}

// interval is the numbers from low to high.
type interval struct{ low, high float64 }

func emptyInterval() interval { return interval{math.Inf(1), math.Inf(-1)} }

func (i interval) empty() bool             { return i.low > i.high }
func (i interval) contains(x float64) bool { return i.low <= x && x <= i.high }
func (i interval) width() float64          { return i.high - i.low }

// magnitude returns the greatest distance from zero.
func (i interval) magnitude() float64 { return max(math.Abs(i.low), math.Abs(i.high)) }

func (i interval) union(other interval) interval {
	return interval{min(i.low, other.low), max(i.high, other.high)}
}

// with returns the least interval that also holds x, which must not be NaN.
func (i interval) with(x float64) interval {
	if x < i.low {
		i.low = x
	}
	if x > i.high {
		i.high = x
	}
	return i
}

// fence returns the interval with a margin on each side. A margin of 0 comes from a curve that
// lies flat at zero. That has no detail for a spike to hide, so nothing is fenced out.
func (i interval) fence(margin float64) interval {
	if margin == 0 {
		return showable
	}
	return interval{max(i.low-margin, -largestShown), min(i.high+margin, largestShown)}
}

// bulk returns the range of a curve without its spikes: the one or two points in a row that lie
// far from the rest. A rise or a collapse lasts longer, and so is within the range. With bursts,
// longer stretches are left out too, if they are very far out and the curve has come back.
func bulk(points []Point, bursts bool) interval {
	isUnusable := func(p Point) bool { return !showable.contains(p.Y) }
	if slices.ContainsFunc(points, isUnusable) {
		points = slices.DeleteFunc(slices.Clone(points), isUnusable)
	}
	if len(points) < medianWindow {
		return rangeWithin(points, showable)
	}

	trend := runningMedian(points)
	usual := showable
	if bursts {
		present := trend[len(trend)-1]
		usual = burstFence(trend).with(present)
	}
	trendRange := usualExtremes(points)
	for _, level := range trend {
		if usual.contains(level) {
			trendRange = trendRange.with(level)
		}
	}

	// The margin is as wide as the trend's range, and a share of its magnitude if the trend is flat.
	// Among few points, such as evaluations, one alone can be a real collapse, so the share is large.
	const fewPoints = 20
	share := 0.1
	if len(points) < fewPoints {
		share = 10
	}
	margin := max(trendRange.width(), share*trendRange.magnitude())
	return rangeWithin(points, trendRange.fence(margin))
}

const medianWindow = 5

// runningMedian returns the median of each [medianWindow] points in a row.
func runningMedian(points []Point) []float64 {
	medians := make([]float64, len(points)-medianWindow+1)
	for i := range medians {
		w := points[i:]
		medians[i] = median([...]float64{w[0].Y, w[1].Y, w[2].Y, w[3].Y, w[4].Y})
	}
	return medians
}

// median is several times faster than sorting. Neither the least nor the greatest of four values
// can be the median of five, so it is the median of the other two and the fifth.
func median(v [medianWindow]float64) float64 {
	a := max(min(v[0], v[1]), min(v[2], v[3]))
	b := min(max(v[0], v[1]), max(v[2], v[3]))
	return max(min(a, b), min(max(a, b), v[4]))
}

// burstFence returns the range between the quartiles, with twice its magnitude on each side.
// Quartiles stay put while bursts take up less than a quarter of a curve.
func burstFence(trend []float64) interval {
	sorted := sortedSample(trend, func(level float64) float64 { return level })
	quarter := len(sorted) / 4
	middle := interval{sorted[quarter], sorted[len(sorted)-1-quarter]}
	return middle.fence(2 * middle.magnitude())
}

// usualExtremes returns the range from the median Low to the median High. When each point stands
// for many values, that is far wider than the trend, and is no spike.
func usualExtremes(points []Point) interval {
	lows := sortedSample(points, func(p Point) float64 { return p.Low })
	highs := sortedSample(points, func(p Point) float64 { return p.High })
	return interval{lows[len(lows)/2], highs[len(highs)/2]}
}

// sortedSample returns the values of evenly spaced items, in order. A sample gives good quantiles,
// and sorting every point would take most of a frame's time.
func sortedSample[T any](items []T, value func(T) float64) []float64 {
	const most = 64
	sample := make([]float64, 0, most)
	for i := 0; i < len(items); i += len(items)/most + 1 {
		sample = append(sample, value(items[i]))
	}
	slices.Sort(sample)
	return sample
}

// rangeWithin returns the range of those of the points' values that lie within a fence.
func rangeWithin(points []Point, fence interval) interval {
	values := emptyInterval()
	for _, p := range points {
		if math.IsNaN(p.Y) {
			continue
		}
		for _, value := range [...]float64{p.Low, p.Y, p.High} {
			if fence.contains(value) {
				values = values.with(value)
			}
		}
	}
	return values
}
