package rollout

import (
	"fmt"
	"math"

	"github.com/ppotui/ppotui/envs/sides"
	"github.com/ppotui/ppotui/internal/ranks"
	"github.com/ppotui/ppotui/train/checkpoint"
	"github.com/ppotui/ppotui/train/policy"
)

// League is whom a policy plays against in self-play, and how it fares. It changes only between rollouts.
type League struct {
	Rating Rating
	// Recent weighs the games against opponents by how recent they are, and Unreported
	// counts those since [Collector.ClearEpisodes].
	Recent, Unreported policy.Tally

	// opponents has room for the whole pool, and the first size of them play. The very first moves at
	// random. Its rating of 0 anchors the others', and it keeps the policy ready for unusual moves.
	opponents []opponent
	size      int64
	// results is room for a rollout's games against each.
	results []policy.Tally

	sides          int
	interval       int64
	poolShare      float64
	longestOpening int64
}

// opponent is the policy as it was at some update, with its rating then.
type opponent struct {
	policy *policy.Policy
	update int64
	rating float64
}

func newLeague(p *policy.Policy) *League {
	l := &League{
		Rating:         newRating(),
		opponents:      make([]opponent, 1+p.Config.PoolSize),
		size:           1,
		results:        make([]policy.Tally, 1+p.Config.PoolSize),
		sides:          sides.Count(p.Spec.Sides),
		interval:       p.Config.PoolInterval,
		poolShare:      p.Config.PoolShare,
		longestOpening: int64(p.Config.RandomOpening),
	}
	for i := 1; i < len(l.opponents); i++ {
		l.opponents[i].policy = p.Clone()
	}
	return l
}

func (l *League) newMovers() (movers []*policy.Mover) {
	for _, o := range l.opponents {
		movers = append(movers, policy.NewMover(o.policy))
	}
	return movers
}

// takeResults counts the games of a rollout, on all ranks, and rates the policy by them.
func (l *League) takeResults(envs []*envSlot, peers *ranks.Group) {
	l.rate(envs, peers)

	var all policy.Tally
	for _, env := range envs {
		all.Add(&env.games)
	}
	peers.SumFloat64(all[:])
	l.Unreported.Add(&all)

	const gamesRemembered = 200
	kept := math.Exp(-all.Games() / gamesRemembered)
	for result := range l.Recent {
		l.Recent[result] = kept*l.Recent[result] + all[result]
	}
}

// rate takes a game as a duel with each other side, and those share its weight. Among equals
// a side wins half of its duels, but only one game in as many as there are sides.
func (l *League) rate(envs []*envSlot, peers *ranks.Group) {
	for i := range l.results {
		results := &l.results[i]
		*results = policy.Tally{}
		for _, env := range envs {
			results.Add(&env.duels[i])
		}
		peers.SumFloat64(results[:])
		for result := range results {
			results[result] /= float64(l.sides - 1)
		}
	}
	l.Rating.update(l.opponents, l.results)
}

// keepIfDue adds the policy that has just played the rollout of an update to the pool, if it is time to.
func (l *League) keepIfDue(p *policy.Policy, update int64) {
	if (update+1)%l.interval != 0 {
		return
	}
	place := int(l.size)
	if place < len(l.opponents) {
		l.size++
	} else {
		place = l.leastMissed(update)
	}
	kept := &l.opponents[place]
	kept.policy.CopyFrom(p)
	kept.update, kept.rating = update, l.Rating.Elo
}

// leastMissed returns the past self whose loss leaves the narrowest gap in the pool, for its age. The
// pool then spans the whole run, and is densest near the present.
func (l *League) leastMissed(now int64) (place int) {
	narrowest := math.Inf(1)
	for i := 1; i < len(l.opponents); i++ {
		own := l.opponents[i].update
		before, after := int64(0), now
		for _, other := range l.opponents[1:] {
			if other.update < own {
				before = max(before, other.update)
			} else if other.update > own {
				after = min(after, other.update)
			}
		}
		if gap := float64(after-before) / float64(now-own); gap < narrowest {
			narrowest, place = gap, i
		}
	}
	return place
}

func (l *League) state(tape *checkpoint.Tape) {
	checkpoint.Scalar(tape, "league.rating", &l.Rating.Elo)
	checkpoint.Scalar(tape, "league.rating_variance", &l.Rating.variance)
	checkpoint.Tensor(tape, "league.recent_results", l.Recent[:], len(l.Recent))
	checkpoint.Scalar(tape, "league.size", &l.size)
	l.size = min(max(l.size, 1), int64(len(l.opponents)))
	for i := 1; i < int(l.size); i++ {
		o, prefix := &l.opponents[i], fmt.Sprintf("league.%d.", i)
		o.policy.State(tape, prefix)
		checkpoint.Scalar(tape, prefix+"update", &o.update)
		checkpoint.Scalar(tape, prefix+"rating", &o.rating)
	}
}
