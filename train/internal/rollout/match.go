package rollout

import "math/rand/v2"

// match says who plays an episode of self-play: the policy on one side, and an opponent on all the
// others. For the first opening steps, everybody moves at random.
type match struct{ opponent, side, opening int64 }

const (
	// noOpponent is that of a match in which the policy plays every side.
	noOpponent = -1
	// randomOpponent is the league's first.
	randomOpponent = 0
	// matchSize is the number of values in a match.
	matchSize = 3
)

func (l *League) drawMatch(rng *rand.Rand) match {
	m := match{opponent: noOpponent, opening: rng.Int64N(l.longestOpening + 1)}
	if rng.Float64() < l.poolShare {
		m.opponent = rng.Int64N(l.size)
		m.side = int64(rng.IntN(l.sides))
	}
	return m
}

// canPlay reports whether the league has the opponent and the side of a checkpoint's match.
func (l *League) canPlay(m match) bool {
	return noOpponent <= m.opponent && m.opponent < l.size && 0 <= m.side && m.side < int64(l.sides)
}

// opponentAt returns who makes a side's move at a step, or noOpponent if the policy does.
func (m match) opponentAt(step, side int) int64 {
	switch {
	case int64(step) < m.opening:
		return randomOpponent
	case int64(side) == m.side:
		return noOpponent
	}
	return m.opponent
}

// countResult counts the game that has just ended, if it was against an opponent.
func (e *envSlot) countResult() {
	if e.match.opponent == noOpponent {
		return
	}
	side := int(e.match.side)
	e.games[e.ResultOf(side)]++
	duels := e.Duels(side)
	e.duels[e.match.opponent].Add(&duels)
}
