package ppo

import (
	"context"
	"fmt"
	"math"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/train/checkpoint"
	"github.com/ppotui/ppotui/train/policy"
)

// bestReturn returns the best checkpoint's score, or NaN if there is none.
func (t *Trainer) bestReturn() float64 {
	if t.best == nil {
		return math.NaN()
	}
	return *t.best.EvalReturn
}

// keepIfBest makes an evaluated policy the best checkpoint, if it beats that on the same
// episodes. Where a resume has changed them, the larger set of episodes decides.
func (t *Trainer) keepIfBest(ctx context.Context, e *evaluation) (err error) {
	mean, _ := e.result.MeanStd()
	episodes := e.episodes
	switch {
	case t.best == nil || t.best.EvalEpisodes == episodes:
	case episodes.Count >= t.best.EvalEpisodes.Count:
		err = t.rescoreBest(ctx, episodes)
	case mean > t.bestReturn():
		episodes = t.best.EvalEpisodes
		mean, err = meanReturn(ctx, e.policy, episodes)
	}
	if err == nil && (t.best == nil || mean > t.bestReturn()) {
		t.setBest(e.state, mean, episodes)
	}
	return err
}

func (t *Trainer) rescoreBest(ctx context.Context, episodes checkpoint.Episodes) error {
	p, err := t.loadPolicy(t.best)
	if err != nil {
		return err
	}
	mean, err := meanReturn(ctx, p, episodes)
	if err != nil {
		return err
	}
	text := fmt.Sprintf("the best checkpoint, of step %s, scores %s on the new evaluation episodes", format.Count(t.best.Step), format.Number(mean))
	t.note(protocol.Note{Kind: protocol.NoteInfo, Text: text})
	t.setBest(t.best, mean, episodes)
	return nil
}

func meanReturn(ctx context.Context, p *policy.Policy, episodes checkpoint.Episodes) (float64, error) {
	result, err := p.Evaluate(ctx, evalOptions(episodes))
	if err != nil {
		return 0, err
	}
	mean, _ := result.MeanStd()
	return mean, nil
}

func (t *Trainer) setBest(state *checkpoint.Checkpoint, mean float64, episodes checkpoint.Episodes) {
	state.Reason = checkpoint.Best
	state.EvalReturn, state.EvalEpisodes = &mean, episodes
	t.best, t.bestUnsaved = state, true
	_ = t.saveBest() // It has warned, and each later checkpoint tries again.
}

// saveBest writes the best checkpoint, unless the store has it.
func (t *Trainer) saveBest() error {
	if !t.bestUnsaved {
		return nil
	}
	_, err := t.write(t.best)
	t.bestUnsaved = err != nil
	return err
}
