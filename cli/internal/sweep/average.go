package sweep

import (
	"maps"
	"math"

	"github.com/ppotui/ppotui/logging/history"
)

// bins is how many stretches of steps an average has: a dot each on a wide chart.
const bins = 256

// binned is a curve with a bucket for each stretch, in which a run counts as one point.
type binned [bins]history.Bucket

// average sums the curves of runs in memory that does not grow with their number.
type average struct {
	lastStep int64
	runs     int
	curves   map[string]*binned
	clock    binned
}

func newAverage(lastStep int64) *average {
	return &average{lastStep: lastStep, curves: map[string]*binned{}}
}

func (a *average) clone() *average {
	clone := *a
	clone.curves = maps.Clone(a.curves)
	for tag, curve := range clone.curves {
		clone.curves[tag] = new(*curve)
	}
	return &clone
}

func (a *average) add(run *history.Run) {
	if len(run.Curves) == 0 {
		return
	}
	a.runs++
	a.clock.add(&run.Clock, a.lastStep)
	for tag, series := range run.Curves {
		if a.curves[tag] == nil {
			a.curves[tag] = new(binned)
		}
		a.curves[tag].add(series, a.lastStep)
	}
}

func (c *binned) add(series *history.Series, lastStep int64) {
	binOf := func(b *history.Bucket) int { return int(min(max(b.Step()/float64(lastStep)*bins, 0), bins-1)) }
	var run binned // this run's own points, pooled
	for _, b := range series.Buckets {
		own := &run[binOf(&b)]
		if own.Count == 0 {
			own.First = b.First
		}
		own.Last = b.Last
		own.Count++
		own.Finite += b.Finite
		own.Sum += b.Sum
	}
	for bin := range run {
		if run[bin].Finite > 0 {
			addMean(&c[bin], &run[bin])
		}
	}
}

// addMean adds the mean of one run's bucket to the runs' bucket, as one point.
func addMean(runs, own *history.Bucket) {
	mean := own.Mean()
	if runs.Count == 0 {
		*runs = history.Bucket{First: own.First, Min: mean, Max: mean}
	}
	runs.First, runs.Last = min(runs.First, own.First), max(runs.Last, own.Last)
	runs.Min, runs.Max = min(runs.Min, mean), max(runs.Max, mean)
	runs.Count++
	runs.Finite++
	runs.Sum += mean
}

func (c *binned) series() *history.Series {
	s := &history.Series{Stride: 1, Latest: math.NaN()}
	for _, b := range c {
		if b.Count > 0 {
			s.Buckets = append(s.Buckets, b)
			s.Latest = b.Mean()
		}
	}
	return s
}

// run returns, at each step, the mean of the runs that have reached it.
func (a *average) run(name string) *history.Run {
	run := &history.Run{Name: name, Curves: map[string]*history.Series{}, Clock: *a.clock.series()}
	for tag, curve := range a.curves {
		run.Curves[tag] = curve.series()
	}
	return run
}
