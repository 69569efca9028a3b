package model

import (
	"math"
	"slices"

	"github.com/ppotui/ppotui/internal/ranks"
	"github.com/ppotui/ppotui/model/device"
)

// division is how a rollout is divided: among the ranks, and into minibatches. Each
// rank has a part of every minibatch, and the ranks take every step together.
type division struct {
	ranks *ranks.Group
	// samples is on the host. It comes from own of the environments, which number envs
	// and gather total chunks.
	samples          *device.Samples
	own, envs, total int

	// census has a headcount for each minibatch of the epoch, over all ranks.
	census   []float64
	grads    device.Mirror[float32]
	standard [2]float64
}

// Distribute says that the learner's rollout is this rank's part of one that some
// environments have gathered.
func (l *Learner) Distribute(group *ranks.Group, envs int) {
	if group == nil {
		return
	}
	first, end := group.ShardRange(envs)
	l.ranks, l.own, l.envs, l.total = group, end-first, envs, len(l.Order.Host)/(end-first)*envs
	l.grads = device.NewMirror(l.replica.device, make([]float32, len(l.whole.params.Grads)))
	l.whole.params.Grads = l.grads.Device
}

// edgeOfAll returns how many chunks come before a minibatch, over all ranks. The edges
// spread any remainder, so sizes differ by one chunk at most.
func (l *Learner) edgeOfAll(minibatch int) int { return minibatch * l.total / l.plan.Minibatches }

// edge returns where a minibatch begins in this rank's order. The ranks take turns to
// give a chunk, in rounds of one for each environment, so all have about the same work.
func (l *Learner) edge(minibatch int) int {
	before, size := l.edgeOfAll(minibatch), l.ranks.Size()
	return before/l.envs*l.own + (before%l.envs+size-1-l.ranks.Rank())/size
}

// rowsOfAll returns the size of the minibatches from first up to last, over all ranks.
func (l *Learner) rowsOfAll(first, last int) int {
	return (l.edgeOfAll(last) - l.edgeOfAll(first)) * l.length
}

// headcount is the rows that are not padding, and the sums of their advantages
// and of those squared.
type headcount struct{ live, sum, squares float64 }

const headcountSize = 3

func (l *Learner) takeCensus() {
	l.census = slices.Grow(l.census[:0], headcountSize*l.plan.Minibatches)
	for i := range l.plan.Minibatches {
		var h headcount
		for _, row := range l.rows.Host[l.edge(i)*l.length : l.edge(i+1)*l.length] {
			if a := float64(l.samples.Advantages[row]); !l.samples.IsPadding(int(row)) {
				h = headcount{h.live + 1, h.sum + a, h.squares + a*a}
			}
		}
		l.census = append(l.census, h.live, h.sum, h.squares)
	}
	l.ranks.SumFloat64(l.census)
}

// counted returns the headcount of the minibatches from first up to last.
func (l *Learner) counted(first, last int) (h headcount) {
	for one := range slices.Chunk(l.census[headcountSize*first:headcountSize*last], headcountSize) {
		h = headcount{h.live + one[0], h.sum + one[1], h.squares + one[2]}
	}
	return h
}

// standardize is [device.Device.StandardizeAdvantages] for the minibatches from
// first up to last, over all ranks.
func (l *Learner) standardize(own *lane, first, last int) {
	dev := l.replica.device
	if l.ranks == nil {
		dev.StandardizeAdvantages(l.take(own, l.edge(first), l.edge(last)))
		return
	}
	l.standard = [2]float64{0, 1}
	if h := l.counted(first, last); h.live > 1 {
		mean := h.sum / h.live
		l.standard = [2]float64{mean, 1 / (math.Sqrt(max(0, h.squares-mean*h.sum)/(h.live-1)) + device.AdvantageEpsilon)}
	}
	dev.Upload(device.AdvantageBytes(l.control.Device), device.Bytes(l.standard[:]))
}

// sumGradients gives every rank the whole step's gradient. So they all clip it
// alike, and all skip it if it is not finite on any.
func (l *Learner) sumGradients() {
	if l.ranks != nil {
		l.grads.Download()
		l.ranks.SumFloat32(l.grads.Host)
		l.grads.Upload()
	}
}
