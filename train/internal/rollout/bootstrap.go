package rollout

import (
	"slices"

	"github.com/ppotui/ppotui/model/device"
)

// bootstrapRows lists the steps after which a trajectory is cut off, by a time limit or by
// the rollout's end. The critic's value of the next observation stands in for the rest.
type bootstrapRows struct {
	rows []int
	// inputs holds the network's input for that observation, for each of the rows.
	inputs device.Inputs
}

// newBootstrapRows has room for as many rows as a rollout of some environments usually has.
func newBootstrapRows(group *AgentGroup, envs, timeLimit int) *bootstrapRows {
	perAgent := 2
	if timeLimit > 0 {
		perAgent += group.steps / timeLimit
	}
	room := perAgent * envs * group.agentsPerEnv
	return &bootstrapRows{rows: make([]int, 0, room), inputs: group.Net.NewInputs(room)}
}

func (b *bootstrapRows) clear() {
	b.rows = b.rows[:0]
	b.inputs = b.inputs.Slice(0, 0)
}

// add lists a row, with what its agent observes now.
func (b *bootstrapRows) add(row int, agent *agentSlot) {
	b.inputs.Obs = withAnotherRow(b.inputs.Obs)
	b.inputs.CriticObs = withAnotherRow(b.inputs.CriticObs)
	b.inputs.Images = withAnotherRow(b.inputs.Images)
	b.inputs.States = withAnotherRow(b.inputs.States)
	b.inputs.Masks = withAnotherRow(b.inputs.Masks)
	agent.group.Input(&b.inputs, len(b.rows), agent.Agent)
	b.rows = append(b.rows, row)
}

func withAnotherRow[T device.Element](t device.Table[T]) device.Table[T] {
	t.Rows++
	t.Data = slices.Grow(t.Data, t.Cols)[:len(t.Data)+t.Cols]
	return t
}
