package device

import "unsafe"

// Samples is a rollout as the loss reads it, one row a step.
type Samples struct {
	// States has a row for each chunk of steps: the state that it starts from.
	Inputs
	// Continues is 0 where an episode ends with the step, and otherwise 1. Only a
	// recurrent network has it.
	Continues []float32
	// SampleWeights, unless nil, multiplies each step's weight. It is 0 for padding,
	// which no loss, sum or statistic includes.
	SampleWeights []float32
	// Actions holds the continuous values, unclipped, and then the index of
	// each discrete choice.
	Actions Matrix
	// Frozen has no columns unless training keeps near a frozen policy. A row is then
	// that policy's distribution, laid out as [Heads.Policy], followed by its log-std.
	Frozen Matrix
	// LogProbs and Values are from before the update.
	LogProbs, Values    []float32
	Advantages, Returns []float32
}

// ChunkLength returns the number of steps in a chunk, which is 1 without an LSTM.
func (s *Samples) ChunkLength() int {
	if s.States.Cols == 0 {
		return 1
	}
	return s.Obs.Rows / s.States.Rows
}

// IsPadding reports whether a row only fills the place of an agent that took no step.
// The memory must be local.
func (s *Samples) IsPadding(row int) bool { return s.SampleWeights != nil && s.SampleWeights[row] == 0 }

// Objective holds the coefficients of the loss,
//
//	PolicyCoef·policy + ValueCoef·value − EntropyCoef·entropy + BoundsCoef·bounds
//		+ FrozenKLCoef·KL(policy ‖ frozen policy).
//
// loss.go in package model has the equations.
type Objective struct {
	PolicyCoef, ValueCoef, EntropyCoef, BoundsCoef, FrozenKLCoef float64
	// Clip bounds the ratio to 1 ± Clip and, if ClipValue is set, the value to
	// its old one ± Clip.
	Clip      float64
	ClipValue bool
	// LogRatioRange bounds the log of the ratio, so that it cannot overflow.
	LogRatioRange float64
}

// Minibatch is some rows of a rollout, and how to weigh them.
type Minibatch struct {
	*Samples
	// Control holds the epoch's coefficients and running sums. It is a slice of one element,
	// so that it can lie in a device's memory.
	Control []Control
	// Rows is time-major: the first step of each of the Chunks, then the second of each, and so on.
	Rows, Chunks []int32
	// Bounds is the lowest mean that has no penalty, for each continuous value, and then the highest.
	Bounds []float32
	// Weight multiplies each sample's gradient. It is 1 over the optimiser step's number of rows.
	Weight float64
}

// Heads is the outputs of the actor and the critic, or the gradients by them.
type Heads struct {
	// Policy has a row for each sample: the Gaussian's means, and then the
	// logits of each choice.
	Policy Matrix
	Values []float32
	LogStd []float32
	// Choices is the number of logits of each choice.
	Choices []int
}

// LossSums are the terms of the loss, and its diagnostics, summed over samples.
type LossSums struct {
	Samples                float64
	Policy, Value, Entropy float64
	// ApproxKL sums (r − 1) − log r, and OldApproxKL sums −log r, for the ratio r.
	ApproxKL, OldApproxKL float64
	// Clipped counts the ratios outside the clip range.
	Clipped float64
	// FrozenKL sums KL(policy ‖ frozen policy).
	FrozenKL float64
	// Bounds sums the squared distances of the means beyond their bounds. It is 0 if BoundsCoef is.
	Bounds float64
}

// Add adds other to s.
func (s *LossSums) Add(other LossSums) {
	s.Samples += other.Samples
	s.Policy += other.Policy
	s.Value += other.Value
	s.Entropy += other.Entropy
	s.ApproxKL += other.ApproxKL
	s.OldApproxKL += other.OldApproxKL
	s.Clipped += other.Clipped
	s.FrozenKL += other.FrozenKL
	s.Bounds += other.Bounds
}

// Terms returns the memory of the sums, as a slice.
func (s *LossSums) Terms() []float64 {
	return unsafe.Slice(&s.Samples, unsafe.Sizeof(*s)/unsafe.Sizeof(s.Samples))
}

// Total returns the sum of the samples' losses.
func (s LossSums) Total(o Objective) float64 {
	ppo := o.PolicyCoef*s.Policy + o.ValueCoef*s.Value - o.EntropyCoef*s.Entropy
	return ppo + o.BoundsCoef*s.Bounds + o.FrozenKLCoef*s.FrozenKL
}
