package envs

import (
	"errors"

	"github.com/ppotui/ppotui/envs/gym"
)

// gymLane is one lane of a Gymnasium VectorEnv as an [Env]. Its lanes must be called
// in their order, and each must be given its action before any is stepped. Closing one
// closes them all.
type gymLane struct {
	gymBase
	batch *gym.Batch
	index int
	// made counts the batch's lanes that have been handed out. Only the first lane keeps it.
	made int
	// queued says that it has been given the action of its next step.
	queued bool
}

// Layout describes the VectorEnv.
func (g *gymLane) Layout() gym.BatchLayout { return *g.env.Batch }

// Resize gives the batch a number of lanes, which Another then returns, and a time limit or 0.
func (g *gymLane) Resize(lanes, timeLimit int) error { return g.batch.Resize(lanes, timeLimit) }

// Reset resets the whole batch, if this is its first lane. The others take their part of that.
func (g *gymLane) Reset(seed uint64, out []Outcome) error {
	g.queued = false
	if g.index == 0 {
		if err := g.batch.Reset(seed); err != nil {
			return err
		}
	}
	return copyOutcome(&out[0], &g.batch.Lanes[g.index].Outcome)
}

// NextEpisode takes the place of Reset after an episode's end, since the batch resets its own
// lanes. If the episode has not begun, the lane must take one more step, which counts for nothing.
func (g *gymLane) NextEpisode(out []Outcome) (begun bool, err error) {
	next := g.batch.Lanes[g.index].Next
	if next == nil {
		return false, nil
	}
	return true, copyOutcome(&out[0], next)
}

// Queue gives the next Step its actions early.
func (g *gymLane) Queue(actions []Action) {
	g.batch.Queue(g.index, actions[0].Continuous, actions[0].Discrete)
	g.queued = true
}

func (g *gymLane) Step(actions []Action, out []Outcome) error {
	if !g.queued {
		g.Queue(actions)
	}
	g.queued = false
	if err := g.batch.Step(); err != nil {
		return err
	}
	return copyOutcome(&out[0], &g.batch.Lanes[g.index].Outcome)
}

// EpisodeStats returns the numbers in the lane's infos.
func (g *gymLane) EpisodeStats() ([]Stat, error) {
	return g.convert(g.batch.EpisodeStats(g.index))
}

// Another returns the batch's next lane.
func (g *gymLane) Another(uint32) (Env, error) {
	if g.index > 0 || g.made == len(g.batch.Lanes) {
		return nil, errors.New("its batch has no more lanes")
	}
	g.made++
	return &gymLane{gymBase: gymBase{env: g.env, spec: g.spec}, batch: g.batch, index: g.made - 1}, nil
}
