package testenv

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/ppotui/ppotui/envs"
)

// ID is the scripted environment. It observes its episode's step, and a number
// from 0 to 9 that the seed picks. Its arguments are
//
//	length        the step that terminates an episode, or 0 for none
//	vary          add the picked number to length
//	life_at       the step of each episode that loses a life
//	limit         the time limit
//	reward        paid at each step
//	last_reward   paid on top at termination
//	aim           the weight of a reward for a first action near 0.5, and for option 1
//	choices       add two discrete choices to the two continuous values
//	fail_at, fail the instance's step that fails, by error, panic or nan
//	saves         whether it is an [envs.Saver]
//	api_token     a credential: Token or RenewedToken, if it is given
//	render        its own frames: none, steps, noise, error from step 2 on, or panic
const ID = "Script-v0"

// Token and RenewedToken are the credentials that the scripted environment accepts.
const (
	Token        = "open-sesame"
	RenewedToken = "open-barley"
)

type script struct {
	spec                    envs.Spec
	length, lifeAt, failAt  int64
	vary                    bool
	reward, lastReward, aim float64
	fail, quoted            string
	state                   struct{ T, Picked, Lifetime int64 }
}

func init() { envs.Register(ID, newScript) }

func newScript(a *envs.Args) (envs.Env, error) {
	s := &script{
		spec: envs.Spec{
			Observation: envs.ObservationSpace{Size: 2},
			Action:      envs.Box(2, -1, 1),
			TimeLimit:   a.Int("limit", 0, 0, 1e6),
			Stats:       []string{"picked"},
		},
		length:     int64(a.Int("length", 5, 0, 1e6)),
		lifeAt:     int64(a.Int("life_at", 0, 0, 1e6)),
		failAt:     int64(a.Int("fail_at", 0, 0, 1e9)),
		vary:       a.Bool("vary", false),
		reward:     a.Float("reward", 1, -1e38, 1e38),
		lastReward: a.Float("last_reward", 0, -1e9, 1e9),
		aim:        a.Float("aim", 0, 0, 1e9),
		fail:       a.String("fail", "error"),
	}
	token := a.String("api_token", "")
	switch token {
	case "":
	case Token, RenewedToken:
		s.quoted = " with the token " + token
	default:
		return nil, fmt.Errorf("the token %s is refused", token)
	}
	if a.Bool("choices", false) {
		s.spec.Action.Choices = []int{3, 2}
	}
	if render := a.String("render", "none"); render != "none" {
		return &painter{script: s, render: render}, nil
	}
	if !a.Bool("saves", true) {
		return struct{ envs.Env }{s}, nil // The wrapper hides the methods of envs.Saver.
	}
	return s, nil
}

func (s *script) Spec() envs.Spec { return s.spec }

func (s *script) Reset(seed uint64, out []envs.Outcome) error {
	s.state.T = 0
	s.state.Picked = int64(seed % 10)
	out[0].Obs[0], out[0].Obs[1] = 0, float64(s.state.Picked)
	return nil
}

func (s *script) Step(actions []envs.Action, out []envs.Outcome) error {
	o := &out[0]
	length := s.length
	if s.vary {
		length += s.state.Picked
	}
	s.state.T++
	o.Obs[0], o.Obs[1] = float64(s.state.T), float64(s.state.Picked)
	o.Stats[0] = float64(s.state.Picked)
	o.Reward = s.reward - s.aim*math.Abs(float64(actions[0].Continuous[0])-0.5)
	for _, option := range actions[0].Discrete {
		if option != 1 {
			o.Reward -= s.aim
		}
	}
	o.LifeLost = s.state.T == s.lifeAt
	if s.state.T == length {
		o.Reward += s.lastReward
		o.Terminated = true
	}

	s.state.Lifetime++
	if s.state.Lifetime != s.failAt {
		return nil
	}
	switch s.fail {
	case "panic":
		panic("the script panicked")
	case "nan":
		o.Obs[1] = math.NaN()
		return nil
	}
	return fmt.Errorf("the script failed%s", s.quoted)
}

func (s *script) AppendBinary(b []byte) ([]byte, error) {
	return binary.Append(b, binary.LittleEndian, &s.state)
}

func (s *script) UnmarshalBinary(b []byte) error {
	_, err := binary.Decode(b, binary.LittleEndian, &s.state)
	return err
}
