package protocol

import (
	"math"
	"slices"
	"testing"
)

func TestHistograms(t *testing.T) {
	h := NewHistogram("", []float64{0, 0.5, 1.5, 30, math.NaN(), math.Inf(1)})
	if h.Min != 0 || h.Max != 30 || h.Sum != 32 || h.SumSquares != 902.5 {
		t.Errorf("got %+v", h)
	}
	if h.Counts[0] != 2 || h.Counts[1] != 1 || h.Counts[29] != 1 {
		t.Errorf("the counts are %v", h.Counts)
	}
	if h := NewHistogram("", []float32{500, 500}); !slices.Equal(h.Counts, []float64{2}) {
		t.Errorf("equal values give %+v", h)
	}
	if h := NewHistogram("", []float64{math.NaN()}); h.Counts != nil {
		t.Errorf("no values give %+v", h)
	}
}
