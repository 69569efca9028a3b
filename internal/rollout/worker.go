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

func newSlot(p *policy.Policy, index int) *slot {
	return &slot{index: index, stream: stream.New(), moments: policy.NewMoments(p.Net.Inputs), stats: policy.NewStatSums(p.Spec)}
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
	switch j.task {
	case makeEnvs:
		return w.makeEnvs()
	case advance:
		return w.lockstep.advance(w, j)
	case collectAlone:
		w.begin(j.update)
		for start := 0; start < len(w.own); start += w.inputs.Rows {
			if err := w.collect(w.own[start:min(start+w.inputs.Rows, len(w.own))]); err != nil {
				return err
			}
		}
	case estimateValues:
	}
	return w.estimateValues()
}

func (w *worker) makeEnvs() (err error) {
	first := w.own[0]
	if first.Instance, err = w.policy.NewInstance(); err != nil {
		return err
	}
	for _, s := range w.own[1:] {
		if s.Instance, err = w.policy.NewInstanceBeside(first.Instance); err != nil {
			return s.blame(w.policy, err)
		}
	}
	return nil
}

func (w *worker) begin(update int64) {
	w.cutRows, w.cutObs = w.cutRows[:0], w.cutObs[:0]
	for _, s := range w.own {
		s.rng = s.stream.Open(w.policy.Config.Seed, stream.Rollout, s.index, update)
	}
}

// collect takes a group of environments through the whole rollout, acting for
// all of them at once.
func (w *worker) collect(group []*slot) error {
	inputs := w.inputs.Slice(0, len(group))
	for t := range w.steps {
		w.observe(group, t, inputs)
		distributions, err := w.actor.Policy(inputs)
		if err == nil {
			err = w.act(group, t, distributions)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// observe writes the network's inputs for a step, and keeps them in the buffer.
func (w *worker) observe(group []*slot, t int, inputs device.Matrix) {
	for i, s := range group {
		w.policy.Input(inputs.Row(i), s.Obs)
		copy(w.Obs.Row(s.index*w.steps+t), inputs.Row(i))
		if norm := w.policy.ObsNorm; norm != nil {
			norm.Observe(&s.moments, s.Obs)
		}
	}
}

// act samples the group's actions, and only then takes them, so that environments
// in another process get them in one batch.
func (w *worker) act(group []*slot, t int, distributions device.Matrix) error {
	for i, s := range group {
		row := s.index*w.steps + t
		action := w.Actions.Row(row)
		w.LogProbs[row] = w.actor.Sample(action, distributions.Row(i), s.rng)
		if err := s.Prepare(action); err != nil {
			return s.blame(w.policy, err)
		}
	}
	for _, s := range group {
		if err := w.step(s, t); err != nil {
			return s.blame(w.policy, err)
		}
	}
	return nil
}

// step takes the prepared action. An episode that ends is reset at once,
// so every row is a real step.
func (w *worker) step(s *slot, t int) error {
	row := s.index*w.steps + t
	if err := s.Advance(); err != nil {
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
