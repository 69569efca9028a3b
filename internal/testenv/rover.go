package testenv

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/ppotui/ppotui/envs"
)

// Rover is a scripted environment with reward terms, commands and a note. Its episodes last until
// the time limit of 10 steps. Each step pays the weight of alive, which is 1, and that of
// motor_effort, which is 0, times the size of the action. It does half of what it is asked,
// and left to itself asks for 0.25 of each command. Its arguments are
//
//	reward_alive, reward_motor_effort   the weights
//	usual                               the default weight of alive
const Rover = "Rover-v0"

type rover struct {
	terms []envs.RewardTerm
	asked []float64
	state struct{ Place, Alive float64 }
}

func init() { envs.Register(Rover, newRover) }

func newRover(a *envs.Args) (envs.Env, error) {
	return &rover{terms: []envs.RewardTerm{
		{Name: "alive", Weight: a.Float("reward_alive", a.Float("usual", 1, -100, 100), -100, 100)},
		{Name: "motor_effort", Weight: a.Float("reward_motor_effort", 0, -100, 100)},
	}}, nil
}

func (*rover) Spec() envs.Spec {
	return envs.Spec{
		Observation: envs.ObservationSpace{Size: 1},
		Action:      envs.Box(1, -1, 1),
		TimeLimit:   10,
		StepSeconds: 0.1,
		Stats:       []string{"reward_alive"},
	}
}

func (r *rover) Reset(seed uint64, out []envs.Outcome) error {
	r.state.Place, r.state.Alive = float64(seed%7), 0
	out[0].Obs[0] = r.state.Place
	return nil
}

func (r *rover) Step(actions []envs.Action, out []envs.Outcome) error {
	action := float64(actions[0].Continuous[0])
	r.state.Place += action
	r.state.Alive += r.terms[0].Weight
	out[0].Obs[0] = r.state.Place
	out[0].Reward = r.terms[0].Weight + r.terms[1].Weight*math.Abs(action)
	out[0].Stats[0] = r.state.Alive
	return nil
}

func (r *rover) RewardTerms() []envs.RewardTerm { return r.terms }

func (r *rover) SetRewardWeight(term int, weight float64) { r.terms[term].Weight = weight }

func (r *rover) Commands() []envs.Command {
	commands := []envs.Command{
		{Name: "forward", Unit: "m/s", Limit: 1, Asked: 0.25},
		{Name: "sideways", Unit: "m/s", Limit: 0.5, Asked: 0.25},
		{Name: "turn", Unit: "rad/s", Limit: 1.5, Asked: 0.25},
	}
	for i := range commands {
		if r.asked != nil {
			commands[i].Asked = r.asked[i]
		}
		commands[i].Actual = commands[i].Asked / 2
	}
	return commands
}

func (r *rover) Drive(asked []float64) { r.asked = slices.Clone(asked) }

func (*rover) Notes() []string { return []string{"the rover has no wheels"} }

func (r *rover) Draw(scene *envs.Scene) {
	at := envs.Point{X: r.state.Place}
	scene.Min, scene.Max = envs.Point{X: -10, Y: -1}, envs.Point{X: 10, Y: 1}
	scene.Shapes = append(scene.Shapes, envs.Shape{From: at, To: at, Radius: 0.5, Color: envs.Blue})
}

func (r *rover) AppendBinary(b []byte) ([]byte, error) {
	return binary.Append(b, binary.LittleEndian, &r.state)
}

func (r *rover) UnmarshalBinary(b []byte) error {
	_, err := binary.Decode(b, binary.LittleEndian, &r.state)
	return err
}
