package envs

import (
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/internal/usage"
)

// MakeWith is [Make] with a choice of how an environment in Python is run.
func MakeWith(options gym.Options, id string, args ...Arg) (Env, error) {
	if !gym.Runs(id) {
		return makeRegistered(id, args)
	}
	keywords := map[string]string{}
	for _, arg := range args {
		keywords[strings.ReplaceAll(arg.Key, "-", "_")] = arg.Value
	}
	remote, err := gym.Make(options, id, keywords)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", id, err)
	}
	env := newInstance(remote, specOf(&remote.Description))
	if err := env.Spec().validate(); err != nil {
		discard(env)
		return nil, usage.Errorf("%s: %w", id, err)
	}
	return env, nil
}

// gymEnv is a Gymnasium environment as an [Env].
type gymEnv struct{ gymBase }

// gymBase is what that shares with a lane of a VectorEnv.
type gymBase struct {
	env   *gym.Env
	spec  Spec
	stats []Stat
}

// newInstance returns the [Env] of the kind that a Python environment is.
func newInstance(remote *gym.Env, spec Spec) Env {
	base := gymBase{env: remote, spec: spec}
	switch {
	case remote.Roles != nil:
		return &zooEnv{gymEnv: gymEnv{base}}
	case remote.Batch != nil:
		return &gymLane{gymBase: base, batch: gym.NewBatch(remote), made: 1}
	}
	return &gymEnv{base}
}

func specOf(d *gym.Description) Spec {
	spec := Spec{
		Variant:     d.Variant(),
		Observation: observationSpaceOf(&d.ObservationLayout),
		Action:      actionSpaceOf(&d.Spaces),
		TimeLimit:   d.TimeLimit,
		StepSeconds: d.StepSeconds,
		Agents:      len(d.Roles),
		Roles:       rolesOf(d.Roles),
		Turns:       d.Turns,
	}
	return spec.Of(0)
}

func actionSpaceOf(s *gym.Spaces) ActionSpace {
	low, high := s.Bounds()
	return ActionSpace{Low: low, High: high, Integer: s.Integer, Choices: s.Choices, Masked: s.Masked}
}

func (g *gymBase) Spec() Spec { return g.spec }

func (g *gymEnv) Reset(seed uint64, out []Outcome) error {
	outcome, err := g.env.Reset(seed)
	if err != nil {
		return err
	}
	return copyOutcome(&out[0], outcome)
}

func (g *gymEnv) Step(actions []Action, out []Outcome) error {
	g.Queue(actions)
	outcome, err := g.env.Await()
	if err != nil {
		return err
	}
	return copyOutcome(&out[0], outcome)
}

func copyOutcome(out *Outcome, o *gym.Outcome) error {
	if len(out.Obs) != len(o.Obs) || len(out.Image) != len(o.Image) {
		return errors.New("its observation space differs from one instance to the next")
	}
	copy(out.Obs, o.Obs)
	copy(out.Image, o.Image)
	copy(out.Mask, o.Mask)
	out.Reward = o.Reward
	out.Terminated, out.Truncated = o.Terminated, o.Truncated
	out.LifeLost = o.LifeLost
	out.Waiting = o.Waiting
	return nil
}

// EpisodeStats returns the numbers in the episode's infos.
func (g *gymEnv) EpisodeStats() ([]Stat, error) { return g.convert(g.env.EpisodeStats()) }

func (g *gymBase) convert(stats []gym.Stat, err error) ([]Stat, error) {
	g.stats = g.stats[:0]
	for _, stat := range stats {
		g.stats = append(g.stats, Stat(stat))
	}
	return g.stats, err
}

// Another returns a new instance in the same process, whose constructor draws by a seed.
func (g *gymEnv) Another(seed uint32) (Env, error) { return g.twin(g.env.Another(seed)) }

// Elsewhere is Another in another process.
func (g *gymEnv) Elsewhere(seed uint32) (Env, error) { return g.twin(g.env.Elsewhere(seed)) }

func (g *gymEnv) twin(other *gym.Env, err error) (Env, error) {
	if err != nil {
		return nil, err
	}
	return newInstance(other, g.spec), nil
}

// Queue gives the next Step its actions early, so that the instances of a process
// can share a round trip.
func (g *gymEnv) Queue(actions []Action) {
	g.env.Queue(actions[0].Continuous, actions[0].Discrete)
}

// Notes returns what the user should know of how the environment is read.
func (g *gymBase) Notes() []string { return slices.Concat(g.env.Notes, g.env.ActionNotes) }

// Game returns nil unless the environment is an Atari game.
func (g *gymBase) Game() *gym.Game { return g.env.Game }

// Starts returns the value that Python gets for the first option of each choice.
func (g *gymBase) Starts(int) []int { return g.env.Starts }

// Render returns the environment's own picture, or says why there is none.
func (g *gymBase) Render() (*image.RGBA, error) { return g.env.Render() }

func (g *gymBase) Close() error { return g.env.Close() }
