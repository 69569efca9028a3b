package ppo

import (
	"context"
	"fmt"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/train/checkpoint"
	"github.com/ppotui/ppotui/train/policy"
)

// contest compares an evaluated policy with the best checkpoint, on the same episodes.
type contest struct {
	// episodes are those that decide.
	episodes checkpoint.Episodes
	// best is nil unless the best checkpoint has to be evaluated on them.
	best *policy.Policy
	// These are the mean returns.
	bestMean, mean float64
}

// newContest returns the contest for an evaluation. Where a resume has changed the episodes,
// the larger set decides. Both policies are scored by the evaluation's reward weights.
func (v *evaluator) newContest(e *evaluation) (c contest, err error) {
	played := e.episodes
	c = contest{episodes: played, bestMean: v.saver.bestReturn()}
	best := v.saver.best
	if best == nil || e.isOfGame() { // Its returns decide nothing.
		return c, nil
	}
	if older := best.EvalEpisodes; older.Count > played.Count {
		c.episodes = v.algorithm.limited(older)
		c.episodes.RewardWeights = played.RewardWeights
	}
	if c.episodes != best.EvalEpisodes {
		c.best, err = v.loadPolicy(best)
		c.best.Config.RewardWeights = e.policy.Config.RewardWeights
	}
	return c, err
}

// play makes any evaluations that the contest needs beyond e, which has ended.
func (c *contest) play(ctx context.Context, e *evaluation) (err error) {
	if c.best != nil {
		c.bestMean, err = meanReturn(ctx, c.best, c.episodes)
		if err != nil {
			return err
		}
	}
	c.mean, _ = e.result.MeanStd()
	if c.episodes != e.episodes && c.mean > c.bestMean {
		c.mean, err = meanReturn(ctx, e.policy, c.episodes)
	}
	return err
}

func meanReturn(ctx context.Context, p *policy.Policy, episodes checkpoint.Episodes) (float64, error) {
	result, err := p.Evaluate(ctx, evalOptions(episodes))
	if err != nil {
		return 0, err
	}
	mean, _ := result.MeanStd()
	return mean, nil
}

func (e *evaluation) isOfGame() bool { return e.policy.Spec.Sides != nil }

// isBetter reports whether an evaluated policy beats the best checkpoint. In self-play the
// rating decides, since any good policy beats the evaluation's random moves. A game without
// self-play has no measure, since what one side wins another loses, so the later policy is taken.
func (e *evaluation) isBetter(best *checkpoint.Checkpoint) bool {
	switch {
	case best == nil:
		return true
	case e.state.Rating != nil && best.Rating != nil:
		return *e.state.Rating >= *best.Rating
	case e.isOfGame():
		return true
	}
	return e.contest.mean > e.contest.bestMean
}

// keepIfBest makes an evaluated policy the best checkpoint, if it has won its contest.
func (v *evaluator) keepIfBest(e *evaluation) {
	best, c := v.saver.best, &e.contest
	if c.best != nil && c.bestMean != v.saver.bestReturn() {
		step, score := format.Count(best.Step), format.Number(c.bestMean)
		change := "on the new evaluation episodes"
		if c.episodes.RewardWeights != best.EvalEpisodes.RewardWeights {
			change = "by the new reward weights"
		}
		text := fmt.Sprintf("the best checkpoint, of step %s, scores %s %s", step, score, change)
		v.reporter.note(protocol.Note{Kind: protocol.NoteInfo, Text: text})
	}
	switch {
	case e.isBetter(best):
		v.saver.setBest(e.state, c.mean, c.episodes)
	case c.best != nil:
		v.saver.setBest(best, c.bestMean, c.episodes)
	}
}
