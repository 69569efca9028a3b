package tune

import (
	"path/filepath"

	"github.com/ppotui/ppotui/cli/internal/sweep"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/logging/history"
)

// Curve returns the tag that trials are pruned by. In self-play, the rating foretells the return and the
// wins against random moves, where the return in training says nothing.
func (p *Plan) Curve() string {
	tag := p.RankBy.Tag()
	if p.baseline.SelfPlay && (tag == protocol.TagEvalReturn || tag == protocol.EvalGroup+protocol.WinRate) {
		return protocol.TagRating
	}
	return p.RankBy.Curve()
}

// Curves follows the event files of a tuning's trials, for a screen. The zero value is ready.
type Curves struct {
	// shown has the trials' numbers.
	shown []int
	tails map[int]*history.Tail
}

// Poll reads what is new. It returns the baseline, the trials that are training, and the best so far.
func (c *Curves) Poll(p *Progress) (runs []*history.Run) {
	var needed, best []int
	for _, t := range p.Trials {
		if t.isBaseline() || t.State == sweep.Running {
			needed = append(needed, t.Number)
		}
	}
	for _, t := range p.ranked() {
		best = append(best, t.Number)
	}
	c.shown = sweep.AssignSlots(c.shown, needed, best)

	tails := map[int]*history.Tail{}
	for _, number := range c.shown {
		tail := c.tails[number]
		if tail == nil {
			tail = history.NewTail(filepath.Join(p.Dir, trialPath(number)), p.Trials[number-1].name())
		}
		tail.Poll() // A run that has no files yet has no curves yet.
		tails[number] = tail
		runs = append(runs, tail.Run())
	}
	c.tails = tails
	return runs
}
