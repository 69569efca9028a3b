package placement

import (
	"runtime"
	"time"

	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/model/device/cpu"
	"github.com/ppotui/ppotui/model/device/cuda"
)

// Workload is a network, and the minibatch of one optimiser step on it.
type Workload struct {
	Name  string
	Shape model.Spec
	// A minibatch has Chunks of Length steps.
	Chunks, Length int
	SOAP           bool
}

// Samples returns the size of a minibatch.
func (w Workload) Samples() int { return w.Chunks * w.Length }

// Bench times a workload's optimiser step on made-up data: gather, forward, loss, backward,
// clipping and the optimiser. Copying the rollout to a device is not counted.
type Bench struct{ problem *problem }

// NewBench makes the data, which for a large workload takes seconds.
func NewBench(w Workload) *Bench {
	const rolloutRows, mostMinibatches = 32_768, 32
	minibatches := min(max(rolloutRows/w.Samples(), 1), mostMinibatches)
	if w.Shape.HasPictures() {
		minibatches = 1
	}
	p := newProblem(w.Shape, w.Chunks*minibatches, w.Length)
	p.usesSOAP = w.SOAP
	p.plan.Minibatches, p.plan.LearningRate = minibatches, 1e-6
	return &Bench{p}
}

// Time returns the time of a step. It times rounds of steps until the budget is spent, and goes by
// the fastest. The CPU uses a second core where a run would.
func (b *Bench) Time(dev device.Device, budget time.Duration) (time.Duration, error) {
	l, err := b.problem.newLearner(Engine{Device: dev})
	if err != nil {
		return 0, err
	}
	if runtime.GOMAXPROCS(0) > 1 {
		l.UseSecondCore(cpu.New())
		defer l.Close()
	}
	// A GPU records its graph in the first round, and SOAP's first refreshes come sooner.
	if !dev.Local() || b.problem.usesSOAP {
		if _, err := b.timeRound(l); err != nil {
			return 0, err
		}
	}
	var fastest time.Duration
	deadline := time.Now().Add(budget)
	for fastest == 0 || time.Now().Before(deadline) {
		took, err := b.timeRound(l)
		if err != nil {
			return 0, err
		}
		if fastest == 0 || took < fastest {
			fastest = took
		}
	}
	return fastest, nil
}

// timeRound returns the mean time of a step in an epoch, or in as many as SOAP takes to refresh its bases.
func (b *Bench) timeRound(l *learner) (time.Duration, error) {
	start := time.Now()
	steps := 0
	for steps == 0 || b.problem.usesSOAP && steps < model.RefreshInterval {
		if _, err := l.Epoch(b.problem.plan); err != nil {
			return 0, err
		}
		steps += b.problem.plan.Minibatches
	}
	return time.Since(start) / time.Duration(steps), nil
}

// Profile returns each kernel's launches and time in one step.
func (b *Bench) Profile(gpu *cuda.Device) ([]cuda.KernelTime, error) {
	l, err := b.problem.newLearner(Engine{Device: gpu})
	if err != nil {
		return nil, err
	}
	kernels, err := gpu.Profile(func() { _, _ = l.Epoch(b.problem.plan) }) // Profile reports a failure.
	steps := b.problem.plan.Minibatches
	for i := range kernels {
		kernels[i].Launches /= steps
		kernels[i].Time /= time.Duration(steps)
	}
	return kernels, err
}
