package gym

import (
	"errors"
	"image"
	"strings"

	"github.com/ppotui/ppotui/envs"
)

// adapter is an [Env] as an [envs.Env].
type adapter struct {
	env  *Env
	spec envs.Spec
}

// makeAdapted is [Make] for the registry.
func makeAdapted(interpreter, id string, args []envs.Arg) (envs.Env, error) {
	keywords := map[string]string{}
	for _, arg := range args {
		keywords[strings.ReplaceAll(arg.Key, "-", "_")] = arg.Value
	}
	env, err := Make(interpreter, id, keywords)
	if err != nil {
		return nil, err
	}
	return &adapter{env: env, spec: env.spec()}, nil
}

func (d *Description) spec() envs.Spec {
	low, high := d.Bounds()
	return envs.Spec{
		Observation: envs.ObservationSpace{
			Size:  d.Size,
			Image: envs.ImageShape{Height: d.Image[0], Width: d.Image[1], Channels: d.Image[2]},
		},
		Action:      envs.ActionSpace{Low: low, High: high, Choices: d.Choices},
		TimeLimit:   d.TimeLimit,
		StepSeconds: d.StepSeconds,
	}
}

func (a *adapter) Spec() envs.Spec { return a.spec }

func (a *adapter) Reset(seed uint64, out []envs.Outcome) error {
	outcome, err := a.env.Reset(seed)
	if err != nil {
		return err
	}
	return outcome.copyTo(&out[0])
}

func (a *adapter) Step(actions []envs.Action, out []envs.Outcome) error {
	a.Queue(actions)
	outcome, err := a.env.Await()
	if err != nil {
		return err
	}
	return outcome.copyTo(&out[0])
}

func (o *Outcome) copyTo(out *envs.Outcome) error {
	if len(out.Obs) != len(o.Obs) || len(out.Image) != len(o.Image) {
		return errors.New("its observation space differs from one instance to the next")
	}
	copy(out.Obs, o.Obs)
	copy(out.Image, o.Image)
	out.Reward = o.Reward
	out.Terminated, out.Truncated = o.Terminated, o.Truncated
	return nil
}

// Another returns a new instance in the same process.
func (a *adapter) Another() (envs.Env, error) {
	other, err := a.env.Another()
	if err != nil {
		return nil, err
	}
	return &adapter{env: other, spec: a.spec}, nil
}

// Queue gives the next Step its actions early, so that the instances of a process
// can share a round trip.
func (a *adapter) Queue(actions []envs.Action) {
	a.env.Queue(actions[0].Continuous, actions[0].Discrete)
}

// Starts returns the value that Python gets for the first option of each choice.
func (a *adapter) Starts() []int { return a.env.Starts }

// Render returns the environment's own picture, or says why there is none.
func (a *adapter) Render() (*image.RGBA, error) { return a.env.Render() }

func (a *adapter) Close() error { return a.env.Close() }
