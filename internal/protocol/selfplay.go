package protocol

import (
	"fmt"
	"math"

	"github.com/ppotui/ppotui/internal/format"
)

// Rates are the shares of some games that were won, drawn and lost.
type Rates struct{ Wins, Draws, Losses float64 }

// Rates returns those of [SelfPlayGroup] or [EvalGroup]. They are NaN if there are none.
func (m Metrics) Rates(group string) Rates {
	return Rates{Wins: m.Get(group + WinRate), Draws: m.Get(group + DrawRate), Losses: m.Get(group + LossRate)}
}

// RateTags returns a group's three tags, in the order of [Rates].
func RateTags(group string) []string {
	return []string{group + WinRate, group + DrawRate, group + LossRate}
}

// AreKnown reports whether there were any games.
func (r Rates) AreKnown() bool { return !math.IsNaN(r.Wins) }

// String gives the rates in words.
func (r Rates) String() string {
	return fmt.Sprintf("won %s, drew %s and lost %s", format.Share(r.Wins), format.Share(r.Draws), format.Share(r.Losses))
}

// Brief gives the rates as whole percentages, as in 62/1/37%, or a dash if they are not known.
func (r Rates) Brief() string {
	if !r.AreKnown() {
		return "-"
	}
	return fmt.Sprintf("%.0f/%.0f/%.0f%%", 100*r.Wins, 100*r.Draws, 100*r.Losses)
}
