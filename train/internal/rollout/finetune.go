package rollout

import (
	"cmp"

	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/train/checkpoint"
	"github.com/ppotui/ppotui/train/policy"
)

// farOff is the factor by which a new task's returns may differ in size from its
// source's, before the source's statistics give way.
const farOff = 10

// Inherit readies the collector to fine-tune a policy that has just loaded a
// checkpoint's weights. It freezes a copy, and takes over the normalisers of rewards and values.
func (c *Collector) Inherit(source *checkpoint.Checkpoint) error {
	tape, trained := source.Loading(), &source.Timeline.Now
	for _, group := range c.Groups {
		// A fine-tuned source has had this done, and its normaliser no longer tells what it saw.
		if group.ObsNorm != nil && trained.InitFrom == "" {
			group.DisconnectConstantInputs()
		}
		copy(group.frozen.net.Params, group.Net.Params)
		group.frozen.net.Refresh()
		group.startAdapting()
		if c.policy.Config.ZeroInitialVF {
			continue // The statistics are of no use without the critic that learnt by them.
		}
		if group.rewardScaler != nil && trained.NormReward {
			group.rewardScaler.norm.State(tape, group.Prefix+"reward_norm")
		}
		if trained.NormValue {
			group.inheritValueScale(tape)
		}
	}
	return tape.Err()
}

func (g *AgentGroup) inheritValueScale(source *checkpoint.Tape) {
	values := cmp.Or(g.valueNorm, new(valueNormalizer))
	values.state(source, g.Prefix)
	if g.valueNorm == nil { // The critic must now put out values as they are.
		mean, std := values.scale()
		g.Net.RescaleValues(std, mean)
	}
}

// startAdapting starts the statistics of the new task, by which the normalisers of a
// fine-tuned run are fitted to it.
func (g *AgentGroup) startAdapting() {
	if g.ObsNorm != nil {
		g.adapter = policy.NewAdapter(g.ObsNorm)
	}
	if g.rewardScaler != nil {
		g.rewardScaler.seen = policy.NewNormalizer(1)
		g.rewardScaler.seen.Count, g.rewardScaler.seen.Var[0] = 0, 0
	}
}

// adapt fits ObsNorm to the new task. Where that centres an input, both networks and
// the current rollout are shifted too, so that no output changes.
func (g *AgentGroup) adapt() {
	shifted := false
	for element, shift := range g.adapter.Fit(g.ObsNorm) {
		if shift == 0 {
			continue
		}
		shifted = true
		input := g.InputOf(element)
		g.Net.ShiftInput(input, shift)
		g.frozen.net.ShiftInput(input, shift)
		lowerInput(&g.Inputs, input, shift)
		if g.pending != nil {
			lowerInput(&g.pending.inputs, input, shift)
		}
		for _, estimator := range g.estimators {
			lowerInput(&estimator.bootstrapRows.inputs, input, shift)
		}
	}
	if shifted {
		g.replica.Upload()
	}
}

// lowerInput lowers one input of every sample, numbered as for [model.Network.ShiftInput].
func lowerInput(in *device.Inputs, input int, by float64) {
	m, column := in.Obs, input
	if input >= in.Obs.Cols {
		m, column = in.CriticObs, input-in.Obs.Cols
	}
	for row := range m.Rows {
		m.Row(row)[column] -= float32(by)
	}
}

// adaptationState saves or loads the statistics of the new task. A run whose checkpoint
// has none has learnt to read its source's normalisers as they are, and goes on that way.
func (g *AgentGroup) adaptationState(tape *checkpoint.Tape) {
	if tape.Lacks(g.Prefix + "obs_adapter.centers") {
		g.adapter = nil
	}
	if g.adapter != nil {
		g.adapter.State(tape, g.Prefix+"obs_adapter")
	}
	if g.rewardScaler == nil {
		return
	}
	if tape.Lacks(g.Prefix + "reward_norm.seen.count") {
		g.rewardScaler.seen = nil
	}
	if g.rewardScaler.seen != nil {
		g.rewardScaler.seen.State(tape, g.Prefix+"reward_norm.seen")
	}
}
