package rollout

import (
	"cmp"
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
}

func newSlot(p *policy.Policy, index int) (*slot, error) {
	instance, err := p.NewInstance()
	if err != nil {
		return nil, err
	}
	return &slot{
		Instance: instance, index: index, stream: stream.New(),
		moments: policy.NewMoments(p.Net.Inputs), stats: policy.NewStatSums(p.Spec),
	}, nil
}

func (s *slot) blame(p *policy.Policy, err error) error {
	return fmt.Errorf("%s (environment %d): %w", p.Config.Env, s.index, err)
}

// worker steps some of the environments.
type worker struct {
	*Collector
	own    []*slot
	actor  *model.Actor
	inputs device.Matrix
	// cutRows lists the rows that need a bootstrap, and cutObs holds the
	// network's input for the observation after each.
	cutRows           []int
	cutObs, cutValues []float32
}

func newWorker(c *Collector, own []*slot, actor *model.Actor) *worker {
	cuts, inputs := 2, c.Obs.Cols
	if limit := c.policy.Spec.TimeLimit; limit > 0 {
		cuts += c.steps / limit
	}
	return &worker{
		Collector: c, own: own, actor: actor, inputs: device.NewMatrix(min(len(own), actor.MaxRows()), inputs),
		cutRows: make([]int, 0, cuts*len(own)), cutObs: make([]float32, 0, cuts*len(own)*inputs),
	}
}

// cut keeps an observation whose value will stand for all that follows a row.
func (w *worker) cut(row int, obs []float64) {
	start := len(w.cutObs)
	w.cutRows, w.cutObs = append(w.cutRows, row), slices.Grow(w.cutObs, len(obs))[:start+len(obs)]
	w.policy.Input(w.cutObs[start:], obs)
}

func (w *worker) do(j job) (err error) {
	defer policy.Recover(&err)
	if j.collect {
		w.cutRows, w.cutObs = w.cutRows[:0], w.cutObs[:0]
	}
	for start := 0; j.collect && start < len(w.own); start += w.inputs.Rows {
		if err := w.collect(w.own[start:min(start+w.inputs.Rows, len(w.own))], j.update); err != nil {
			return err
		}
	}
	return w.estimateValues()
}

// collect takes a group of environments through the whole rollout, acting for
// all of them at once.
func (w *worker) collect(group []*slot, update int64) error {
	p, inputs := w.policy, w.inputs.Slice(0, len(group))
	for _, s := range group {
		s.rng = s.stream.Open(p.Config.Seed, stream.Rollout, s.index, update)
	}
	for t := range w.steps {
		for i, s := range group {
			p.Input(inputs.Row(i), s.Obs)
			copy(w.Obs.Row(s.index*w.steps+t), inputs.Row(i))
			if p.ObsNorm != nil {
				p.ObsNorm.Observe(&s.moments, s.Obs)
			}
		}
		distributions, err := w.actor.Policy(inputs)
		if err != nil {
			return err
		}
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
		w.cut(row, s.Obs)
	}
	if !s.Ended() {
		return nil
	}
	s.stats.Add(s.Stats)
	return s.Reset(s.rng.Uint64())
}

// estimateValues runs the critic over the worker's part of the rollout in
// batches, which is far cheaper than running it at each step.
func (w *worker) estimateValues() error {
	first, end := w.own[0].index*w.steps, (w.own[0].index+len(w.own))*w.steps
	cuts := device.Matrix{Rows: len(w.cutRows), Cols: w.Obs.Cols, Data: w.cutObs}
	w.cutValues = slices.Grow(w.cutValues[:0], cap(w.cutRows))[:cuts.Rows]
	err := cmp.Or(w.actor.Values(w.Values[first:end], w.Obs.Slice(first, end)), w.actor.Values(w.cutValues, cuts))
	for i, row := range w.cutRows {
		w.bootstraps[row] = w.cutValues[i]
	}
	return err
}
