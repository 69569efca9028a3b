// Package envs defines the environments that ppotui trains on, and keeps the
// registry that finds them by id.
//
// To train on an environment of your own, implement [Env], [Register] it, and
// call cli.Main or train.Run. [Saver], [Drawer], [Shaped], [Driven], [Playable] and [Noter] are optional.
package envs

import "encoding"

// Env is one instance of a task. The trainer makes many, and calls each from
// one goroutine at a time. An Env that is also an [io.Closer] is closed when
// the trainer has finished with it.
//
// Both methods fill the caller's buffers, one [Outcome] for each agent, and
// should allocate nothing.
type Env interface {
	// Spec describes the task. It must not change.
	Spec() Spec

	// Reset starts an episode and writes its first observations. All of the
	// episode's randomness must come from seed.
	Reset(seed uint64, out []Outcome) error

	// Step applies each agent's action and writes what follows. When an
	// episode ends it writes the final observation; the caller then resets.
	Step(actions []Action, out []Outcome) error
}

// Saver is an [Env] whose state goes into checkpoints, so that a resumed run
// repeats an unbroken one bit for bit. Other environments resume with fresh
// episodes.
type Saver interface {
	encoding.BinaryAppender
	encoding.BinaryUnmarshaler
}

// Articulated is an [Env] with joints, which recordings of it include.
type Articulated interface {
	// Joints returns positions and velocities in MuJoCo's order. They are
	// valid until the next step.
	Joints() (qpos, qvel []float64)
}

// Reporter is an [Env] whose statistics have no names until it runs,
// as with the info of a Python environment. They count for all of its agents.
type Reporter interface {
	// EpisodeStats returns the statistics of the episode so far. It is called after the
	// episode's last step, or now and then if episodes never end. Its result is valid until the next call.
	EpisodeStats() ([]Stat, error)
}

// Stat is a statistic of an episode. Its mean is logged as env/NAME, without any NaN.
type Stat struct {
	Name  string
	Value float64
}

// Action is one agent's action, shaped by its [ActionSpace].
type Action struct {
	// Continuous has one value for each pair of bounds.
	Continuous []float32
	// Discrete has one index for each choice.
	Discrete []int
}

// Outcome is what one agent gets from a reset or a step. The caller clears the
// reward and the flags before each call.
type Outcome struct {
	// Obs is the vector observation.
	Obs []float64
	// Image is the image observation, row by row with channels last.
	Image []uint8
	// Reward is the reward for the step.
	Reward float64
	// Terminated ends the episode with nothing more to gain.
	Terminated bool
	// Truncated cuts short an episode that could have gone on. The trainer
	// applies [Spec.TimeLimit] itself.
	Truncated bool
	// LifeLost ends the return that is learnt from, as Terminated does, but not the episode.
	LifeLost bool
	// Waiting says that the agent takes no part in the next step, since it is another's turn or it has
	// yet to join. Its action is then ignored, and it needs an observation only if it is truncated.
	// The rewards that it gets meanwhile count for its last action.
	Waiting bool
	// Stats holds a value for each of [Spec.Stats]. It is read when an episode
	// ends, and a NaN is left out of the mean.
	Stats []float64
	// Mask says which options the next action may take, choice by choice. It is
	// empty unless [ActionSpace.Masked] is set.
	Mask []bool
}
