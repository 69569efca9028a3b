package ppo

import (
	"cmp"

	"github.com/ppotui/ppotui/internal/checkpoint"
	"github.com/ppotui/ppotui/internal/compute"
	"github.com/ppotui/ppotui/internal/device/cpu"
	"github.com/ppotui/ppotui/internal/model"
	"github.com/ppotui/ppotui/internal/model/autodiff"
	"github.com/ppotui/ppotui/internal/policy"
	"github.com/ppotui/ppotui/internal/rollout"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/stream"
	"github.com/ppotui/ppotui/internal/sysinfo"
	"github.com/ppotui/ppotui/internal/usage"
)

// New returns a trainer at step 0. source is the checkpoint that init-from names,
// or nil without one. It writes nothing, and must be closed.
func New(c settings.Config, source *checkpoint.Checkpoint) (*Trainer, error) {
	timeline, err := settings.NewTimeline(c, 0)
	if err != nil {
		return nil, err
	}
	t, err := build(timeline)
	if err != nil {
		return nil, err
	}
	if err = t.initialize(source); err == nil {
		err = cmp.Or(t.upload(), t.rollout.Start())
	}
	if err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// initialize gives the networks their first weights.
func (t *Trainer) initialize(source *checkpoint.Checkpoint) error {
	c := &t.timeline.Now
	if source == nil {
		for i, m := range t.policy.Members {
			m.Net.Initialize(stream.New().Open(c.Seed, stream.Weights, i, 0), c.LogStdInit)
		}
	} else if err := cmp.Or(t.policy.Adopt(source), t.rollout.Inherit(source)); err != nil {
		return usage.Errorf("%s: %w", settings.InitFrom, err)
	}
	for _, m := range t.policy.Members {
		if head := m.Net.Critic[len(m.Net.Critic)-1]; c.ZeroInitialVF {
			clear(head.Weight.Of(m.Net.Params))
			clear(head.Bias.Of(m.Net.Params))
			m.Net.Refresh()
		}
	}
	return nil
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

	t := &Trainer{timeline: timeline, policy: policy.New(c, spec, cpu.New()), controls: newControls()}
	// The choice goes by the settings at step 0, so that an edit and a resume cannot change it.
	t.placement, err = compute.Place(&timeline.Start, policy.Shape(&c, spec), t.settle)
	if err != nil {
		t.Close()
		return nil, err
	}
	if c.Backend == settings.Gorgonia {
		for _, l := range t.learners {
			l.Backend = autodiff.New(l.Net)
		}
	}
	return t, nil
}

// settle makes the collector and the learners for a device, in place of any others.
func (t *Trainer) settle(p *compute.Placement) (err error) {
	t.Close()
	var replicas []*model.Replica
	var central []*model.Actor
	for i, m := range t.policy.Members {
		if replicas = append(replicas, m.Net.On(p.ForLearner())); p.Acts {
			central = append(central, replicas[i].NewActor(true))
		}
	}
	if t.rollout, err = rollout.New(t.policy, func(member int) *model.Actor { return replicas[member].NewActor(false) }, central); err != nil {
		return err
	}
	t.learners = nil
	for i, cohort := range t.rollout.Cohorts {
		t.learners = append(t.learners, &learner{Learner: model.NewLearner(replicas[i], &cohort.Samples), Cohort: cohort, index: i, shuffle: stream.New()})
	}
	return nil
}

// upload has the device take up the weights and the optimisers' state.
func (t *Trainer) upload() error {
	for _, l := range t.learners {
		if err := l.Upload(); err != nil {
			return err
		}
	}
	return nil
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
