package settings

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/ppotui/ppotui/internal/literal"
)

// Nudge returns the next round value above c's, or below, or c's own at the end of
// the range. It is what an arrow key does in the editor.
func (s *Setting) Nudge(c *Config, up bool) string {
	if s.nudge == nil {
		return s.get(c)
	}
	trial := *c
	if err := s.set(&trial, s.nudge(c, up)); err != nil {
		return s.get(c)
	}
	return s.get(&trial)
}

// nextRound returns the next of 1, 1.5, 2, 3, 5 and 7 times a power of ten above or
// below x, which is positive.
func nextRound(x float64, up bool) float64 {
	decade := int(math.Floor(math.Log10(x)))
	var candidates []float64
	for exponent := decade - 1; exponent <= decade+1; exponent++ {
		for _, digits := range []string{"1", "1.5", "2", "3", "5", "7"} {
			// Parsing gives the same float that a user would get by typing it.
			candidate, _ := strconv.ParseFloat(fmt.Sprintf("%se%d", digits, exponent), 64)
			candidates = append(candidates, candidate)
		}
	}
	i, isRound := slices.BinarySearch(candidates, x)
	switch {
	case !up:
		i--
	case isRound:
		i++
	}
	return candidates[i]
}

// nextRoundOrZero is nextRound for a value that goes straight between 0 and least.
func nextRoundOrZero(x, least float64, up bool) float64 {
	switch {
	case up && x < least:
		return least
	case x <= 0 || !up && x <= least:
		return 0
	}
	return nextRound(x, up)
}

// nextCount is nextRound for a count, which goes by ones while it is small.
func nextCount(n int64, up bool) string {
	switch {
	case up && n < 20:
		n++
	case !up && n <= 20:
		n--
	default:
		n = int64(nextRound(float64(n), up))
	}
	return strconv.FormatInt(n, 10)
}

// halving makes a count nudge by factors of two.
func (v value) halving() value {
	v.nudge = func(c *Config, up bool) string {
		if up {
			return literal.FormatFloat(2 * v.scalar(c))
		}
		return literal.FormatFloat(math.Ceil(v.scalar(c) / 2))
	}
	return v
}

// discount is a value from 0 to 1, whose distance from 1 is what a nudge scales.
func discount(field func(*Config) *float64) value {
	// Without this, 1 − 0.99 would not count as 0.01.
	roundOff := func(x float64) float64 { return math.Round(x*1e9) / 1e9 }
	v := number(field, 0, 1, 0)
	v.nudge = func(c *Config, up bool) string {
		gap := nextRoundOrZero(roundOff(1-*field(c)), 1e-4, !up)
		return literal.FormatFloat(roundOff(1 - gap))
	}
	return v
}
