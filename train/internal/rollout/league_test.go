package rollout

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/train/policy"
)

func TestOnlyThePolicysOwnMovesAreLearntFrom(t *testing.T) {
	// Each game has 5 moves, and the first player makes 3 of them and wins.
	c := collect(t, "env="+testenv.Nim+" .most=1 pool-share=1 num-steps=500", 1)
	games := c.League.Unreported
	moves := 0.0
	for _, weight := range c.Groups[0].SampleWeights {
		moves += float64(weight)
	}
	if games.Games() != 100 || games[policy.Draw] > 0 || math.Abs(games[policy.Win]-50) > 20 {
		t.Errorf("the results are %v, want about half of 100 games won", games)
	}
	if want := 3*games[policy.Win] + 2*games[policy.Loss]; moves != want {
		t.Errorf("%v moves are learnt from, want %v", moves, want)
	}
}

func TestARandomOpeningIsNotLearntFrom(t *testing.T) {
	// The policy plays both sides of nearly all games. They have 5 moves, of which 0 to 4 are random.
	c := collect(t, "env="+testenv.Nim+" .most=1 pool-share=0.01 random-opening=4 num-steps=5000", 1)
	var learnt [5]float64
	group := c.Groups[0]
	for row, weight := range group.SampleWeights {
		learnt[int(group.Obs.Row(row)[0])] += float64(weight)
	}
	for step, moves := range learnt {
		if want := 200 * float64(step+1); math.Abs(moves-want) > 60 {
			t.Errorf("%v moves of step %d are learnt from, want about %v", moves, step, want)
		}
	}
}

func TestThePoolIsBoundedAndSpansTheRun(t *testing.T) {
	c := collect(t, "env="+testenv.Nim+" pool-size=8 pool-interval=2", 1)
	league, weight := c.League, &c.policy.Members[0].Net.Params[0]
	const updates = 2000
	for update := int64(1); update < updates; update++ {
		*weight = float32(update)
		league.keepIfDue(c.policy, update)
	}
	var ages []int64
	for _, o := range league.opponents[1:] {
		ages = append(ages, updates-o.update)
		if kept := o.policy.Members[0].Net.Params[0]; kept != float32(o.update) {
			t.Errorf("the self of update %d has the weights of update %v", o.update, kept)
		}
	}
	slices.Sort(ages)
	if league.size != 9 || ages[0] != 1 || ages[3] > updates/10 || ages[7] < updates/4 {
		t.Errorf("the pool has %d opponents, whose ages are %v", league.size, ages)
	}
}

func TestTheRatingFindsAPlayersStrength(t *testing.T) {
	opponents := []opponent{{rating: 0}, {rating: 300}, {rating: 700}}
	for _, strength := range []float64{-200, 150, 600} {
		rng, rating := rand.New(rand.NewPCG(1, 2)), newRating()
		for range 100 {
			results := make([]policy.Tally, len(opponents))
			for game := range 90 {
				against := game % len(opponents)
				odds := math.Pow(10, (strength-opponents[against].rating)/400)
				if rng.Float64() < odds/(1+odds) {
					results[against][policy.Win]++
				} else {
					results[against][policy.Loss]++
				}
			}
			rating.update(opponents, results)
		}
		if math.Abs(rating.Elo-strength) > 60 {
			t.Errorf("a player of %v is rated %v", strength, rating.Elo)
		}
	}

	drawn := newRating()
	for range 100 {
		drawn.update(opponents, []policy.Tally{{}, {policy.Draw: 50}, {}})
	}
	expectClose(t, "the rating after draws alone", []float64{drawn.Elo}, 300)
}

func TestEqualPlayersAreRatedAlikeHoweverManyThereAre(t *testing.T) {
	// With no choices, the seat decides who wins. So the policy is as strong as random moves, whose rating is 0.
	for _, players := range []string{"2", "3", "5"} {
		c := collect(t, "env="+testenv.Nim+" .most=1 pool-share=1 num-steps=4000 .players="+players, 1)
		if rating := c.League.Rating.Elo; math.Abs(rating) > 30 {
			t.Errorf("among %s players, the rating is %v", players, rating)
		}
	}
}
