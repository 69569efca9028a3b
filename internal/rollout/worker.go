package rollout

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/ppotui/ppotui/internal/device"
	"github.com/ppotui/ppotui/internal/model"
	"github.com/ppotui/ppotui/internal/policy"
	"github.com/ppotui/ppotui/internal/stream"
)

// slot is one environment, and what it gathers during a rollout.
type slot struct {
	*policy.Instance
	index   int
	stream  *stream.Stream
	rng     *rand.Rand
	moments policy.Moments
	stats   policy.StatSums
	// cutRows lists the rows that need a bootstrap, and cutObs holds the
	// network's input for the observation after each.
	cutRows []int
	cutObs  []float32
}

func newSlot(p *policy.Policy, index int) (*slot, error) {
	instance, err := p.NewInstance()
	if err != nil {
		return nil, err
	}
	cuts := 2
	if limit := p.Spec.TimeLimit; limit > 0 {
		cuts += p.Config.NumSteps / limit
	}
	return &slot{
		Instance: instance, index: index, stream: stream.New(),
		moments: policy.NewMoments(p.Net.Inputs), stats: policy.NewStatSums(p.Spec),
		cutRows: make([]int, 0, cuts), cutObs: make([]float32, 0, cuts*p.Net.Inputs),
	}, nil
}

func (s *slot) blame(p *policy.Policy, err error) error {
	return fmt.Errorf("%s (environment %d): %w", p.Config.Env, s.index, err)
}

// cut keeps the present observation, whose value will stand for all that follows a row.
func (s *slot) cut(p *policy.Policy, row int) {
	start := len(s.cutObs)
	s.cutRows, s.cutObs = append(s.cutRows, row), slices.Grow(s.cutObs, len(s.Obs))[:start+len(s.Obs)]
	p.Input(s.cutObs[start:], s.Obs)
}

// worker steps some of the environments.
type worker struct {
	*Collector
	own    []*slot
	actor  *model.Actor
	inputs device.Matrix
	values []float32
}

func (w *worker) do(j job) (err error) {
	defer policy.Recover(&err)
	for start := 0; j.collect && start < len(w.own); start += model.MaxRows {
		if err := w.collect(w.own[start:min(start+model.MaxRows, len(w.own))], j.update); err != nil {
			return err
		}
	}
	for _, s := range w.own {
		w.estimateValues(s)
	}
	return nil
}

// collect takes a group of environments through the whole rollout, acting for
// all of them at once.
func (w *worker) collect(group []*slot, update int64) error {
	p, inputs := w.policy, w.inputs.Slice(0, len(group))
	for _, s := range group {
		s.rng = s.stream.Open(p.Config.Seed, stream.Rollout, s.index, update)
		s.cutRows, s.cutObs = s.cutRows[:0], s.cutObs[:0]
	}
	for t := range w.steps {
		for i, s := range group {
			p.Input(inputs.Row(i), s.Obs)
			copy(w.Obs.Row(s.index*w.steps+t), inputs.Row(i))
			if p.ObsNorm != nil {
				p.ObsNorm.Observe(&s.moments, s.Obs)
			}
		}
		distributions := w.actor.Policy(inputs)
		for i, s := range group {
			if err := w.step(s, t, distributions.Row(i)); err != nil {
				return s.blame(p, err)
			}
		}
	}
	return nil
}

// step samples an action and takes it. An episode that ends is reset at once,
// so every row is a real step.
func (w *worker) step(s *slot, t int, distribution []float32) error {
	row := s.index*w.steps + t
	action := w.Actions.Row(row)
	w.LogProbs[row] = w.actor.Sample(action, distribution, s.rng)
	if err := s.Step(action); err != nil {
		return err
	}

	end := continues
	switch {
	case s.Terminated:
		end = terminated
	case s.Truncated:
		end = truncated
	case t == w.steps-1:
		end = unfinished
	}
	w.rawRewards[row], w.endings[row] = s.Reward, end
	if end == truncated || end == unfinished {
		s.cut(w.policy, row)
	}
	if !s.Ended() {
		return nil
	}
	s.stats.Add(s.Stats)
	return s.Reset(s.rng.Uint64())
}

// estimateValues runs the critic over an environment's rollout in batches,
// which is far cheaper than running it at each step.
func (w *worker) estimateValues(s *slot) {
	first, cuts := s.index*w.steps, len(s.cutRows)
	w.actor.Values(w.Values[first:first+w.steps], w.Obs.Slice(first, first+w.steps))

	w.values = slices.Grow(w.values[:0], cap(s.cutRows))[:cuts]
	w.actor.Values(w.values, device.Matrix{Rows: cuts, Cols: w.Obs.Cols, Data: s.cutObs})
	for i, row := range s.cutRows {
		w.bootstraps[row] = w.values[i]
	}
}
