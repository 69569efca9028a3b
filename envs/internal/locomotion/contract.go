package locomotion

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/internal/physics"
)

// ContractKey names the contract in an exported model's metadata, and the argument that takes one.
const ContractKey = "locomotion"

// contract is all that a program needs to run an exported policy on the robot.
type contract struct {
	// Joints are in the order of the action, as are Home, KP and KD.
	Joints        []string  `json:"joints"`
	Home          []float64 `json:"home"`
	ActionScale   float64   `json:"action_scale"`
	KP            []float64 `json:"kp"`
	KD            []float64 `json:"kd"`
	ControlPeriod float64   `json:"control_period"`
	Observation   []part    `json:"observation"`
}

func (t *task) Metadata() map[string]string {
	c := contract{ActionScale: t.actionScale, ControlPeriod: controlPeriod, Observation: t.parts()}
	for _, j := range t.joints {
		c.Joints = append(c.Joints, j.Name)
		c.Home = append(c.Home, t.home[j.Position])
		c.KP = append(c.KP, j.kp)
		c.KD = append(c.KD, j.kd)
	}
	text, err := json.Marshal(c)
	if err != nil {
		panic(err) // A robot holds only finite numbers.
	}
	return map[string]string{ContractKey: string(text)}
}

// readContract returns that of a trained policy, or else the zero value.
func readContract(args *envs.Args) (c contract, err error) {
	text := args.String(ContractKey, "")
	if text == "" {
		return c, nil
	}
	if err := json.Unmarshal([]byte(text), &c); err != nil {
		return c, fmt.Errorf("the policy's contract: %w", err)
	}
	if n := len(c.Joints); len(c.Home) != n || len(c.KP) != n || len(c.KD) != n {
		return c, fmt.Errorf("the policy's contract needs a home, a kp and a kd for each of its %d joints", n)
	}
	return c, nil
}

// follow puts the drivers in the order of a trained policy's actions. It returns the contract, or
// the zero value if that is for other joints.
func (r *robot) follow(c contract) contract {
	if len(c.Joints) == 0 {
		return c
	}
	var ordered []physics.Actuator
	rest := slices.Clone(r.drivers)
	for _, name := range c.Joints {
		drives := func(a physics.Actuator) bool { return r.tree.Joints[a.Joint].Name == name }
		if i := slices.IndexFunc(rest, drives); i >= 0 {
			ordered = append(ordered, rest[i])
			rest = slices.Delete(rest, i, i+1)
		}
	}
	if len(ordered) < len(c.Joints) || len(rest) > 0 {
		r.note("the policy was trained on joints of other names, so they are taken in the file's order")
		return contract{}
	}
	r.drivers = ordered
	return c
}

// moveHome gives the driven joints the home that a policy was trained with.
func (r *robot) moveHome(c contract) (err error) {
	qpos := slices.Clone(r.home)
	for i, home := range c.Home {
		qpos[r.tree.Joints[r.drivers[i].Joint].Position] = home
	}
	if !slices.Equal(qpos, r.home) {
		r.note("home is the pose that the policy was trained with, and not the file's")
		r.stance, err = r.stanceIn(qpos)
	}
	return err
}
