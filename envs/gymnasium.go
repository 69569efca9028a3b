package envs

import (
	"errors"
	"fmt"
	"image"
	"strings"

	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/internal/usage"
)

// MakeWithPython is [Make] with a choice of the Python that runs a "gym:"
// environment: a program's name or path, or "" for PPOTUI_PYTHON or else python3.
func MakeWithPython(python, id string, args ...Arg) (Env, error) {
	if !gym.Runs(id) {
		return makeRegistered(id, args)
	}
	keywords := map[string]string{}
	for _, arg := range args {
		keywords[strings.ReplaceAll(arg.Key, "-", "_")] = arg.Value
	}
	env, err := bridge(gym.Make(python, id, keywords))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", id, err)
	}
	return env, nil
}

// bridged is a Gymnasium environment as an [Env].
type bridged struct {
	env  *gym.Env
	spec Spec
}

func bridge(env *gym.Env, err error) (Env, error) {
	if err != nil {
		return nil, err
	}
	low, high := env.Bounds()
	spec := Spec{
		Observation: ObservationSpace{env.Size, ImageShape{env.Image[0], env.Image[1], env.Image[2]}},
		Action:      ActionSpace{low, high, env.Choices},
		TimeLimit:   env.TimeLimit, StepSeconds: env.StepSeconds,
	}
	if err := spec.validate(); err != nil {
		_ = env.Close() // The refusal is the error that matters.
		return nil, usage.Errorf("%w", err)
	}
	return &bridged{env, spec}, nil
}

func (b *bridged) Spec() Spec { return b.spec }

func (b *bridged) Reset(seed uint64, out []Outcome) error {
	return out[0].take(b.env.Reset(seed))
}

func (b *bridged) Step(actions []Action, out []Outcome) error {
	b.Queue(actions)
	return out[0].take(b.env.Await())
}

func (o *Outcome) take(from *gym.Outcome, err error) error {
	if err != nil {
		return err
	}
	if len(o.Obs) != len(from.Obs) || len(o.Image) != len(from.Image) {
		return errors.New("its observation space differs from one instance to the next")
	}
	copy(o.Obs, from.Obs)
	copy(o.Image, from.Image)
	o.Reward, o.Terminated, o.Truncated = from.Reward, from.Terminated, from.Truncated
	return nil
}

// Another returns a new instance in the same process.
func (b *bridged) Another() (Env, error) { return bridge(b.env.Another()) }

// Queue gives the next Step its actions early, so that the instances of a process
// can share a round trip.
func (b *bridged) Queue(actions []Action) { b.env.Queue(actions[0].Continuous, actions[0].Discrete) }

// Starts returns the value that Python gets for the first option of each choice.
func (b *bridged) Starts() []int { return b.env.Starts }

// Render returns the environment's own picture, or says why there is none.
func (b *bridged) Render() (*image.RGBA, error) { return b.env.Render() }

func (b *bridged) Close() error { return b.env.Close() }
