package rollout

import (
	"github.com/ppotui/ppotui/internal/ranks"
	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device"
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
	// padding: there was no step, since the agent waits for its team to end.
	padding
)

func (e ending) endsEpisode() bool { return e == terminated || e == truncated }

// Ledger is the narrow columns of one network's rollout, over all the environments.
// Every rank keeps the whole of it. So each one scales rewards and counts episodes
// exactly as one process would.
type Ledger struct {
	rawRewards          []float64
	rewards             []float32 // as the critic learns them
	endings             []ending
	Advantages, Returns []float32
}

// LedgerBytes is the memory that a ledger takes for each step.
const LedgerBytes = 8 + 4 + 1 + 4 + 4

func newLedger(rows int) *Ledger {
	return &Ledger{make([]float64, rows), make([]float32, rows), make([]ending, rows), make([]float32, rows), make([]float32, rows)}
}

// Padding reports whether a row stands for no step.
func (l *Ledger) Padding(row int) bool { return l.endings[row] == padding }

// own returns this rank's rows, of those of some environments.
func (l *Ledger) own(g *ranks.Group, envs int) *Ledger {
	return &Ledger{
		ranks.Shard(g, l.rawRewards, envs), ranks.Shard(g, l.rewards, envs), ranks.Shard(g, l.endings, envs),
		ranks.Shard(g, l.Advantages, envs), ranks.Shard(g, l.Returns, envs),
	}
}

// Buffer is one network's rollout on this rank. Seat s's step t is row s·steps + t,
// so each worker writes a region of its own.
type Buffer struct {
	device.Samples
	// These, and the samples' advantages and returns, are a stretch of a ledger.
	rawRewards []float64
	rewards    []float32
	endings    []ending
	// bootstraps holds, for a truncated or unfinished step, the value of the
	// observation after it.
	bootstraps []float32
}

// newBuffer returns a buffer whose chunks have some length. Only a team's steps, and
// those of a lagging policy, have shares.
func newBuffer(l *Ledger, length int, shape model.Spec, shares bool) *Buffer {
	rows := len(l.endings)
	column := func() []float32 { return make([]float32, rows) }
	b := &Buffer{
		Samples: device.Samples{
			Inputs: device.Inputs{
				Obs: device.NewMatrix(rows, shape.Inputs), Images: device.NewTable[uint8](rows, shape.Image.Size()),
				States: device.NewMatrix(rows/length, shape.StateSize()),
			},
			Actions:  device.NewMatrix(rows, shape.ActionSize()),
			LogProbs: column(), Values: column(), Advantages: l.Advantages, Returns: l.Returns,
		},
		rawRewards: l.rawRewards, rewards: l.rewards, endings: l.endings, bootstraps: column(),
	}
	if shape.StateSize() > 0 {
		b.Continues = column()
	}
	if shares {
		b.SampleWeights = column()
	}
	return b
}

// BytesPerStep returns the memory that a buffer takes for each step, in chunks of some length.
func BytesPerStep(shape model.Spec, length int) int {
	return 4*(shape.Inputs+shape.ActionSize()+shape.StateSize()/length+8) + shape.Image.Size() + 8 + 1
}

// end records a step's reward, and what follows it.
func (b *Buffer) end(row int, reward float64, e ending) {
	b.rawRewards[row], b.endings[row] = reward, e
	if b.Continues != nil {
		if b.Continues[row] = 0; e == continues {
			b.Continues[row] = 1
		}
	}
	if b.SampleWeights != nil {
		if b.SampleWeights[row] = 1; e == padding {
			b.SampleWeights[row] = 0
		}
	}
}

// copySteps copies all that the workers record as they act.
func (b *Buffer) copySteps(from *Buffer) {
	copy(b.Obs.Data, from.Obs.Data)
	copy(b.Images.Data, from.Images.Data)
	copy(b.States.Data, from.States.Data)
	copy(b.Actions.Data, from.Actions.Data)
	copy(b.LogProbs, from.LogProbs)
	copy(b.Continues, from.Continues)
	copy(b.SampleWeights, from.SampleWeights)
	copy(b.rawRewards, from.rawRewards)
	copy(b.endings, from.endings)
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
		case padding:
			b.Advantages[row], b.Returns[row] = 0, 0
			continue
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
