package rollout

import (
	"github.com/ppotui/ppotui/internal/ranks"
	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/train/policy"
)

// Cohort is the agents that one network plays, in this rank's environments, and
// their experience.
type Cohort struct {
	*Buffer
	*policy.Member
	Ledger *Ledger
	// draft is where the workers record steps. It is the Buffer, unless they run ahead.
	draft *Buffer
	// lagging is nil unless they do.
	lagging *laggingPolicy
	// replica is the network where it learns, and appraisers has one for each worker.
	replica    *model.Replica
	appraisers []*appraiser

	// seats is in the order of the environments, with perEnv for each.
	seats   []*seat
	perEnv  int
	steps   int
	scaler  *rewardScaler // nil if rewards go in as they are
	moments policy.Moments
	// frozen is nil unless the run fine-tunes. ObsNorm then learns nothing itself, and
	// only the adapter, if there is one, moves it.
	frozen    *frozenPolicy
	adapter   *policy.Adapter
	valueNorm *valueNormalizer // nil if the critic predicts values as they are

	// These have a row for each seat, at the step in hand. values is nil unless the
	// critic shares the actor's trunk: it is far cheaper in batches, after the rollout.
	inputs        device.Inputs
	distributions device.Matrix
	values        []float32
}

// seat is one agent in one environment, and what it gathers during a rollout.
type seat struct {
	*policy.Agent
	cohort  *Cohort
	index   int
	moments policy.Moments
	stats   policy.StatSums
}

func newCohort(p *policy.Policy, m *policy.Member, replica *model.Replica, group *ranks.Group) *Cohort {
	config, shape, perEnv := &p.Config, m.Net.Spec, p.Spec.Agents/len(p.Members)
	first, end := group.ShardRange(config.NumEnvs)
	seats, allSeats := (end-first)*perEnv, config.NumEnvs*perEnv
	c := &Cohort{
		Member: m, replica: replica, Ledger: newLedger(allSeats * config.NumSteps),
		perEnv: perEnv, steps: config.NumSteps, moments: policy.NewMoments(p.Spec.Observation.Size),
		inputs: shape.NewInputs(seats), distributions: device.NewMatrix(seats, shape.PolicySize()),
	}
	c.Buffer = newBuffer(c.Ledger.own(group, config.NumEnvs), config.ChunkLength(), shape, p.Spec.Agents > 1 || config.Async)
	if c.draft = c.Buffer; config.Async {
		c.draft = newBuffer(newLedger(c.Obs.Rows), config.ChunkLength(), shape, true)
		c.lagging = &laggingPolicy{net: m.Net.Clone()}
	} else if shape.HasTrunk() {
		c.values = make([]float32, seats)
	}
	if config.NormReward {
		c.scaler = newRewardScaler(allSeats)
	}
	if config.NormValue {
		c.valueNorm = new(valueNormalizer)
	}
	if config.InitFrom != "" {
		c.frozen = &frozenPolicy{m.Net.Clone(), shape.NewInputs(seats), device.NewMatrix(allSeats, shape.StateSize())}
		c.frozen.inputs.States = c.frozen.states.Slice(first*perEnv, end*perEnv)
		c.Frozen = device.NewMatrix(c.Obs.Rows, shape.PolicySize()+shape.Continuous)
		c.startAdapting()
	}
	return c
}

func (c *Cohort) newSeat(p *policy.Policy) *seat {
	s := &seat{cohort: c, index: len(c.seats), moments: policy.NewMoments(p.Spec.Observation.Size), stats: policy.NewStatSums(p.Spec)}
	c.seats = append(c.seats, s)
	return s
}

// obsStatistics returns the normaliser that counts the observations, or nil if none does.
func (c *Cohort) obsStatistics() *policy.Normalizer {
	switch {
	case c.adapter != nil:
		return c.adapter.Seen
	case c.frozen != nil:
		return nil
	}
	return c.ObsNorm
}

// mergeObservations moves ObsNorm by what all ranks observed in a rollout.
func (c *Cohort) mergeObservations(group *ranks.Group) {
	statistics := c.obsStatistics()
	if statistics == nil {
		return
	}
	for _, s := range c.seats {
		c.moments.Absorb(&s.moments)
	}
	c.moments.Pool(group)
	statistics.Merge(&c.moments)
	if c.adapter != nil {
		c.adapt()
	}
}

func (s *seat) row(t int) int { return s.index*s.cohort.steps + t }

// observe writes the network's inputs for a step, and keeps them in the draft.
func (s *seat) observe(t int) {
	c, row := s.cohort, s.row(t)
	if s.Done { // Whatever the environment still writes is not checked.
		clear(c.inputs.Obs.Row(s.index))
		clear(c.inputs.Images.Row(s.index))
		clear(c.inputs.States.Row(s.index))
	} else {
		c.Input(&c.inputs, s.index, s.Agent)
	}
	c.draft.CopyObservation(row, &c.inputs, s.index)
	if length := c.ChunkLength(); t%length == 0 {
		copy(c.draft.States.Row(row/length), c.inputs.States.Row(s.index))
	}
	if statistics := c.obsStatistics(); statistics != nil && !s.Done {
		statistics.Observe(&s.moments, s.Obs)
	}
}

// think runs the network for the seats of the environments from first up to end.
func (c *Cohort) think(actor *model.Actor, first, end int) error {
	for first, end = first*c.perEnv, end*c.perEnv; first < end; first += actor.MaxRows() {
		values := c.values
		if values != nil {
			values = values[first:]
		}
		distributions, err := actor.Act(values, c.inputs.Slice(first, min(first+actor.MaxRows(), end)))
		if err != nil {
			return err
		}
		copy(c.distributions.Slice(first, end).Data, distributions.Data)
	}
	return nil
}
