package ppo

import (
	"fmt"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/train/checkpoint"
	"github.com/ppotui/ppotui/train/policy"
)

// keepIfBest makes an evaluated policy the best checkpoint, if it beats that on the same
// episodes. Where a resume has changed them, the larger set of episodes decides.
func (v *evaluator) keepIfBest(e *evaluation) (err error) {
	mean, _ := e.result.MeanStd()
	episodes, best := e.episodes, v.saver.best
	switch {
	case best == nil || best.EvalEpisodes == episodes:
	case episodes.Count >= best.EvalEpisodes.Count:
		err = v.rescoreBest(episodes)
	case mean > v.saver.bestReturn():
		episodes = best.EvalEpisodes
		mean, err = v.meanReturn(e.policy, episodes)
	}
	if err == nil && (best == nil || mean > v.saver.bestReturn()) {
		v.saver.setBest(e.state, mean, episodes)
	}
	return err
}

func (v *evaluator) rescoreBest(episodes checkpoint.Episodes) error {
	best := v.saver.best
	p, err := v.loadPolicy(best)
	if err != nil {
		return err
	}
	mean, err := v.meanReturn(p, episodes)
	if err != nil {
		return err
	}
	step, score := format.Count(best.Step), format.Number(mean)
	text := fmt.Sprintf("the best checkpoint, of step %s, scores %s on the new evaluation episodes", step, score)
	v.reporter.note(protocol.Note{Kind: protocol.NoteInfo, Text: text})
	v.saver.setBest(best, mean, episodes)
	return nil
}

// meanReturn evaluates a policy on the trainer's own goroutine.
func (v *evaluator) meanReturn(p *policy.Policy, episodes checkpoint.Episodes) (float64, error) {
	result, err := p.Evaluate(v.ctx, evalOptions(episodes))
	if err != nil {
		return 0, err
	}
	mean, _ := result.MeanStd()
	return mean, nil
}
