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

// Inherit readies the collector to fine-tune a policy that has just adopted a
// checkpoint. It freezes a copy, and takes over the normalisers of rewards and values.
func (c *Collector) Inherit(source *checkpoint.Checkpoint) error {
	tape, trained := source.Loading(), &source.Timeline.Now
	for _, cohort := range c.Cohorts {
		// A fine-tuned source has had this done, and its normaliser no longer tells what it saw.
		if cohort.ObsNorm != nil && trained.InitFrom == "" {
			cohort.DisconnectConstantInputs()
		}
		copy(cohort.frozen.net.Params, cohort.Net.Params)
		cohort.frozen.net.Refresh()
		cohort.startAdapting()
		if c.policy.Config.ZeroInitialVF { // The statistics are of no use without the critic that learnt by them.
			continue
		}
		if cohort.scaler != nil && trained.NormReward {
			cohort.scaler.norm.State(tape, cohort.Prefix+"reward_norm")
		}
		if trained.NormValue {
			cohort.inheritValueScale(tape)
		}
	}
	return tape.Err()
}

func (c *Cohort) inheritValueScale(source *checkpoint.Tape) {
	values := cmp.Or(c.valueNorm, new(valueNormalizer))
	values.state(source, c.Prefix)
	if c.valueNorm == nil { // The critic must now put out values as they are.
		mean, std := values.scale()
		c.Net.RescaleValues(std, mean)
	}
}

// startAdapting starts the statistics of the new task, by which the normalisers of a
// fine-tuned run are fitted to it.
func (c *Cohort) startAdapting() {
	if c.ObsNorm != nil {
		c.adapter = policy.NewAdapter(c.ObsNorm)
	}
	if c.scaler != nil {
		c.scaler.seen = policy.NewNormalizer(1)
		c.scaler.seen.Count, c.scaler.seen.Var[0] = 0, 0
	}
}

// adapt fits ObsNorm to the new task. Where that centres an input, both networks and
// the rollout in hand follow, so that nothing that they put out changes.
func (c *Cohort) adapt() {
	shifted := false
	for input, shift := range c.adapter.Fit(c.ObsNorm) {
		if shift == 0 {
			continue
		}
		shifted = true
		c.Net.ShiftInput(input, shift)
		c.frozen.net.ShiftInput(input, shift)
		lowerColumn(c.Obs, input, shift)
		for _, a := range c.appraisers {
			lowerColumn(a.cuts.inputs.Obs, input, shift)
		}
	}
	if shifted {
		c.replica.Upload()
	}
}

func lowerColumn(m device.Matrix, column int, by float64) {
	for row := range m.Rows {
		m.Row(row)[column] -= float32(by)
	}
}

// adaptationState saves or loads the statistics of the new task. A run whose checkpoint
// has none has learnt to read its source's normalisers as they are, and goes on that way.
func (c *Cohort) adaptationState(tape *checkpoint.Tape) {
	if tape.Lacks(c.Prefix + "obs_adapter.centers") {
		c.adapter = nil
	}
	if c.adapter != nil {
		c.adapter.State(tape, c.Prefix+"obs_adapter")
	}
	if c.scaler == nil {
		return
	}
	if tape.Lacks(c.Prefix + "reward_norm.seen.count") {
		c.scaler.seen = nil
	}
	if c.scaler.seen != nil {
		c.scaler.seen.State(tape, c.Prefix+"reward_norm.seen")
	}
}
