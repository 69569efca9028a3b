package ppo

import (
	"cmp"
	"fmt"
	"runtime"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/checkpoint"
	"github.com/ppotui/ppotui/internal/compute"
	"github.com/ppotui/ppotui/internal/device/cpu"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/model"
	"github.com/ppotui/ppotui/internal/model/autodiff"
	"github.com/ppotui/ppotui/internal/policy"
	"github.com/ppotui/ppotui/internal/rollout"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/stream"
	"github.com/ppotui/ppotui/internal/sysinfo"
	"github.com/ppotui/ppotui/internal/usage"
)

// New returns a trainer at step 0. It writes nothing, and must be closed.
func New(c settings.Config) (*Trainer, error) {
	timeline, err := settings.NewTimeline(c, 0)
	if err != nil {
		return nil, err
	}
	t, err := build(timeline)
	if err != nil {
		return nil, err
	}
	t.policy.Net.Initialize(stream.New().Open(c.Seed, stream.Weights, 0, 0), c.LogStdInit)
	if err := cmp.Or(t.learner.Upload(), t.rollout.Start()); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// Restore returns a trainer that goes on from a checkpoint, as its timeline
// says. It writes nothing, and must be closed.
func Restore(saved *checkpoint.Checkpoint) (*Trainer, error) {
	t, err := build(saved.Timeline)
	if err != nil {
		return nil, err
	}
	if err := t.load(saved); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

func build(timeline settings.Timeline) (_ *Trainer, err error) {
	defer policy.Recover(&err)
	c := timeline.Now
	spec, err := policy.Describe(&c)
	if err != nil {
		return nil, err
	}
	if err := checkMemory(&c, spec, sysinfo.Memory()); err != nil {
		return nil, err
	}

	t := &Trainer{timeline: timeline, policy: policy.New(c, spec, cpu.New()), shuffle: stream.New(), controls: newControls()}
	// The choice goes by the settings at step 0, so that an edit and a resume cannot change it.
	t.placement, err = compute.Place(&timeline.Start, t.policy.Net.Spec, t.settle)
	if err != nil {
		t.Close()
		return nil, err
	}
	if c.Backend == settings.Gorgonia {
		t.learner.Backend = autodiff.New(t.policy.Net)
	}
	return t, nil
}

// settle makes the collector and the learner for a device, in place of any others.
func (t *Trainer) settle(p *compute.Placement) (err error) {
	t.Close()
	replica := t.policy.Net.On(p.Device)
	var central *model.Actor
	if p.Acts {
		central = replica.NewActor(true)
	}
	if t.rollout, err = rollout.New(t.policy, func() *model.Actor { return replica.NewActor(false) }, central); err == nil {
		t.learner = model.NewLearner(replica, &t.rollout.Samples)
	}
	return err
}

// Close releases the environments, their workers and the device.
func (t *Trainer) Close() {
	if t.rollout != nil {
		t.rollout.Close()
	}
	if t.placement != nil {
		t.placement.Close()
	}
	t.rollout, t.placement = nil, nil
}

// Config returns the settings at step 0 and the schedule, which repeat the run.
// It must not be called while the trainer runs.
func (t *Trainer) Config() settings.Config { return t.timeline.Start }

// checkMemory refuses a run that would not fit, before anything is allocated.
func checkMemory(c *settings.Config, spec envs.Spec, available int64) error {
	const (
		bytesPerEnv = 64 << 10
		// Weights, their transposes, gradients, two moments, and snapshots for
		// evaluations and checkpoints.
		copiesOfWeights = 24
	)
	shape := policy.Shape(c, spec)
	perStep := float64(rollout.BytesPerStep(shape) + 4)
	if spec.TimeLimit > 0 {
		perStep += float64(4*shape.Inputs+12) / float64(spec.TimeLimit)
	}
	units := shape.Inputs + shape.PolicySize()
	for _, width := range shape.Hidden {
		units += width
	}
	workers := min(cmp.Or(c.Workers, runtime.GOMAXPROCS(0)), c.NumEnvs)

	batch := float64(c.BatchSize())*perStep + float64(c.NumEnvs)*float64(bytesPerEnv+40*shape.Inputs)
	network := 4 * (float64(shape.Layout().Size)*copiesOfWeights + float64(2*cpu.New().SliceRows()*units)*float64(workers+2))
	if batch+network <= float64(available) {
		return nil
	}
	cause := fmt.Sprintf("a batch of %d × %d steps", c.NumEnvs, c.NumSteps)
	remedy := "num-envs or num-steps"
	if network > batch {
		cause, remedy = fmt.Sprintf("a network of %s parameters", format.Count(int64(shape.Layout().Size))), "hidden"
	}
	return usage.Errorf("%s is too large: the run needs %s of memory, and %s is available; lower %s",
		cause, format.Bytes(batch+network), format.Bytes(float64(available)), remedy)
}
