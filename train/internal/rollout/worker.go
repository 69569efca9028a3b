package rollout

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/train/internal/stream"
	"github.com/ppotui/ppotui/train/policy"
)

// slot is one environment, with a seat for each of its agents.
type slot struct {
	*policy.Instance
	// index counts on this rank, and number over all ranks.
	index, number int
	seats         []*seat
	stream        *stream.Stream
	rng           *rand.Rand
}

func (s *slot) blame(p *policy.Policy, err error) error {
	return fmt.Errorf("%s (environment %d): %w", p.Config.Env, s.number, err)
}

// worker steps some of the environments.
type worker struct {
	*Collector
	own []*slot
	// These have one for each cohort.
	recorders  []recorder
	appraisers []*appraiser
}

// recorder is what a worker acts with. Unless it runs ahead, that is its appraiser's.
type recorder struct {
	actor *model.Actor
	cuts  *cuts
}

func newWorker(c *Collector, own []*slot, replicas []*model.Replica) *worker {
	w, limit := &worker{Collector: c, own: own}, c.policy.Spec.TimeLimit
	for i, cohort := range c.Cohorts {
		a := newAppraiser(cohort, replicas[i].NewActor(cohort.lagging != nil), own[0].index, own[0].index+len(own), limit)
		cohort.appraisers = append(cohort.appraisers, a)
		r := recorder{a.actor, a.cuts}
		if cohort.lagging != nil {
			r = recorder{model.NewActor(cohort.lagging.net), newCuts(cohort, len(own), limit)}
		}
		w.appraisers, w.recorders = append(w.appraisers, a), append(w.recorders, r)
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
		for group := range slices.Chunk(w.own, w.recorders[0].actor.MaxRows()) {
			if err := w.collect(group); err != nil {
				return err
			}
		}
	case consultFrozen:
		for _, a := range w.appraisers {
			err = cmp.Or(err, a.consult(a.frozenActor, a.firstRow/w.steps, a.endRow/w.steps))
		}
		return err
	case finishValues:
	case revalue, adopt:
		return w.estimate(j.task)
	}
	if w.ahead != nil { // The critic is being trained meanwhile.
		return nil
	}
	return w.estimate(j.task)
}

func (w *worker) estimate(t task) (err error) {
	for _, a := range w.appraisers {
		err = cmp.Or(err, a.estimate(t))
	}
	return err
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
	for _, r := range w.recorders {
		r.cuts.forget()
	}
	for _, s := range w.own {
		s.rng = s.stream.Open(w.policy.Config.Seed, stream.Rollout, s.number, update)
	}
}

// collect takes a group of environments through the whole rollout, acting for
// all of them at once.
func (w *worker) collect(group []*slot) error {
	for t := range w.steps {
		observe(group, t)
		for i, cohort := range w.Cohorts {
			if err := cohort.think(w.recorders[i].actor, group[0].index, group[0].index+len(group)); err != nil {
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
		c, row := seat.cohort, seat.row(t)
		action := c.draft.Actions.Row(row)
		if c.values != nil {
			c.Values[row] = c.values[seat.index]
		}
		if seat.Done {
			clear(action)
			c.draft.LogProbs[row] = 0
			continue
		}
		copy(seat.State, c.inputs.States.Row(seat.index))
		c.draft.LogProbs[row] = w.recorders[w.policy.MemberOf(agent)].actor.Sample(action, c.distributions.Row(seat.index), s.rng)
		if err := s.Choose(agent, action); err != nil {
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
		row, reward, end := seat.row(t), seat.Reward, continues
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
		if seat.cohort.draft.end(row, reward, end); end == truncated || end == unfinished {
			w.recorders[w.policy.MemberOf(agent)].cuts.add(row, seat)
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
