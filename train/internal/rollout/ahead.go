package rollout

import (
	"cmp"
	"math"

	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/train/policy"
)

// With the async setting, the rollout of update k is gathered by the policy as it was
// before update k − 1. That is the whole of the rule, so gathering it during update
// k − 1 only saves time. A rollout counts for nothing until Collect takes it, and a
// checkpoint leaves it out: it holds the lagging weights, which gather it again.

// laggingPolicy is the network that acts while the other learns.
type laggingPolicy struct {
	net *model.Network
	// central is nil unless it acts on a device, for all the workers at once.
	central *model.Replica
}

// upload makes a change to the weights take effect.
func (l *laggingPolicy) upload() {
	if l.net.Refresh(); l.central != nil {
		l.central.Upload()
	}
}

// ahead is the goroutine that leads the crew while the trainer's own is learning.
type ahead struct {
	updates chan int64
	results chan error
	// busy says that a result is to come, and gathered that err is the draft's.
	busy, gathered bool
	err            error
}

func (c *Collector) startAhead() {
	a := &ahead{updates: make(chan int64), results: make(chan error)}
	c.ahead = a
	go func() {
		for update := range a.updates {
			a.results <- c.gatherSafely(update)
		}
	}()
}

func (c *Collector) gatherSafely(update int64) (err error) {
	defer policy.Recover(&err)
	return c.gather(update)
}

// Hand gives the lagging policy the present weights, if there is one.
func (c *Collector) Hand() {
	for _, cohort := range c.Cohorts {
		if l := cohort.lagging; l != nil {
			copy(l.net.Params, cohort.Net.Params)
			l.upload()
		}
	}
}

// GatherAhead starts on an update's rollout in the background. Until [Collector.Rest],
// the caller may only adopt the last one, estimate its advantages and train on it. An error
// is kept for that update's [Collector.Collect].
func (c *Collector) GatherAhead(update int64) {
	c.ahead.busy = true
	c.ahead.updates <- update
}

// Rest waits until nothing goes on in the background.
func (c *Collector) Rest() {
	if a := c.ahead; a != nil && a.busy {
		a.err, a.busy, a.gathered = <-a.results, false, true
	}
}

// takeDraft moves an update's rollout to the buffers, and gathers it first if need be.
func (c *Collector) takeDraft(update int64) error {
	if !c.ahead.gathered {
		c.GatherAhead(update)
		c.Rest()
	}
	c.ahead.gathered = false
	for _, cohort := range c.Cohorts {
		cohort.copySteps(cohort.draft)
	}
	for _, w := range c.crew.workers {
		for i, a := range w.appraisers {
			a.cuts, w.recorders[i].cuts = w.recorders[i].cuts, a.cuts
		}
	}
	return c.ahead.err
}

// Adopt readies the lagging policy's rollout for the present one to learn from. It gives
// the steps the present policy's values and log-probabilities, and weighs each by how much
// likelier that policy is to take its action. The loss's gradient is then that of the ratio
// to the policy that acted, but the clip is around the present one. A clip around the old
// would have been used up by the last update (Hilton, Cobbe and Schulman, 2021).
func (c *Collector) Adopt() error { return c.estimateAlone(adopt) }

func (b *Buffer) reweigh(row int, logProb float32) {
	// The least keeps a step from counting as padding, and the most from swamping the others.
	const least, most = 1e-6, 10
	b.SampleWeights[row] = float32(min(max(math.Exp(float64(logProb-b.LogProbs[row])), least), most))
	b.LogProbs[row] = logProb
}

// estimateAlone does the workers' estimates for them, since they may be gathering.
func (c *Collector) estimateAlone(t task) (err error) {
	for _, w := range c.crew.workers {
		err = cmp.Or(err, w.do(job{task: t}))
	}
	return err
}
