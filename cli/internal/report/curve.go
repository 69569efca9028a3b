package report

import (
	"slices"
	"sort"

	"github.com/ppotui/ppotui/cli/internal/estimate"
	"github.com/ppotui/ppotui/logging/tfevents"
)

// curveSteps is how many equal stretches a mean curve has.
const curveSteps = 100

var curveBootstrap = estimate.Bootstrap{Resamples: 2000}

// curvePoint is the mean, at one step, of the runs that cover it.
type curvePoint struct {
	step float64
	runs int
	estimate.Estimate
}

// meanCurve averages runs that may have logged at different steps, and to different lengths.
// Their points must be usable, and none may be without any.
func meanCurve(runs [][]tfevents.Point) (curve []curvePoint) {
	var end int64
	for _, points := range runs {
		end = max(end, points[len(points)-1].Step)
	}
	stretches := min(curveSteps, max(end, 1))
	width := max(float64(end), 1) / float64(stretches)
	lines := make([]polyline, len(runs))
	for i, points := range runs {
		lines[i] = smooth(points, width)
	}

	for i := range stretches + 1 {
		step := float64(end) * float64(i) / float64(stretches)
		var values []float64
		for j, points := range runs {
			// A run's last episode seldom ends at its last step, so it gets a stretch of grace.
			if float64(points[0].Step) <= step && step < float64(points[len(points)-1].Step)+width {
				values = append(values, lines[j].at(step))
			}
		}
		isRepeat := len(curve) > 0 && curve[len(curve)-1].step == step
		if len(values) > 0 && !isRepeat {
			curve = append(curve, curvePoint{step: step, runs: len(values), Estimate: curveBootstrap.Mean(values)})
		}
	}
	return withoutRaggedEnds(curve, len(runs))
}

// withoutRaggedEnds drops the few points at either end that some runs miss, since episodes
// end at different steps. A longer stretch with fewer runs stays.
func withoutRaggedEnds(curve []curvePoint, runs int) []curvePoint {
	const mostDropped = curveSteps / 20
	hasAll := func(p curvePoint) bool { return p.runs == runs }
	first := slices.IndexFunc(curve, hasAll)
	if first < 0 {
		return curve
	}
	end := len(curve)
	for !hasAll(curve[end-1]) {
		end--
	}
	if len(curve)-end <= mostDropped {
		curve = curve[:end]
	}
	if first <= mostDropped {
		curve = curve[first:]
	}
	return curve
}

// polyline is a curve of straight lines, in order of step.
type polyline []vertex

type vertex struct{ step, value float64 }

// smooth replaces the points around each multiple of a width with their mean.
func smooth(points []tfevents.Point, width float64) (line polyline) {
	binOf := func(p tfevents.Point) int { return int(float64(p.Step)/width + 0.5) }
	for len(points) > 0 {
		n := sort.Search(len(points), func(i int) bool { return binOf(points[i]) > binOf(points[0]) })
		var steps float64
		for _, p := range points[:n] {
			steps += float64(p.Step)
		}
		line = append(line, vertex{steps / float64(n), meanValue(points[:n])})
		points = points[n:]
	}
	return line
}

// at returns the value at a step. Beyond either end, the line is level.
func (line polyline) at(step float64) float64 {
	next := sort.Search(len(line), func(i int) bool { return line[i].step > step })
	if next == 0 {
		return line[0].value
	}
	a := line[next-1]
	if next == len(line) {
		return a.value
	}
	b := line[next]
	return a.value + (b.value-a.value)*(step-a.step)/(b.step-a.step)
}

// meanValue is NaN for no points.
func meanValue(points []tfevents.Point) float64 {
	var sum float64
	for _, p := range points {
		sum += p.Value
	}
	return sum / float64(len(points))
}

func usable(points []tfevents.Point) []tfevents.Point {
	return filter(points, func(p tfevents.Point) bool { return isUsable(p.Value) })
}
