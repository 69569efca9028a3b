package ppo

import (
	"fmt"
	"math"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/ranks"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device/cpu"
	"github.com/ppotui/ppotui/train/internal/rollout"
	"github.com/ppotui/ppotui/train/policy"
)

// checkMemory refuses a run that would not fit, before anything is allocated.
func checkMemory(c *settings.Config, spec envs.Spec, group *ranks.Group, available int64) error {
	const (
		bytesPerEnv = 64 << 10
		// An agent's input is also in its environment, its bootstraps and checkpoints.
		copiesOfInputs = 10
		// Weights, their transposes, gradients, two moments, and snapshots for
		// evaluations and checkpoints.
		copiesOfWeights = 24
	)
	shape, length, agents, networks := policy.Shape(c, spec), c.ChunkLength(), float64(spec.Agents), float64(policy.Networks(c, spec))
	layout, input := shape.Layout(), float64(4*(shape.Inputs+shape.StateSize())+shape.Image.Size())
	perStep := float64(rollout.BytesPerStep(shape, length) + 8)
	if c.Async {
		perStep *= 2
	}
	if c.InitFrom != "" {
		perStep += float64(4 * (shape.PolicySize() + shape.Continuous))
	}
	if spec.TimeLimit > 0 {
		perStep += (input + 12) / float64(spec.TimeLimit)
	}
	host, workers := cpu.New(), rollout.Workers(c, group)
	slice := min(int64(model.SliceChunks(host, &layout, length)*length), c.BatchSize()*int64(spec.Agents))

	batch := agents*float64(c.BatchSize())*perStep + float64(c.NumEnvs)*(bytesPerEnv+agents*copiesOfInputs*input)
	weights := networks * (4*float64(layout.Size)*copiesOfWeights + float64(layout.SampleBytes())*float64(host.SliceRows()*(workers+1)))
	chunks := networks * float64(layout.SampleBytes()) * float64(slice)
	if group != nil { // Each rank has its share of the batch, and the whole of the ledger and the boundary.
		batch = batch/float64(group.Size()) + agents*(float64(c.BatchSize())*rollout.LedgerBytes+2*float64(c.NumEnvs)*input)
	}
	needed := (batch + weights + chunks) * float64(group.Host().Ranks)
	if needed <= float64(available) {
		return checkSamples(c, spec)
	}
	cause, remedy := fmt.Sprintf("a batch of %d × %d steps", c.NumEnvs, c.NumSteps), "num-envs or num-steps"
	if image := shape.Image; image.Size() > 0 {
		cause += fmt.Sprintf(", with %s of images in each,", format.Bytes(agents*float64(image.Size())))
	}
	switch {
	case length > 1 && chunks > max(batch, weights):
		cause, remedy = fmt.Sprintf("a chunk of %d steps", length), "seq-len"
	case weights > batch:
		cause, remedy = fmt.Sprintf("a network of %s parameters", format.Count(int64(layout.Size))), "hidden"
		if shape.HasTrunk() {
			remedy = "its layers' sizes"
		}
	}
	return usage.Errorf("%s is too large: the run needs %s of memory, and %s is available; lower %s",
		cause, format.Bytes(needed), format.Bytes(float64(available)), remedy)
}

// networkBatch returns how many of an environment's agents share a network, and the
// samples that it gets in an update.
func networkBatch(c *settings.Config, spec envs.Spec) (agents int, samples int64) {
	agents = spec.Agents / policy.Networks(c, spec)
	return agents, c.BatchSize() * int64(agents)
}

// checkSamples refuses a network more samples than an int32 can index. The
// settings' own limit on a batch does not know how many agents share one.
func checkSamples(c *settings.Config, spec envs.Spec) error {
	if agents, samples := networkBatch(c, spec); samples > math.MaxInt32 {
		return usage.Errorf("a batch of %d × %d steps for %d agents is too large: a network takes at most %s samples; lower num-envs or num-steps",
			c.NumEnvs, c.NumSteps, agents, format.Count(math.MaxInt32))
	}
	return nil
}

// checkRanks refuses a run that some ranks cannot share.
func checkRanks(c *settings.Config, spec envs.Spec, size int) error {
	const mostSamples = ranks.MaxBytes / 8 // They exchange a float64 for each.
	switch _, samples := networkBatch(c, spec); {
	case c.NumEnvs < size:
		return usage.Errorf("num-envs is %d, which is the total for all %d ranks, and each needs one; raise --num-envs or start fewer ranks", c.NumEnvs, size)
	case size > 1 && samples > mostSamples:
		return usage.Errorf("a batch of %s samples is too large for several ranks, which take at most %s; lower num-envs or num-steps",
			format.Count(samples), format.Count(mostSamples))
	}
	return nil
}
