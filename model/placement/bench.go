package placement

import (
	"time"

	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device"
)

// TimeOptimizerStep returns how long a device takes for one optimiser step on a minibatch of some
// chunks: gather, forward, loss, backward, clipping and AdamW. It times whole epochs until the
// budget is spent, and goes by the fastest. Copying the rollout to the device is not counted.
func TimeOptimizerStep(
	dev device.Device, shape model.Spec, chunks, length int, budget time.Duration,
) (time.Duration, error) {
	rolloutRows := 32_768
	if shape.HasPictures() {
		rolloutRows = 0
	}
	minibatches := min(max(rolloutRows/(chunks*length), 1), 32)
	p := newProblem(shape, chunks*minibatches, length)
	p.plan.Minibatches, p.plan.LearningRate = minibatches, 1e-6
	l, err := p.newLearner(Engine{Device: dev})
	if err != nil {
		return 0, err
	}
	if !dev.Local() {
		// The first epoch records the CUDA graph.
		if _, err := l.Epoch(p.plan); err != nil {
			return 0, err
		}
	}
	var fastest time.Duration
	deadline := time.Now().Add(budget)
	for fastest == 0 || time.Now().Before(deadline) {
		start := time.Now()
		if _, err := l.Epoch(p.plan); err != nil {
			return 0, err
		}
		if took := time.Since(start); fastest == 0 || took < fastest {
			fastest = took
		}
	}
	return fastest / time.Duration(minibatches), nil
}
