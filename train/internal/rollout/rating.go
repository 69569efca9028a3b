package rollout

import (
	"math"

	"github.com/ppotui/ppotui/train/policy"
)

// Rating is a policy's strength on the Elo scale, where a lead of 400 means a score of 10 to 1. It is
// estimated as in Glicko (Glickman, 1999), so a few games move it little and many games settle it.
type Rating struct {
	Elo      float64
	variance float64
}

// ratingDrift is how far one update is expected to move a policy's strength.
const ratingDrift = 10

func newRating() Rating {
	const firstDeviation = 100
	return Rating{variance: firstDeviation * firstDeviation}
}

// update takes in a rollout's results against each opponent. A draw scores half a win.
func (r *Rating) update(opponents []opponent, results []policy.Tally) {
	const perPoint = math.Ln10 / 400
	precision := 1 / (r.variance + ratingDrift*ratingDrift)
	surprise := 0.0
	for i, tally := range results {
		expected := 1 / (1 + math.Exp(perPoint*(opponents[i].rating-r.Elo)))
		score := tally[policy.Win] + tally[policy.Draw]/2
		surprise += score - tally.Games()*expected
		precision += perPoint * perPoint * tally.Games() * expected * (1 - expected)
	}
	r.variance = 1 / precision
	r.Elo += perPoint * r.variance * surprise
}
