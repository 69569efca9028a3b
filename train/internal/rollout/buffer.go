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
	// terminated: the episode is over, and no more reward was to be had.
	terminated
	// truncated: the episode is over, but would have gone on.
	truncated
	// unfinished: the rollout is over, and the episode goes on in the next.
	unfinished
	// padding: there was no step, since the agent waits for its team to end, or its
	// lane of a batch was only reset.
	padding
	// lifeLost: the episode goes on, but the return that is learnt from ends as if terminated.
	lifeLost
	// unanswered: the rollout ended while the agent waited for its next turn. The move is learnt from
	// in a later rollout, and here only its value stands for what follows the move before.
	unanswered
	// unused: the row was left over, since the agent did not act at every step.
	unused
)

// isPadding reports whether a row is left out of learning.
func (e ending) isPadding() bool { return e == padding || e == unanswered || e == unused }

func (e ending) endsEpisode() bool { return e == terminated || e == truncated }

// keepsMemory reports whether the LSTM's state carries over to the next row.
func (e ending) keepsMemory() bool { return e == continues || e == lifeLost }

// GlobalBatch holds the scalars of each step of one network's rollout, for the environments
// of all ranks. Every rank keeps the whole of it, and so scales rewards and counts episodes
// exactly as one process would.
type GlobalBatch struct {
	rawRewards []float64
	// rewards are clipped and scaled, as the critic learns them.
	rewards             []float32
	endings             []ending
	Advantages, Returns []float32
	log                 stepLog
}

// stepLog has each agent's reward and ending at each step of its environment, whether or not it acted.
// Step t of the i-th agent is entry i·steps + t.
type stepLog struct {
	rewards []float64
	endings []ending
}

// GlobalBytesPerStep is the memory that a [GlobalBatch] takes for each step.
const GlobalBytesPerStep = 8 + 4 + 1 + 4 + 4 + logBytesPerStep

const logBytesPerStep = 8 + 1

func newGlobalBatch(rows int) *GlobalBatch {
	return &GlobalBatch{
		rawRewards: make([]float64, rows),
		rewards:    make([]float32, rows),
		endings:    make([]ending, rows),
		Advantages: make([]float32, rows),
		Returns:    make([]float32, rows),
		log:        stepLog{make([]float64, rows), make([]ending, rows)},
	}
}

// IsPadding reports whether a row stands for no step.
func (g *GlobalBatch) IsPadding(row int) bool { return g.endings[row].isPadding() }

// localPart returns this rank's rows. numEnvs counts the environments of all ranks.
func (g *GlobalBatch) localPart(peers *ranks.Group, numEnvs int) *GlobalBatch {
	return &GlobalBatch{
		rawRewards: ranks.Shard(peers, g.rawRewards, numEnvs),
		rewards:    ranks.Shard(peers, g.rewards, numEnvs),
		endings:    ranks.Shard(peers, g.endings, numEnvs),
		Advantages: ranks.Shard(peers, g.Advantages, numEnvs),
		Returns:    ranks.Shard(peers, g.Returns, numEnvs),
		log:        stepLog{ranks.Shard(peers, g.log.rewards, numEnvs), ranks.Shard(peers, g.log.endings, numEnvs)},
	}
}

// Buffer is the rollout buffer of one network on this rank. The i-th agent has the rows from
// i·steps on, so each worker writes a region of its own. Its actions follow each other there, with
// no gap for the steps that it waited out.
type Buffer struct {
	device.Samples
	// These, and the samples' advantages and returns, share their memory with a [GlobalBatch].
	rawRewards []float64
	rewards    []float32
	endings    []ending
	log        stepLog
	// bootstrapValues holds, for a truncated or unfinished step, the value of the
	// observation after it.
	bootstrapValues []float32
}

// newBuffer returns a buffer for the rows of a batch. weighted gives each step a weight in
// the loss, which padding needs, and a lagging policy for importance sampling.
func newBuffer(batch *GlobalBatch, chunkLength int, shape model.Spec, weighted bool) *Buffer {
	rows := len(batch.endings)
	inputs := device.Inputs{
		Obs:       device.NewMatrix(rows, shape.Inputs),
		CriticObs: device.NewMatrix(rows, shape.CriticInputs),
		Images:    device.NewTable[uint8](rows, shape.Image.Size()),
		States:    device.NewMatrix(rows/chunkLength, shape.StateSize()),
		Masks:     device.NewMatrix(rows, shape.MaskSize()),
	}
	b := &Buffer{
		Samples: device.Samples{
			Inputs:     inputs,
			Actions:    device.NewMatrix(rows, shape.ActionSize()),
			LogProbs:   make([]float32, rows),
			Values:     make([]float32, rows),
			Advantages: batch.Advantages,
			Returns:    batch.Returns,
		},
		rawRewards:      batch.rawRewards,
		rewards:         batch.rewards,
		endings:         batch.endings,
		log:             batch.log,
		bootstrapValues: make([]float32, rows),
	}
	if shape.StateSize() > 0 {
		b.Continues = make([]float32, rows)
	}
	if weighted {
		b.SampleWeights = make([]float32, rows)
	}
	return b
}

// BytesPerStep returns the memory that a [Buffer] takes for each step.
func BytesPerStep(shape model.Spec, chunkLength int) int {
	const scalarColumns, rawRewardBytes, endingBytes = 8, 8, 1
	inputs := shape.Inputs + shape.CriticInputs + shape.MaskSize() + shape.StateSize()/chunkLength
	floats := inputs + shape.ActionSize() + scalarColumns
	return 4*floats + shape.Image.Size() + rawRewardBytes + endingBytes + logBytesPerStep
}

// recordOutcome records a step's reward, and what follows it.
func (b *Buffer) recordOutcome(row int, reward float64, e ending) {
	b.rawRewards[row] = reward
	b.endings[row] = e
	if b.Continues != nil {
		b.Continues[row] = indicator(e.keepsMemory())
	}
	if b.SampleWeights != nil {
		b.SampleWeights[row] = indicator(!e.isPadding())
	}
}

func indicator(holds bool) float32 {
	if holds {
		return 1
	}
	return 0
}

// copySteps copies all that the workers record as they act.
func (b *Buffer) copySteps(from *Buffer) {
	copy(b.Obs.Data, from.Obs.Data)
	copy(b.CriticObs.Data, from.CriticObs.Data)
	copy(b.Images.Data, from.Images.Data)
	copy(b.States.Data, from.States.Data)
	copy(b.Masks.Data, from.Masks.Data)
	copy(b.Actions.Data, from.Actions.Data)
	copy(b.LogProbs, from.LogProbs)
	copy(b.Continues, from.Continues)
	copy(b.SampleWeights, from.SampleWeights)
	copy(b.rawRewards, from.rawRewards)
	copy(b.endings, from.endings)
	copy(b.log.rewards, from.log.rewards)
	copy(b.log.endings, from.log.endings)
}
