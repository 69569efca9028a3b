package ppo

import (
	"cmp"

	"github.com/ppotui/ppotui/internal/ranks"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/sysinfo"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/autodiff"
	"github.com/ppotui/ppotui/model/device/cpu"
	"github.com/ppotui/ppotui/model/placement"
	"github.com/ppotui/ppotui/train/checkpoint"
	"github.com/ppotui/ppotui/train/internal/rollout"
	"github.com/ppotui/ppotui/train/internal/stream"
	"github.com/ppotui/ppotui/train/policy"
)

// New returns a trainer at step 0. source is the checkpoint that init-from names,
// or nil without one. It writes nothing, and must be closed. The group's other
// ranks must be in [Follow].
func New(c settings.Config, source *checkpoint.Checkpoint, group *ranks.Group) (*Trainer, error) {
	timeline, err := settings.NewTimeline(c, 0)
	if err != nil {
		return nil, err
	}
	return open(timeline, group, func(t *Trainer) error {
		if err := t.initialize(source); err != nil {
			return err
		}
		return t.command(order{Task: startTask})
	})
}

// Check returns the bad input that [New] would refuse. It skips what takes the
// time and refuses none: drawing the weights, and warming up.
func Check(c settings.Config, source *checkpoint.Checkpoint) error {
	timeline, err := settings.NewTimeline(c, 0)
	if err != nil {
		return err
	}
	t, err := open(timeline, nil, func(t *Trainer) error { return t.inherit(source) })
	if err == nil {
		t.Close()
	}
	return err
}

// Restore is [New] for a trainer that goes on from a checkpoint, as its timeline says.
func Restore(saved *checkpoint.Checkpoint, group *ranks.Group) (*Trainer, error) {
	return open(saved.Timeline, group, func(t *Trainer) error { return t.command(order{Task: loadTask, saved: saved}) })
}

func open(timeline settings.Timeline, group *ranks.Group, fill func(*Trainer) error) (*Trainer, error) {
	t := &Trainer{timeline: timeline, leadership: newLeadership(group), controls: newControls()}
	err := t.command(order{Task: buildTask})
	if err == nil {
		err = fill(t)
	}
	if err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// initialize gives the networks their first weights, and primes their normalisers.
func (t *Trainer) initialize(source *checkpoint.Checkpoint) error {
	c := &t.timeline.Now
	if source == nil {
		for i, m := range t.policy.Members {
			m.Net.Initialize(stream.New().Open(c.Seed, stream.Weights, i, 0), c.LogStdInit)
		}
	}
	if err := t.inherit(source); err != nil {
		return err
	}
	if c.ZeroInitialVF {
		for _, m := range t.policy.Members {
			m.Net.RescaleValues(0, 0)
		}
	}
	return t.rollout.Prime()
}

// inherit takes the weights and the normalisers of a source, unless it is nil.
func (t *Trainer) inherit(source *checkpoint.Checkpoint) error {
	if source == nil {
		return nil
	}
	if err := cmp.Or(t.policy.Adopt(source), t.rollout.Inherit(source)); err != nil {
		return usage.Errorf("%s: %w", settings.InitFrom, err)
	}
	return nil
}

// build makes the networks, with no weights yet, and the environments.
func (t *Trainer) build() error {
	c := t.timeline.Now
	spec, err := policy.Describe(&c)
	if err != nil {
		return err
	}
	if err := cmp.Or(checkRanks(&c, spec, t.ranks.Size()), checkMemory(&c, spec, t.ranks, sysinfo.Memory())); err != nil {
		return err
	}

	t.policy, t.updates, t.barren = policy.New(c, spec, cpu.New()), 0, 0
	agents, _ := networkBatch(&c, spec)
	// The choice goes by the settings at step 0, so that an edit and a resume cannot change it.
	start := &t.timeline.Start
	request := placement.Request{
		Shape: policy.Shape(&c, spec), Envs: start.NumEnvs, Agents: agents,
		Steps: start.NumSteps, Minibatches: start.NumMinibatches, Async: start.Async,
		CPU: start.Device.CPU, CUDA: start.Device.CUDA, Ordinal: start.Device.Ordinal,
		Gorgonia: start.Backend == settings.Gorgonia,
	}
	if t.placement, err = placement.Place(request, t.ranks, t.settle); err != nil {
		return err
	}
	if c.Backend == settings.Gorgonia {
		for _, l := range t.learners {
			l.Backend = autodiff.New(l.Net)
		}
	}
	return nil
}

// settle makes the collector and the learners for a device, in place of any others.
func (t *Trainer) settle(p *placement.Placement) (err error) {
	t.Close()
	var replicas []*model.Replica
	for _, m := range t.policy.Members {
		replicas = append(replicas, m.Net.On(p.ForLearner()))
	}
	if t.rollout, err = rollout.New(t.policy, t.ranks, replicas, p.Acting); err != nil {
		return err
	}
	t.learners = nil
	for i, cohort := range t.rollout.Cohorts {
		l := &learner{Learner: model.NewLearner(replicas[i], &cohort.Samples), Cohort: cohort, index: i, shuffle: stream.New()}
		l.Distribute(t.ranks, t.timeline.Now.NumEnvs)
		t.learners = append(t.learners, l)
	}
	if len(t.learners) == 1 && t.learningCores() > 1 {
		t.learners[0].UseSecondCore(cpu.New())
	}
	return nil
}

// learningCores returns how many cores the run may use while it learns.
func (t *Trainer) learningCores() int {
	c, cores := &t.timeline.Now, t.ranks.Host().Cores
	if c.Async {
		return cores - t.rollout.Workers()
	}
	return min(cores, cmp.Or(c.Workers, cores))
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
	for _, l := range t.learners {
		l.Close()
	}
	if t.placement != nil {
		t.placement.Close()
	}
	t.rollout, t.placement = nil, nil
}

// Config returns the settings at step 0 and the schedule, which repeat the run.
// It must not be called while the trainer runs.
func (t *Trainer) Config() settings.Config { return t.timeline.Start }
