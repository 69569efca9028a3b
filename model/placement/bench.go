package placement

import (
	"time"

	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device"
)

// TimeOptimizerStep returns how long a device takes for one optimiser step on a minibatch of
// some chunks: gather, forward, loss, backward, clipping and AdamW. It times whole epochs for
// about a given time, and returns the fastest. The rollout is already in place.
func TimeOptimizerStep(dev device.Device, shape model.Spec, chunks, length int, budget time.Duration) (time.Duration, error) {
	rolloutRows := 32_768
	if shape.Image.Size() > 0 {
		rolloutRows = 0
	}
	minibatches := min(max(rolloutRows/(chunks*length), 1), 32)
	p := newProblem(shape, chunks*minibatches, length)
	p.plan.Minibatches, p.plan.LearningRate = minibatches, 1e-6
	a, err := p.on(Engine{Device: dev})
	if err == nil && !dev.Local() {
		_, err = a.Epoch(p.plan) // It records the graph.
	}
	var fastest time.Duration
	for start := time.Now(); err == nil && (fastest == 0 || time.Since(start) < budget); {
		epoch := time.Now()
		_, err = a.Epoch(p.plan)
		if took := time.Since(epoch); fastest == 0 || took < fastest {
			fastest = took
		}
	}
	return fastest / time.Duration(minibatches), err
}
