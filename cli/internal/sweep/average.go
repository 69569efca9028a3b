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
	for rest := series.Buckets; len(rest) > 0; {
		at, own := binOf(&rest[0]), history.Bucket{First: rest[0].First}
		for ; len(rest) > 0 && binOf(&rest[0]) == at; rest = rest[1:] {
			own.Last, own.Finite, own.Sum = rest[0].Last, own.Finite+rest[0].Finite, own.Sum+rest[0].Sum
		}
		if own.Finite == 0 {
			continue
		}
		b, mean := &c[at], own.Mean()
		if b.Count == 0 {
			*b = history.Bucket{First: own.First, Min: mean, Max: mean}
		}
		b.First, b.Last, b.Min, b.Max = min(b.First, own.First), max(b.Last, own.Last), min(b.Min, mean), max(b.Max, mean)
		b.Count, b.Finite, b.Sum = b.Count+1, b.Finite+1, b.Sum+mean
	}
}

func (c *binned) series() *history.Series {
	s := &history.Series{Stride: 1, Latest: math.NaN()}
	for _, b := range c {
		if b.Count > 0 {
			s.Buckets, s.Latest = append(s.Buckets, b), b.Mean()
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
