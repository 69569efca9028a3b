package model

import (
	"github.com/ppotui/ppotui/internal/ranks"
	"github.com/ppotui/ppotui/model/device"
)

// shard is a learner's part of a rollout that is divided among ranks. Each rank has a
// part of every minibatch, and the ranks take every optimiser step together.
type shard struct {
	ranks *ranks.Group // nil in a run of one process
	// This rank has ownEnvs of the run's totalEnvs environments. Both are 1 without ranks.
	ownEnvs, totalEnvs int
	// totalChunks counts the rollout's chunks on all ranks.
	totalChunks int
	grads       device.Mirror[float32]
}

// Distribute tells the learner that its rollout is this rank's shard of one that
// envs environments collect. It does nothing if the group is nil.
func (l *Learner) Distribute(group *ranks.Group, envs int) {
	if group == nil {
		return
	}
	first, end := group.ShardRange(envs)
	ownEnvs := end - first
	l.shard = shard{
		ranks:       group,
		ownEnvs:     ownEnvs,
		totalEnvs:   envs,
		totalChunks: len(l.Order.Host) / ownEnvs * envs,
		grads:       device.NewMirror(l.replica.device, make([]float32, len(l.whole.params.Grads))),
	}
	l.whole.params.Grads = l.grads.Device
}

// globalStart returns how many chunks come before a minibatch, over all ranks. Any
// remainder is spread out, so minibatches differ by one chunk at most.
func (l *Learner) globalStart(minibatch int) int {
	return minibatch * l.totalChunks / l.plan.Minibatches
}

// localStart returns where a minibatch begins in this rank's Order. The ranks contribute
// chunks round-robin, in rounds of one chunk for each environment, so that all have about
// the same work in each minibatch.
func (l *Learner) localStart(minibatch int) int {
	before := l.globalStart(minibatch)
	rounds, remainder := before/l.totalEnvs, before%l.totalEnvs
	size := l.ranks.Size()
	rank := l.ranks.Rank()
	ownRemainder := (remainder + size - 1 - rank) / size
	return rounds*l.ownEnvs + ownRemainder
}

// globalRows returns the number of rows in some minibatches, over all ranks.
func (l *Learner) globalRows(r minibatchRange) int {
	return (l.globalStart(r.end) - l.globalStart(r.first)) * l.chunkLength
}

// sumGradientsOverRanks gives every rank the whole step's gradient. So they all clip it
// alike, and all skip it if it is not finite on any.
func (l *Learner) sumGradientsOverRanks() {
	if l.ranks != nil {
		l.grads.Download()
		_ = l.replica.device.Wait() // The epoch's last wait reports a failure again.
		l.ranks.SumFloat32(l.grads.Host)
		l.grads.Upload()
	}
}
