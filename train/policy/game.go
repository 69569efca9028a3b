package policy

import (
	"fmt"
	"math"

	"github.com/ppotui/ppotui/envs/sides"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/usage"
)

// Opponent plays the other sides of a competitive game.
type Opponent struct {
	// Policy is nil for random moves.
	Policy *Policy
}

// CheckOpponent refuses an opponent that cannot play a policy's game.
func (p *Policy) CheckOpponent(opponent Opponent) error {
	if p.Spec.Sides == nil {
		return usage.Errorf("%s is not a competitive game, so it has no opponent", p.Config.ShortEnv())
	}
	other := opponent.Policy
	if other == nil {
		return nil
	}
	fits := other.Spec.Agents == p.Spec.Agents
	for agent := 0; fits && agent < p.Spec.Agents; agent++ {
		own, theirs := p.Spec.Of(agent), other.Spec.Of(agent)
		fits = own.Observation.IsLike(theirs.Observation) && own.Action.IsLike(theirs.Action)
	}
	if !fits {
		return usage.Errorf("the opponent was trained on %s, whose agents, observations or actions differ from those here",
			other.Config.ShortEnv())
	}
	return nil
}

// Result is how a game ended for one side.
type Result int

// The results. A side that shares the highest return has a draw.
const (
	Win Result = iota
	Draw
	Loss
)

// SideReturn returns the mean of a side's returns, in the episode so far.
func (in *Instance) SideReturn(side int) float64 {
	return sides.Mean(in.sides, side, func(agent int) float64 { return in.Agents[agent].Return })
}

// ResultOf returns how the game that has just ended did so for a side.
func (in *Instance) ResultOf(side int) Result {
	bestOther := math.Inf(-1)
	for other := range sides.Count(in.sides) {
		if other != side {
			bestOther = max(bestOther, in.SideReturn(other))
		}
	}
	return compareReturns(in.SideReturn(side), bestOther)
}

// Duels returns a side's results in that game against each of the others alone.
func (in *Instance) Duels(side int) (duels Tally) {
	for other := range sides.Count(in.sides) {
		if other != side {
			duels[compareReturns(in.SideReturn(side), in.SideReturn(other))]++
		}
	}
	return duels
}

func compareReturns(own, other float64) Result {
	const rounding = 1e-9
	switch {
	case math.Abs(own-other) <= rounding*max(math.Abs(other), 1): // Rewards that cancel may not leave quite 0.
		return Draw
	case own > other:
		return Win
	}
	return Loss
}

// Tally counts games by their [Result].
type Tally [3]float64

// Games returns how many there were.
func (t *Tally) Games() float64 { return t[Win] + t[Draw] + t[Loss] }

// Add counts another tally's games too.
func (t *Tally) Add(other *Tally) {
	for result, games := range other {
		t[result] += games
	}
}

// Report adds the rate of each result under a prefix, if there were any games.
func (t *Tally) Report(m *protocol.Metrics, prefix string) {
	games := t.Games()
	if games == 0 {
		return
	}
	m.Add(prefix+protocol.WinRate, t[Win]/games)
	m.Add(prefix+protocol.DrawRate, t[Draw]/games)
	m.Add(prefix+protocol.LossRate, t[Loss]/games)
}

// SelfPlayMetrics returns a rating, and the rates of some games against the pool, by their tags.
func SelfPlayMetrics(rating float64, games Tally) (m protocol.Metrics) {
	m.Add(protocol.TagRating, rating)
	games.Report(&m, protocol.SelfPlayGroup)
	return m
}

// String gives the rates in words.
func (t *Tally) String() string {
	percent := func(result Result) float64 { return 100 * t[result] / t.Games() }
	return fmt.Sprintf("won %.1f%%, drew %.1f%% and lost %.1f%% of %s",
		percent(Win), percent(Draw), percent(Loss), format.Plural(int(t.Games()), "game"))
}
