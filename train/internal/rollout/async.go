package rollout

import (
	"math"

	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/train/policy"
)

// With the async setting, the rollout of update k is collected by the policy as it was
// before update k − 1. The result follows from that rule alone, and collecting it during
// update k − 1 only saves time. A checkpoint leaves out a rollout that was collected
// ahead. It holds the lagging weights, which collect the same rollout again.

// laggingPolicy is the network that acts while the other learns.
type laggingPolicy struct {
	net *model.Network
	// replica is nil unless the network acts on a device, for all the workers at once.
	replica *model.Replica
}

// upload makes a change to the weights take effect.
func (l *laggingPolicy) upload() {
	l.net.Refresh()
	if l.replica != nil {
		l.replica.Upload()
	}
}

// background is the goroutine that runs the workers while the trainer's own is learning.
type background struct {
	updates chan int64
	results chan error
	// running says that a result is to come. collected says that one has, and is in err.
	running, collected bool
	err                error
}

func (c *Collector) startBackground() {
	b := &background{updates: make(chan int64), results: make(chan error)}
	c.background = b
	go func() {
		for update := range b.updates {
			b.results <- c.stepEnvsSafely(update)
		}
	}()
}

func (c *Collector) stepEnvsSafely(update int64) (err error) {
	defer policy.Recover(&err)
	return c.stepEnvs(update)
}

// SyncWeights copies the present weights to the lagging policy, if there is one.
func (c *Collector) SyncWeights() {
	for _, group := range c.Groups {
		if group.lagging != nil {
			copy(group.lagging.net.Params, group.Net.Params)
			group.lagging.upload()
		}
	}
}

// CollectAhead starts on an update's rollout in the background. Until [Collector.Wait],
// the caller may only reweight the last rollout, estimate its advantages and train on it.
// An error is kept for that update's [Collector.Collect].
func (c *Collector) CollectAhead(update int64) {
	c.background.running = true
	c.background.updates <- update
}

// Wait returns when nothing is being collected in the background.
func (c *Collector) Wait() {
	b := c.background
	if b == nil || !b.running {
		return
	}
	b.err = <-b.results
	b.running, b.collected = false, true
}

// takeFromBackground moves an update's rollout to the buffers, and collects it first if need be.
func (c *Collector) takeFromBackground(update int64) error {
	if !c.background.collected {
		c.CollectAhead(update)
		c.Wait()
	}
	c.background.collected = false
	for _, group := range c.Groups {
		group.copySteps(group.recording)
	}
	for _, w := range c.pool.workers {
		for i, estimator := range w.estimators {
			sampler := &w.samplers[i]
			estimator.bootstrapRows, sampler.bootstrapRows = sampler.bootstrapRows, estimator.bootstrapRows
		}
	}
	return c.background.err
}

// discardBackground forgets whatever was collected past the last whole rollout.
func (c *Collector) discardBackground() {
	if c.background != nil {
		c.background.collected = false
	}
	for _, group := range c.Groups {
		for _, agent := range group.agents {
			agent.moments.Clear()
			agent.stats.Clear()
			agent.unfinishedStats.Clear()
		}
		if group.lagging != nil {
			group.lagging.upload()
		}
	}
}

// Reweight readies the lagging policy's rollout for the present policy to learn from. The
// steps get the present policy's values and log-probabilities, and the importance weight
// π(a|s) / π_lagging(a|s). The loss's gradient is then that of the ratio to the policy that
// acted, but the clip is around the present one. A clip around the lagging policy would
// have been used up by the last update (Hilton, Cobbe and Schulman, 2021).
func (c *Collector) Reweight() error { return c.estimateOnCaller(reweight) }

func (b *Buffer) reweight(row int, logProb float32) {
	// A weight of 0 would mark the step as padding, and a huge one would swamp the others.
	const least, most = 1e-6, 10
	ratio := math.Exp(float64(logProb - b.LogProbs[row]))
	b.SampleWeights[row] = float32(min(max(ratio, least), most))
	b.LogProbs[row] = logProb
}

// estimateOnCaller estimates the workers' values on this goroutine, since theirs may be
// collecting the next rollout.
func (c *Collector) estimateOnCaller(t task) error {
	for _, w := range c.pool.workers {
		if err := w.do(job{task: t}); err != nil {
			return err
		}
	}
	return nil
}
