package policy

import (
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/ppotui/ppotui/envs"
)

// Instance is one environment, with the time limit and the checks that
// training and evaluation share.
type Instance struct {
	Env envs.Env
	// Outcome is the last reset's or step's, and Action what the environment got.
	*envs.Outcome
	Action *envs.Action
	// Length counts the episode's steps.
	Length int

	space       envs.ActionSpace
	clipActions bool
	timeLimit   int
	actions     []envs.Action
	outcomes    []envs.Outcome
	batched     batched // nil for most environments
}

// batched is an environment whose instances are best stepped together.
type batched interface {
	// Another returns an instance that can share a batch, and so a goroutine.
	Another() (envs.Env, error)
	// Queue gives the next Step its actions early.
	Queue(actions []envs.Action)
}

// NewInstance makes an instance of the policy's environment.
func (p *Policy) NewInstance() (*Instance, error) { return p.newInstance(p.Config.MakeEnv()) }

// NewInstanceBeside makes an instance for the goroutine that steps another.
func (p *Policy) NewInstanceBeside(other *Instance) (*Instance, error) {
	if other.batched == nil {
		return p.NewInstance()
	}
	return p.newInstance(other.batched.Another())
}

func (p *Policy) newInstance(env envs.Env, err error) (*Instance, error) {
	if err != nil {
		return nil, err
	}
	in := &Instance{
		Env: env, space: p.Spec.Action, clipActions: p.Config.ClipActions, timeLimit: p.Spec.TimeLimit,
		actions: p.Spec.NewActions(), outcomes: p.Spec.NewOutcomes(),
	}
	in.Outcome, in.Action = &in.outcomes[0], &in.actions[0]
	in.batched, _ = env.(batched)
	return in, nil
}

// Reset starts an episode.
func (in *Instance) Reset(seed uint64) error {
	in.Length, in.Reward, in.Terminated, in.Truncated = 0, 0, false, false
	return in.check(in.Env.Reset(seed, in.outcomes))
}

// Step takes an action as the network spells it.
func (in *Instance) Step(action []float32) error {
	if err := in.Prepare(action); err != nil {
		return err
	}
	return in.Advance()
}

// Prepare is the first half of a step. Instances that are all prepared before any
// advances may be stepped in one batch.
func (in *Instance) Prepare(action []float32) error {
	continuous := in.Action.Continuous
	for i, value := range action[:len(continuous)] {
		if math.IsNaN(float64(value)) {
			return errors.New("the policy's action is NaN")
		}
		if in.clipActions {
			value = min(max(value, in.space.Low[i]), in.space.High[i])
		}
		continuous[i] = value
	}
	for i, option := range action[len(continuous):] {
		in.Action.Discrete[i] = int(option)
	}
	if in.batched != nil {
		in.batched.Queue(in.actions)
	}
	return nil
}

// Advance is the second half of a step.
func (in *Instance) Advance() error {
	in.Reward, in.Terminated, in.Truncated = 0, false, false
	err := in.Env.Step(in.actions, in.outcomes)
	in.Length++
	in.Truncated = in.Truncated || in.Length == in.timeLimit
	return in.check(err)
}

// Ended reports whether the last step ended the episode.
func (in *Instance) Ended() bool { return in.Terminated || in.Truncated }

// check keeps values that would poison the normalisers and the weights from them.
func (in *Instance) check(err error) error {
	finite := func(x float64) bool { return math.Abs(x) <= math.MaxFloat32 }
	if err != nil {
		return err
	}
	if !finite(in.Reward) {
		return fmt.Errorf("the reward is %v", in.Reward)
	}
	for i, value := range in.Obs {
		if !finite(value) {
			return fmt.Errorf("observation %d is %v", i, value)
		}
	}
	return nil
}

// Close releases the environment.
func (in *Instance) Close() { closeEnv(in.Env) }

// closeEnv drops the error, since all that the environment had to give is in hand.
func closeEnv(env envs.Env) {
	if closer, ok := env.(io.Closer); ok {
		_ = closer.Close()
	}
}

// Recover turns a panic, such as an environment's, into an error. It must be deferred.
func Recover(err *error) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("panic: %v", r)
	}
}

// StatSums pools the statistics of episodes.
type StatSums struct {
	sums, counts []float64
}

// NewStatSums returns the sums of no episodes.
func NewStatSums(spec envs.Spec) StatSums {
	return StatSums{make([]float64, len(spec.Stats)), make([]float64, len(spec.Stats))}
}

// Add counts one episode's statistics.
func (s *StatSums) Add(stats []float64) {
	for i, value := range stats {
		if !math.IsNaN(value) {
			s.sums[i] += value
			s.counts[i]++
		}
	}
}

// Absorb moves other's episodes into s.
func (s *StatSums) Absorb(other *StatSums) {
	for i := range s.sums {
		s.sums[i] += other.sums[i]
		s.counts[i] += other.counts[i]
	}
	other.Clear()
}

// Clear forgets every episode.
func (s *StatSums) Clear() {
	clear(s.sums)
	clear(s.counts)
}

// Mean returns the i-th statistic's mean, if any episode had one.
func (s *StatSums) Mean(i int) (float64, bool) {
	return s.sums[i] / s.counts[i], s.counts[i] > 0
}
