package rollout

import (
	"github.com/ppotui/ppotui/internal/device"
	"github.com/ppotui/ppotui/internal/model"
)

// ending is what follows a step.
type ending uint8

const (
	// continues: the next row is the same episode's next step.
	continues ending = iota
	// terminated: the episode is over, and nothing more was to be had.
	terminated
	// truncated: the episode is over, but would have gone on.
	truncated
	// unfinished: the rollout is over, and the episode goes on in the next.
	unfinished
)

// Buffer is one rollout. Environment e's step t is row e·steps + t, so each
// worker writes a region of its own.
type Buffer struct {
	device.Samples
	rawRewards []float64
	rewards    []float32 // as the critic learns them
	endings    []ending
	// bootstraps holds, for a truncated or unfinished step, the value of the
	// observation after it.
	bootstraps []float32
}

func newBuffer(rows int, shape model.Spec) *Buffer {
	column := func() []float32 { return make([]float32, rows) }
	return &Buffer{
		Samples: device.Samples{
			Obs: device.NewMatrix(rows, shape.Inputs), Actions: device.NewMatrix(rows, shape.ActionSize()),
			LogProbs: column(), Values: column(), Advantages: column(), Returns: column(),
		},
		rawRewards: make([]float64, rows), rewards: column(), endings: make([]ending, rows), bootstraps: column(),
	}
}

// BytesPerStep returns the memory that a buffer takes for each step.
func BytesPerStep(shape model.Spec) int {
	return 4*(shape.Inputs+shape.ActionSize()+6) + 8 + 1
}

// EstimateAdvantages fills in the advantages and the returns by generalised
// advantage estimation (Schulman et al., 2016):
//
//	A(t) = r(t) + γ·V(t+1) − V(t) + γ·λ·A(t+1)
//
// Every ending cuts the trace, and only a termination makes V(t+1) zero.
func (b *Buffer) EstimateAdvantages(gamma, lambda float64) {
	var advantage, nextValue float64
	for row := len(b.rewards) - 1; row >= 0; row-- {
		switch b.endings[row] {
		case continues:
		case terminated:
			advantage, nextValue = 0, 0
		case truncated, unfinished:
			advantage, nextValue = 0, float64(b.bootstraps[row])
		}
		value := float64(b.Values[row])
		advantage = float64(b.rewards[row]) + gamma*nextValue - value + gamma*lambda*advantage
		b.Advantages[row], b.Returns[row] = float32(advantage), float32(advantage+value)
		nextValue = value
	}
}
