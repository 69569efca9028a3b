package gym

import (
	"cmp"
	"errors"
	"math"

	"github.com/ppotui/ppotui/internal/usage"
)

// BatchLayout describes a VectorEnv.
type BatchLayout struct {
	// Lanes is how many environments this one holds.
	Lanes int
	// Size is how many it must hold for training, or 0 if it takes any number.
	Size int
	// Waits says that a lane spends the step after an episode's end on its reset.
	Waits bool
	// ResetsLanes says that it can reset some lanes and leave the others, as a time limit needs.
	ResetsLanes bool `json:"resets_lanes"`
}

// Batch steps the lanes of a VectorEnv, all in one round trip.
type Batch struct {
	Lanes []Lane
	env   *Env
	// actions is the body of the next step, which is for the first lanes. queued counts them.
	actions []byte
	queued  int
	err     error
}

// Lane is one environment of a [Batch].
type Lane struct {
	// Outcome is the last reset's or step's.
	Outcome
	// Next is the first outcome of the episode after the one that has ended, or nil
	// until that has begun.
	Next *Outcome

	start Outcome
	stats []Stat
	// waiting says that its next step will only reset it.
	waiting bool
}

// NewBatch returns the first lane of an environment whose description has a Batch.
func NewBatch(env *Env) *Batch {
	b := &Batch{env: env}
	b.makeLanes(1)
	return b
}

func (b *Batch) makeLanes(count int) {
	b.Lanes = make([]Lane, count)
	for i := range b.Lanes {
		b.Lanes[i] = Lane{Outcome: b.env.newOutcome(), start: b.env.newOutcome()}
	}
}

// Resize closes the VectorEnv, and makes it again with a number of lanes, which are all used.
// Their episodes are truncated at timeLimit, unless that is 0.
func (b *Batch) Resize(lanes, timeLimit int) error {
	env := b.env
	if env.worker == nil {
		return errClosed
	}
	if timeLimit > 0 && !env.Batch.ResetsLanes {
		return usage.Errorf("time-limit needs a VectorEnv that resets the lanes in a reset_mask, " +
			"as in the autoreset mode Disabled; leave it out, and let the environment truncate its episodes")
	}
	if size := env.Batch.Size; size > 0 && size != lanes {
		return wrongSize(size, lanes)
	}
	config, r := env.worker.workerConfig, env.recipe
	r.Lanes, r.TimeLimit = lanes, timeLimit
	if err := env.Close(); err != nil {
		return err
	}
	made, err := makeInFreeWorker(config, r, 0)
	if err != nil {
		return err
	}
	*env = *made
	switch {
	case env.Batch == nil:
		return usage.Errorf("with num_envs=%d, it is no longer a VectorEnv", lanes)
	case env.Batch.Lanes != lanes:
		return wrongSize(env.Batch.Lanes, lanes)
	}
	b.makeLanes(lanes)
	return nil
}

func wrongSize(size, lanes int) error {
	return usage.Errorf("its VectorEnv holds %d environments, and not %d; give --num-envs %[1]d, times any MPI ranks",
		size, lanes)
}

// Reset starts an episode in every lane.
func (b *Batch) Reset(seed uint64) error {
	b.actions, b.queued, b.err = b.actions[:0], 0, nil
	data, err := b.env.call(opReset, uint32(seed&math.MaxInt32))
	for i := range b.Lanes {
		lane := &b.Lanes[i]
		lane.Next, lane.waiting = nil, false
		rest, ok := lane.parse(data)
		if !ok {
			return cmp.Or(err, errGarbled)
		}
		data = rest
	}
	return nil
}

// Queue gives a lane its action for the next step, unless it has one. Lanes must come in order.
func (b *Batch) Queue(lane int, values []float32, choices []int) {
	switch {
	case lane < b.queued:
	case lane > b.queued:
		b.err = errors.New("the lanes of a batch must be stepped together, and in order")
	case !b.env.fits(values, choices):
		b.err = errWrongAction
	default:
		b.actions = b.env.appendAction(b.actions, values, choices)
		b.queued++
	}
}

// Step takes the queued actions, if there are any. Lanes that have none play on unseen.
func (b *Batch) Step() error {
	if b.queued == 0 || b.err != nil {
		return b.err
	}
	if b.env.worker == nil {
		return errClosed
	}
	data, err := b.env.worker.call(opStep, b.actions)
	if err == nil && !b.parseStep(b.Lanes[:b.queued], data) {
		err = errGarbled
	}
	b.actions, b.queued, b.err = b.actions[:0], 0, err
	return err
}

func (b *Batch) parseStep(lanes []Lane, data []byte) (ok bool) {
	for i := range lanes {
		data, ok = lanes[i].parse(data)
		if !ok {
			return false
		}
	}
	for i := range lanes {
		if lane := &lanes[i]; lane.endsEpisode() {
			lane.stats, data, ok = b.env.worker.names.parseStats(lane.stats[:0], data)
		}
		if !ok {
			return false
		}
	}
	restarted := len(data) > 0
	for i := range lanes {
		lane := &lanes[i]
		lane.Next = nil
		switch {
		case lane.waiting:
			lane.Next, lane.waiting = &lane.Outcome, false
		case lane.endsEpisode() && restarted:
			lane.Next = &lane.start
			data, ok = lane.start.parse(data)
		case lane.endsEpisode():
			lane.waiting = true
		}
	}
	return ok
}

// EpisodeStats is [Env.EpisodeStats] for a lane.
func (b *Batch) EpisodeStats(lane int) ([]Stat, error) {
	if l := &b.Lanes[lane]; l.endsEpisode() {
		return l.stats, nil
	}
	return b.env.requestStats(lane)
}
