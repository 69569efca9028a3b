package history

import (
	"math"
	"slices"
	"sort"
)

// mostBuckets bounds a series. Half of it is still a point for each braille dot
// of a very wide screen.
const mostBuckets = 1024

// Bucket stands for some consecutive points of a curve.
type Bucket struct {
	First, Last int64 // steps
	// Count counts the points, and Finite those that Sum, Min and Max cover.
	Count, Finite int64
	Sum, Min, Max float64
}

// Step returns the bucket's middle.
func (b *Bucket) Step() float64 { return float64(b.First)/2 + float64(b.Last)/2 }

// Mean returns the mean of the finite points, or NaN.
func (b *Bucket) Mean() float64 { return b.Sum / float64(b.Finite) }

func (b *Bucket) merge(next Bucket) {
	switch {
	case b.Finite == 0:
		b.Min, b.Max = next.Min, next.Max
	case next.Finite > 0:
		b.Min, b.Max = min(b.Min, next.Min), max(b.Max, next.Max)
	}
	b.Last = next.Last
	b.Count += next.Count
	b.Finite += next.Finite
	b.Sum += next.Sum
}

// Series is a curve in bounded memory. When it is full it merges its buckets in
// pairs, and since a bucket keeps its extremes, no spike is ever lost.
type Series struct {
	Buckets []Bucket
	// Stride is how many points fill a bucket.
	Stride int64
	Latest float64
}

// Add appends a point. One that goes back in steps first discards those that
// are not before it, as TensorBoard does.
func (s *Series) Add(step int64, value float64) {
	if n := len(s.Buckets); n > 0 && step < s.Buckets[n-1].Last {
		s.Truncate(step - 1)
	}
	point := Bucket{First: step, Last: step, Count: 1}
	if !math.IsNaN(value) && !math.IsInf(value, 0) {
		point = Bucket{First: step, Last: step, Count: 1, Finite: 1, Sum: value, Min: value, Max: value}
	}
	s.Latest = value
	s.Stride = max(s.Stride, 1)

	if n := len(s.Buckets); n > 0 && s.Buckets[n-1].Count < s.Stride {
		s.Buckets[n-1].merge(point)
		return
	}
	if len(s.Buckets) >= mostBuckets {
		for i := range mostBuckets / 2 {
			s.Buckets[i] = s.Buckets[2*i]
			s.Buckets[i].merge(s.Buckets[2*i+1])
		}
		s.Buckets = s.Buckets[:mostBuckets/2]
		s.Stride *= 2
	}
	s.Buckets = append(s.Buckets, point)
}

// Truncate discards every bucket that reaches past a step.
func (s *Series) Truncate(step int64) {
	keep := sort.Search(len(s.Buckets), func(i int) bool { return s.Buckets[i].Last > step })
	if keep == len(s.Buckets) {
		return
	}
	s.Buckets = s.Buckets[:keep]
	if keep > 0 {
		s.Latest = s.Buckets[keep-1].Mean()
	} else {
		s.Latest = math.NaN()
		s.Stride = 1
	}
}

// LastStep returns the step of the newest point, or 0. A nil series is empty.
func (s *Series) LastStep() int64 {
	if s == nil || len(s.Buckets) == 0 {
		return 0
	}
	return s.Buckets[len(s.Buckets)-1].Last
}

// Value returns the newest value, or NaN.
func (s *Series) Value() float64 {
	if s == nil || len(s.Buckets) == 0 {
		return math.NaN()
	}
	return s.Latest
}

// Interpolate returns the value at a step, on straight lines through the origin
// and the buckets' means.
func (s *Series) Interpolate(step float64) float64 {
	if len(s.Buckets) == 0 {
		return 0
	}
	i := sort.Search(len(s.Buckets), func(i int) bool { return s.Buckets[i].Step() >= step })
	i = min(i, len(s.Buckets)-1)
	var x0, y0 float64
	if i > 0 {
		x0, y0 = s.Buckets[i-1].Step(), s.Buckets[i-1].Mean()
	}
	x1, y1 := s.Buckets[i].Step(), s.Buckets[i].Mean()
	if x1 == x0 {
		return y1
	}
	return y0 + (y1-y0)*(step-x0)/(x1-x0)
}

func (s *Series) clone() *Series {
	return &Series{slices.Clone(s.Buckets), s.Stride, s.Latest}
}
