package rollout

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/ppotui/ppotui/internal/model"
	"github.com/ppotui/ppotui/internal/policy"
	"github.com/ppotui/ppotui/internal/stream"
)

// slot is one environment, with a seat for each of its agents.
type slot struct {
	*policy.Instance
	index  int
	seats  []*seat
	stream *stream.Stream
	rng    *rand.Rand
}

func (s *slot) blame(p *policy.Policy, err error) error {
	return fmt.Errorf("%s (environment %d): %w", p.Config.Env, s.index, err)
}

// worker steps some of the environments.
type worker struct {
	*Collector
	own []*slot
	// appraisers has one for each cohort, whose actor also acts.
	appraisers []*appraiser
}

func newWorker(c *Collector, own []*slot, newActor func(member int) *model.Actor) *worker {
	w := &worker{Collector: c, own: own}
	for i, cohort := range c.Cohorts {
		w.appraisers = append(w.appraisers, newAppraiser(cohort, newActor(i), own[0].index, own[0].index+len(own), c.policy.Spec.TimeLimit))
	}
	return w
}

func (w *worker) do(j job) (err error) {
	defer policy.Recover(&err)
	switch j.task {
	case makeEnvs:
		return w.makeEnvs()
	case advance:
		return w.advance(j)
	case collectAlone:
		w.begin(j.update)
		for group := range slices.Chunk(w.own, w.appraisers[0].actor.MaxRows()) {
			if err := w.collect(group); err != nil {
				return err
			}
		}
	case consultFrozen:
		for _, a := range w.appraisers {
			err = cmp.Or(err, a.consult(a.frozenActor, a.firstRow/w.steps, a.endRow/w.steps))
		}
		return err
	case finishValues, revalue:
	}
	for _, a := range w.appraisers {
		if j.task == revalue || a.values == nil {
			if err := a.estimateSteps(); err != nil {
				return err
			}
		}
		if err := a.estimateBootstraps(); err != nil {
			return err
		}
		if a.valueNorm != nil {
			a.denormalize()
		}
	}
	return nil
}

func (w *worker) makeEnvs() (err error) {
	first := w.own[0]
	if first.Instance, err = w.policy.NewInstance(); err != nil {
		return err
	}
	for _, s := range w.own {
		if s != first {
			if s.Instance, err = w.policy.NewInstanceBeside(first.Instance); err != nil {
				return s.blame(w.policy, err)
			}
		}
		for agent, seat := range s.seats {
			seat.Agent = &s.Agents[agent]
		}
	}
	return nil
}

func (w *worker) begin(update int64) {
	for _, a := range w.appraisers {
		a.forgetCuts()
	}
	for _, s := range w.own {
		s.rng = s.stream.Open(w.policy.Config.Seed, stream.Rollout, s.index, update)
	}
}

// collect takes a group of environments through the whole rollout, acting for
// all of them at once.
func (w *worker) collect(group []*slot) error {
	for t := range w.steps {
		observe(group, t)
		for _, a := range w.appraisers {
			if err := a.think(a.actor, group[0].index, group[0].index+len(group)); err != nil {
				return err
			}
		}
		if err := w.act(group, t); err != nil {
			return err
		}
	}
	return nil
}

func observe(group []*slot, t int) {
	for _, s := range group {
		for _, seat := range s.seats {
			seat.observe(t)
		}
	}
}

// act samples the group's actions, and only then takes them, so that environments
// in another process get them in one batch.
func (w *worker) act(group []*slot, t int) error {
	for _, s := range group {
		if err := w.sample(s, t); err != nil {
			return s.blame(w.policy, err)
		}
		s.Queue()
	}
	for _, s := range group {
		if err := w.step(s, t); err != nil {
			return s.blame(w.policy, err)
		}
	}
	return nil
}

func (w *worker) sample(s *slot, t int) error {
	for agent, seat := range s.seats {
		a, row := w.appraisers[w.policy.MemberOf(agent)], seat.row(t)
		if a.values != nil {
			a.Values[row] = a.values[seat.index]
		}
		if seat.Done {
			clear(a.Actions.Row(row))
			a.LogProbs[row] = 0
			continue
		}
		copy(seat.State, a.inputs.States.Row(seat.index))
		a.LogProbs[row] = a.actor.Sample(a.Actions.Row(row), a.distributions.Row(seat.index), s.rng)
		if err := s.Choose(agent, a.Actions.Row(row)); err != nil {
			return err
		}
	}
	return nil
}

// step takes the chosen actions. An episode that ends is reset at once, so only
// an agent that ends before its team has rows that are no real steps.
func (w *worker) step(s *slot, t int) error {
	if err := s.Step(); err != nil {
		return err
	}
	for agent, seat := range s.seats {
		a, row, reward, end := w.appraisers[w.policy.MemberOf(agent)], seat.row(t), seat.Reward, continues
		switch {
		case !seat.Acted:
			reward, end = 0, padding
		case seat.Terminated:
			end = terminated
		case seat.Truncated:
			end = truncated
		case t == w.steps-1:
			end = unfinished
		}
		if a.end(row, reward, end); end == truncated || end == unfinished {
			a.cut(row, seat)
		}
		if end.endsEpisode() {
			seat.stats.Add(seat.Stats)
		}
	}
	if !s.Ended() {
		return nil
	}
	return s.Reset(s.rng.Uint64())
}
