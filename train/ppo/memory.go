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

// memoryEstimate is what one rank needs, in bytes.
type memoryEstimate struct {
	// batch is the rollout and the environments, weights the networks with their optimisers
	// and actors, and activations what the backward pass keeps of a minibatch.
	batch, weights, activations float64
}

func estimateMemory(c *settings.Config, spec envs.Spec, group *ranks.Group) memoryEstimate {
	const (
		bytesPerEnv = 64 << 10
		// An agent's input is also in its environment, its bootstrap rows and checkpoints.
		copiesOfInputs = 10
		// These are the weights, their transposes, the gradients, two moments, and snapshots
		// for evaluations and checkpoints.
		copiesOfWeights = 24
		// A basis has five matrices, of which two go into those snapshots.
		copiesOfBases = 16
	)
	shape := policy.Shape(c, spec)
	layout := shape.Layout()
	agents, numEnvs, steps := float64(spec.Agents), float64(c.NumEnvs), float64(c.BatchSize())
	networks := float64(policy.Networks(c, spec))
	inputBytes := float64(4*(shape.Inputs+shape.CriticInputs+shape.StateSize()) + shape.Image.Size())
	sampleBytes := float64(layout.SampleBytes())

	var m memoryEstimate
	m.batch = agents*steps*bytesPerStep(c, spec, inputBytes) + numEnvs*(bytesPerEnv+agents*copiesOfInputs*inputBytes)
	if group != nil {
		// A rank has its share of the buffers, but the global batch and the snapshot whole.
		whole := agents * (steps*rollout.GlobalBytesPerStep + 2*numEnvs*inputBytes)
		m.batch = m.batch/float64(group.Size()) + whole
	}

	host := cpu.New()
	actorRows := float64(host.Slices().Rows * (rollout.Workers(c, group) + 1))
	m.weights = networks * (4*float64(layout.Size)*copiesOfWeights + sampleBytes*actorRows)
	if c.SelfPlay {
		// A past self has its weights, their transposes, and those snapshots.
		const copiesOfPastSelf = 10
		m.weights += float64(c.PoolSize) * networks * (4*float64(layout.Size)*copiesOfPastSelf + sampleBytes*actorRows)
	}
	if c.Optimizer == settings.SOAP {
		m.weights += networks * 4 * float64(layout.EigenbasisValues()) * copiesOfBases
	}

	sliceRows := float64(model.SliceChunks(host, &layout, c.ChunkLength()) * c.ChunkLength())
	m.activations = networks * sampleBytes * min(sliceRows, steps*agents)
	return m
}

// bytesPerStep returns the memory that one step of one agent takes in a rollout.
func bytesPerStep(c *settings.Config, spec envs.Spec, inputBytes float64) float64 {
	const shuffleBytes, bootstrapRowBytes = 8, 12
	shape := policy.Shape(c, spec)
	bytes := float64(rollout.BytesPerStep(shape, c.ChunkLength()) + shuffleBytes)
	if c.Async {
		bytes *= 2
	}
	if c.InitFrom != "" { // The frozen policy's distribution is stored too.
		bytes += float64(4 * (shape.PolicySize() + shape.Continuous))
	}
	if limit := policy.TrainingLimit(c, spec); limit > 0 {
		bytes += (inputBytes + bootstrapRowBytes) / float64(limit)
	}
	return bytes
}

// checkMemory refuses a run that would not fit, before anything is allocated.
func checkMemory(c *settings.Config, spec envs.Spec, group *ranks.Group, available int64) error {
	m := estimateMemory(c, spec, group)
	needed := (m.batch + m.weights + m.activations) * float64(group.Host().Ranks)
	if needed <= float64(available) {
		return checkSamples(c, spec)
	}
	cause, remedy := m.largestPart(c, spec)
	return usage.Errorf("%s is too large: the run needs %s of memory, and %s is available; lower %s",
		cause, format.Bytes(needed), format.Bytes(float64(available)), remedy)
}

// largestPart names what takes the most memory, and the settings that make it smaller.
func (m memoryEstimate) largestPart(c *settings.Config, spec envs.Spec) (cause, remedy string) {
	shape := policy.Shape(c, spec)
	if c.ChunkLength() > 1 && m.activations > max(m.batch, m.weights) {
		return fmt.Sprintf("a chunk of %d steps", c.ChunkLength()), "seq-len"
	}
	if m.weights > m.batch {
		cause = fmt.Sprintf("a network of %s parameters", format.Count(int64(shape.Layout().Size)))
		if shape.HasTrunk() {
			return cause, "its layers' sizes"
		}
		return cause, "hidden"
	}
	cause = fmt.Sprintf("a batch of %d × %d steps", c.NumEnvs, c.NumSteps)
	if imageBytes := spec.Agents * shape.Image.Size(); imageBytes > 0 {
		cause += fmt.Sprintf(", with %s of images in each,", format.Bytes(float64(imageBytes)))
	}
	return cause, "num-envs or num-steps"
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
	agents, samples := networkBatch(c, spec)
	if samples <= math.MaxInt32 {
		return nil
	}
	return usage.Errorf("a batch of %d × %d steps for %d agents is too large: a network takes at most %s samples; "+
		"lower num-envs or num-steps", c.NumEnvs, c.NumSteps, agents, format.Count(math.MaxInt32))
}

// checkRanks refuses a run that some ranks cannot share.
func checkRanks(c *settings.Config, spec envs.Spec, size int) error {
	const mostSamples = ranks.MaxBytes / 8 // They exchange a float64 for each.
	if c.NumEnvs < size {
		return usage.Errorf("num-envs is %d, which is the total for all %d ranks, and each needs one; "+
			"raise --num-envs or start fewer ranks", c.NumEnvs, size)
	}
	if _, samples := networkBatch(c, spec); size > 1 && samples > mostSamples {
		return usage.Errorf("a batch of %s samples is too large for several ranks, which take at most %s; "+
			"lower num-envs or num-steps", format.Count(samples), format.Count(mostSamples))
	}
	return nil
}
