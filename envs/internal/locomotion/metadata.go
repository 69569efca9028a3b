package locomotion

import "encoding/json"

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
	return map[string]string{"locomotion": string(text)}
}
