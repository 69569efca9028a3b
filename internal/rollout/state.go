package rollout

import (
	"slices"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/checkpoint"
	"github.com/ppotui/ppotui/internal/policy"
	"github.com/ppotui/ppotui/internal/usage"
)

// boundary is a copy of the environments between two rollouts. Checkpoints are
// made from it, so one can still be made after a rollout has failed half way.
type boundary struct {
	obs    []float64
	states [][]byte
	// spare takes the next states, so that a failure leaves the last ones whole.
	spare [][]byte
}

func newBoundary(envs, inputs int) boundary {
	return boundary{make([]float64, envs*inputs), make([][]byte, envs), make([][]byte, envs)}
}

func (c *Collector) markBoundary() (err error) {
	defer policy.Recover(&err)
	b := &c.boundary
	for i, s := range c.slots {
		if saver, ok := s.Env.(envs.Saver); ok {
			if b.spare[i], err = saver.AppendBinary(b.spare[i][:0]); err != nil {
				return s.blame(c.policy, err)
			}
		}
	}
	b.states, b.spare = b.spare, b.states
	for i, s := range c.slots {
		copy(b.obs[i*len(s.Obs):], s.Obs)
	}
	return nil
}

// State saves or loads the collector. After loading, call [Collector.Resume].
func (c *Collector) State(tape *checkpoint.Tape) {
	count, episodes := len(c.slots), c.Episodes
	checkpoint.Tensor(tape, "envs.obs", c.boundary.obs, count, c.Obs.Cols)
	checkpoint.Blobs(tape, "envs.state", c.boundary.states)
	checkpoint.Tensor(tape, "envs.episode_return", episodes.openReturns, count)
	checkpoint.Tensor(tape, "envs.episode_length", episodes.openLengths, count)
	checkpoint.Tensor(tape, "episodes.recent_returns", episodes.recent[:], len(episodes.recent))
	checkpoint.Scalar(tape, "episodes.count", &episodes.ended)
	if c.scaler != nil {
		c.scaler.norm.State(tape, "reward_norm")
		checkpoint.Tensor(tape, "envs.discounted_return", c.scaler.returns, count)
	}
}

// Resume puts the environments in the state that was loaded. If they keep none,
// it starts new episodes and reports that the run is not exactly the saved one.
func (c *Collector) Resume(update int64) (exact bool, err error) {
	defer policy.Recover(&err)
	c.Episodes.Clear()
	if c.Episodes.ended < 0 || slices.Min(c.Episodes.openLengths) < 0 {
		return false, usage.Errorf("the checkpoint's episode counts are negative")
	}
	for i, s := range c.slots {
		saver, ok := s.Env.(envs.Saver)
		if !ok {
			return update == 0, c.restartEpisodes(update)
		}
		if err := saver.UnmarshalBinary(c.boundary.states[i]); err != nil {
			return false, usage.Errorf("restoring %w", s.blame(c.policy, err))
		}
		copy(s.Obs, c.boundary.obs[i*len(s.Obs):])
		s.Length = int(c.Episodes.openLengths[i])
	}
	return true, nil
}
