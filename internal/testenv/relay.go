package testenv

import (
	"encoding/binary"
	"math"

	"github.com/ppotui/ppotui/envs"
)

// Relay is a scripted environment for teams, memory and images. Agent k is paid
// k + 1 a step, and terminates at step length + 2k, after which all that it is
// shown is NaN. It observes the step, and at the start a cue of ±1. Its arguments are
//
//	agents, length, limit   as above, and the time limit
//	recall                  the pay, at the last step, for the option that the cue named
//	image                   the side of an image of three channels, which is white if the cue is 1
//	blind                   leave out the vector
//	secret                  unless 0, two values for the critic alone: this, and this times the cue
const Relay = "Relay-v0"

type relay struct {
	spec           envs.Spec
	length         int64
	recall, secret float64
	state          struct{ T, Cue int64 }
}

func init() { envs.Register(Relay, newRelay) }

func newRelay(a *envs.Args) (envs.Env, error) {
	r := &relay{
		length: int64(a.Int("length", 3, 1, 1e6)),
		recall: a.Float("recall", 0, 0, 1e6),
		secret: a.Float("secret", 0, -1e6, 1e6),
		spec: envs.Spec{
			Observation: envs.ObservationSpace{Size: 2},
			Action:      envs.Box(1, -1, 1),
			Agents:      a.Int("agents", 2, 1, 100),
			TimeLimit:   a.Int("limit", 0, 0, 1e6),
			Stats:       []string{"recalled"},
		},
	}
	r.spec.Action.Choices = []int{2}
	if side := a.Int("image", 0, 0, 4096); side > 0 {
		r.spec.Observation.Image = envs.ImageShape{Height: side, Width: side, Channels: 3}
	}
	if a.Bool("blind", false) {
		r.spec.Observation.Size = 0
	}
	if r.secret != 0 {
		r.spec.Observation.CriticOnly = 2
		r.spec.Observation.Size += 2
	}
	return r, nil
}

func (r *relay) Spec() envs.Spec { return r.spec }

func (r *relay) Reset(seed uint64, out []envs.Outcome) error {
	r.state.T = 0
	r.state.Cue = int64(seed % 2)
	for k := range out {
		r.observe(&out[k], 0, float64(2*r.state.Cue-1))
	}
	return nil
}

func (r *relay) observe(o *envs.Outcome, step, cue float64) {
	copy(o.Obs, []float64{step, cue})
	copy(o.Obs[r.spec.Observation.ActorSize():], []float64{r.secret, r.secret * float64(2*r.state.Cue-1)})
	for i := range o.Image {
		o.Image[i] = uint8(i % 7)
		if cue == 1 {
			o.Image[i] = 255
		}
	}
}

func (r *relay) Step(actions []envs.Action, out []envs.Outcome) error {
	r.state.T++
	for k := range out {
		o := &out[k]
		last := r.length + 2*int64(k)
		if r.state.T > last {
			o.Reward, o.Stats[0] = math.NaN(), math.NaN()
			r.observe(o, math.NaN(), math.NaN())
			continue
		}
		r.observe(o, float64(r.state.T), 0)
		o.Reward = float64(k + 1)
		o.Terminated = r.state.T == last
		o.Stats[0] = 0
		if o.Terminated && int64(actions[k].Discrete[0]) == r.state.Cue {
			o.Reward += r.recall
			o.Stats[0] = 1
		}
	}
	return nil
}

func (r *relay) AppendBinary(b []byte) ([]byte, error) {
	return binary.Append(b, binary.LittleEndian, &r.state)
}

func (r *relay) UnmarshalBinary(b []byte) error {
	_, err := binary.Decode(b, binary.LittleEndian, &r.state)
	return err
}
