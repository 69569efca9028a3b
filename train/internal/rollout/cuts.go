package rollout

import (
	"slices"

	"github.com/ppotui/ppotui/model/device"
)

// cuts lists the rows that need a bootstrap, with the network's input for the
// observation after each.
type cuts struct {
	rows   []int
	inputs device.Inputs
}

// newCuts has room for the cuts that a rollout of some environments usually makes.
func newCuts(c *Cohort, envs, timeLimit int) *cuts {
	each := 2
	if timeLimit > 0 {
		each += c.steps / timeLimit
	}
	return &cuts{make([]int, 0, each*envs*c.perEnv), c.Net.NewInputs(each * envs * c.perEnv)}
}

func (c *cuts) forget() { c.rows, c.inputs = c.rows[:0], c.inputs.Slice(0, 0) }

// add keeps what a seat now sees, whose value will stand for all that follows a row.
func (c *cuts) add(row int, s *seat) {
	c.inputs = device.Inputs{Obs: longer(c.inputs.Obs), Images: longer(c.inputs.Images), States: longer(c.inputs.States)}
	s.cohort.Input(&c.inputs, len(c.rows), s.Agent)
	c.rows = append(c.rows, row)
}

func longer[T device.Element](t device.Table[T]) device.Table[T] {
	t.Rows, t.Data = t.Rows+1, slices.Grow(t.Data, t.Cols)[:len(t.Data)+t.Cols]
	return t
}
