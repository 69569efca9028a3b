package policy

import (
	"errors"
	"fmt"
	"io"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/internal/traceback"
)

// Instance is one environment, with the time limit and the checks that
// training and evaluation share.
type Instance struct {
	Env    envs.Env
	Agents []Agent
	// Length counts the episode's steps, and Reward is the agents' mean for the last.
	Length int
	Reward float64
	// TimedOut says that the time limit alone has ended the episode.
	TimedOut bool
	// Reported holds an [envs.Reporter]'s statistics, if the last step ended the episode.
	Reported []envs.Stat

	sides     []int
	timeLimit int
	actions   []envs.Action
	outcomes  []envs.Outcome
	// These are nil for most environments.
	batched  batched
	lane     lane
	reporter envs.Reporter
}

// batched is an environment whose instances are best stepped together.
type batched interface {
	// Queue gives the next Step its actions early.
	Queue(actions []envs.Action)
}

// host is a batched environment that makes the other instances of its batch.
type host interface {
	// Another returns one. The seed is for whatever its constructor draws.
	Another(seed uint32) (envs.Env, error)
}

// joiner is a batched environment whose instances are made apart, and then join a batch.
type joiner interface{ Join(other envs.Env) }

// lane is a [batched] environment whose instances can only be stepped all at once, and which
// starts their episodes itself. Resetting the first resets them all.
type lane interface {
	Layout() gym.BatchLayout
	Resize(lanes, timeLimit int) error
	NextEpisode(out []envs.Outcome) (begun bool, err error)
}

// NewInstance makes an instance of the policy's environment.
func (p *Policy) NewInstance() (*Instance, error) { return p.newInstance(p.Config.MakeEnv()) }

// NewFirstInstance makes the first of count instances that collect experience. Its number is
// its place among those of all ranks.
func (p *Policy) NewFirstInstance(number, count int) (*Instance, error) {
	in, err := p.NewInstance()
	if err != nil {
		return nil, err
	}
	if in.lane == nil {
		if _, isHost := in.Env.(host); !isHost || number == 0 {
			return in, nil
		}
		defer in.Close() // Its constructor has drawn as number 0.
		return p.NewInstanceBeside(in, number)
	}
	if err := in.lane.Resize(count, in.timeLimit); err != nil {
		in.Close()
		return nil, p.Config.Scrub(fmt.Errorf("%s: %w", p.Config.Env, err))
	}
	return in, nil
}

// NewInstanceBeside makes the instance of some number, for the goroutine that steps another.
func (p *Policy) NewInstanceBeside(other *Instance, number int) (*Instance, error) {
	if first, ok := other.Env.(host); ok {
		env, err := first.Another(uint32(number))
		return p.newInstance(env, p.Config.Scrub(err))
	}
	env, err := p.Config.MakeEnv()
	if member, ok := env.(joiner); ok {
		member.Join(other.Env)
	}
	return p.newInstance(env, err)
}

// NewInstanceApart makes the instance of some number, for a goroutine other than the first's.
func (p *Policy) NewInstanceApart(first *Instance, number int) (*Instance, error) {
	remote, ok := first.Env.(interface {
		Elsewhere(seed uint32) (envs.Env, error)
	})
	if !ok {
		return p.NewInstance()
	}
	env, err := remote.Elsewhere(uint32(number))
	return p.newInstance(env, p.Config.Scrub(err))
}

// IsLane reports whether the instance can only be stepped together with all the others.
func (in *Instance) IsLane() bool { return in.lane != nil }

// MayWait reports whether it may spend a step on nothing, between one episode and the next.
func (in *Instance) MayWait() bool { return in.lane != nil && in.lane.Layout().Waits }

func (p *Policy) newInstance(env envs.Env, err error) (*Instance, error) {
	if err != nil {
		return nil, err
	}
	in := &Instance{
		Env:       env,
		sides:     p.Spec.Sides,
		timeLimit: TrainingLimit(&p.Config, p.Spec),
		actions:   p.Spec.NewActions(),
		outcomes:  p.Spec.NewOutcomes(),
	}
	in.Agents = make([]Agent, len(in.outcomes))
	for i := range in.Agents {
		a, member := &in.Agents[i], p.Members[p.MemberOf(i)]
		a.Outcome, a.Action = &in.outcomes[i], &in.actions[i]
		a.seat(member)
		a.teammates = teammatesOf(&p.Config, p.Spec, i)
		if a.teammates != nil {
			a.centralObs = make([]float64, member.Observation.Size)
		}
	}
	in.batched, _ = env.(batched)
	in.lane, _ = env.(lane)
	in.reporter, _ = env.(envs.Reporter)
	return in, nil
}

// Reset starts an episode.
func (in *Instance) Reset(seed uint64) error {
	in.clearOutcomes()
	if err := in.Env.Reset(seed, in.outcomes); err != nil {
		return err
	}
	return in.begin()
}

// NextEpisode is [Instance.Reset] for an instance whose episode has ended in a rollout. A lane
// of a batch has no use for the seed, and may stay done until it has taken one more step.
func (in *Instance) NextEpisode(seed uint64) error {
	if in.lane == nil {
		return in.Reset(seed)
	}
	begun, err := in.lane.NextEpisode(in.outcomes)
	if !begun || err != nil {
		return err
	}
	in.clearOutcomes()
	return in.begin()
}

// begin takes up an episode's first outcomes.
func (in *Instance) begin() error {
	in.Length, in.Reward, in.TimedOut = 0, 0, false
	for i := range in.Agents {
		a := &in.Agents[i]
		a.Present, a.Acted, a.Done = false, false, false
		a.Return = 0
		clear(a.Carried)
		if a.Waiting { // Nothing of the last episode may reach a teammate's critic.
			clear(a.Obs)
		}
		if err := in.check(i); err != nil {
			return err
		}
	}
	in.shareObservations()
	return nil
}

func (in *Instance) clearOutcomes() {
	for i := range in.outcomes {
		o := &in.outcomes[i]
		o.Reward = 0
		o.Terminated, o.Truncated, o.LifeLost, o.Waiting = false, false, false, false
	}
}

// Queue hands the chosen actions over early, if the environment steps in batches.
// Instances that all queue before any steps then share one.
func (in *Instance) Queue() {
	if in.batched != nil {
		in.batched.Queue(in.actions)
	}
}

// Step takes the chosen actions.
func (in *Instance) Step() error {
	wasOver := in.Ended()
	for i := range in.Agents {
		a := &in.Agents[i]
		a.Present, a.Acted = !a.Done, a.ActsNext()
	}
	in.clearOutcomes()
	if err := in.Env.Step(in.actions, in.outcomes); err != nil {
		return err
	}
	in.Length++
	in.Reward = 0
	for i := range in.Agents {
		a := &in.Agents[i]
		if a.Done {
			continue
		}
		if in.Length == in.timeLimit {
			in.TimedOut = in.TimedOut || !a.Terminated && !a.Truncated
			a.Truncated = true
		}
		a.Done = a.Terminated || a.Truncated
		if err := in.check(i); err != nil {
			return err
		}
		in.Reward += a.Reward / float64(len(in.Agents))
		a.takeReward()
	}
	in.shareObservations()
	in.Reported = nil
	if in.reporter == nil || wasOver || !in.Ended() {
		return nil
	}
	var err error
	in.Reported, err = in.reporter.EpisodeStats()
	return err
}

// Ended reports whether the last step ended the episode.
func (in *Instance) Ended() bool {
	for i := range in.Agents {
		if !in.Agents[i].Done {
			return false
		}
	}
	return true
}

// check refuses an outcome that the policy cannot go on from.
func (in *Instance) check(agent int) error {
	a := &in.Agents[agent]
	if len(in.Agents) == 1 && a.Waiting && !a.Done {
		return errors.New("its only agent waits, and only one of several can")
	}
	err := a.check(in.Length)
	if err != nil && len(in.Agents) > 1 {
		return fmt.Errorf("for agent %d, %w", agent, err)
	}
	return err
}

// Starts returns the value of the first option of each of an agent's choices, or nil if the
// environment counts from 0, as all but those in Python do.
func Starts(env envs.Env, agent int) []int {
	if offset, ok := env.(interface{ Starts(agent int) []int }); ok {
		return offset.Starts(agent)
	}
	return nil
}

// Notes returns what the user should know of how the environment is read.
func (in *Instance) Notes() []string {
	if annotated, ok := in.Env.(envs.Noter); ok {
		return annotated.Notes()
	}
	return nil
}

// Close releases the environment.
func (in *Instance) Close() { closeEnv(in.Env) }

// closeEnv drops the error, since nothing more is needed of the environment.
func closeEnv(env envs.Env) {
	if closer, ok := env.(io.Closer); ok {
		_ = closer.Close()
	}
}

// Recover turns a panic, such as an environment's, into an error that names its file
// and line. It must be deferred.
func Recover(err *error) {
	if r := recover(); r != nil {
		*err = traceback.FromPanic(r)
	}
}
