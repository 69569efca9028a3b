package ppo

import (
	"cmp"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/train/checkpoint"
	"github.com/ppotui/ppotui/train/policy"
)

// An evaluation's length goes by steps and never by time, so that a run's curves and its best
// checkpoint do not depend on its speed.

// cutLimits are the steps at which an open-ended task's episodes may be cut. They are far
// apart, since the best checkpoint has to be evaluated again at each change.
var cutLimits = []int{1000, 2000, 5000, 10_000, 20_000, 50_000, policy.LongestEpisode}

// evalEpisodes returns the episodes that an evaluation plays now.
func (a *algorithm) evalEpisodes() checkpoint.Episodes {
	return a.limited(checkpoint.EpisodesOf(a.settings()))
}

// limited returns some episodes with their limits as of now. Those that may not end
// are cut, though not before the longest that training has seen end. The ones that are cut
// take up to a hundredth of the run's steps, but there is always room for one.
func (a *algorithm) limited(episodes checkpoint.Episodes) checkpoint.Episodes {
	if !a.policy.MayNotEnd() {
		return episodes
	}
	budget := a.settings().TotalTimesteps / 100
	wanted := max(budget/int64(episodes.Count), a.rollout.Episodes.Longest)
	for _, limit := range cutLimits {
		episodes.Limit = limit
		if int64(limit) >= wanted {
			break
		}
	}
	affordable := budget / int64(episodes.Limit)
	episodes.MostCut = int(min(max(affordable, 1), int64(episodes.Count)))
	return episodes
}

// evaluationsPerRun returns how many a run has, when that is left to the trainer. It has fewer
// than usual if they would take more than their share of its steps.
func (a *algorithm) evaluationsPerRun() int64 {
	const negligibleSteps = 200
	c := a.settings()
	_, isSaver := a.rollout.FirstInstance().Env.(envs.Saver)
	share := 1.0 / 2
	switch {
	case c.OneInstance || a.policy.OpenEnded():
		share = 1.0 / 5
	case isSaver: // It is a simulation in Go, whose steps cost far less than learning from them.
		return usualEvaluations
	}
	episodes := a.evalEpisodes()
	steps := int64(episodes.Count) * a.rollout.Episodes.Longest
	if steps == 0 {
		steps = int64(cmp.Or(episodes.MostCut*episodes.Limit, episodes.Count*a.policy.Spec.TimeLimit))
	}
	if steps <= negligibleSteps {
		return usualEvaluations
	}
	affordable := int64(share * float64(c.TotalTimesteps) / float64(steps))
	return min(max(affordable, 1), usualEvaluations)
}

func evalOptions(episodes checkpoint.Episodes) policy.EvalOptions {
	return policy.EvalOptions{
		Episodes: episodes.Count,
		Seed:     episodes.Seed,
		Limit:    episodes.Limit,
		MostCut:  episodes.MostCut,
	}
}
