package device

import "unsafe"

// Adam's decay rates.
const (
	Beta1 = 0.9
	Beta2 = 0.999
)

// OptimizerConfig holds the settings of an optimiser step.
type OptimizerConfig struct {
	LearningRate, Epsilon, WeightDecay float64
	// MaxGradNorm is 0 for no clipping.
	MaxGradNorm          float64
	LogStdMin, LogStdMax float64
	// FreezeActor leaves the actor's own parameters, and their moments, as they are.
	FreezeActor bool
}

// EpochStats is what some optimiser steps came to.
type EpochStats struct {
	// Losses and GradNorms, which are from before clipping, are summed over the
	// steps that were applied.
	Losses           LossSums
	GradNorms        float64
	Applied, Skipped int64
}

// Add adds other to t.
func (t *EpochStats) Add(other EpochStats) {
	t.Losses.Add(other.Losses)
	t.GradNorms += other.GradNorms
	t.Applied += other.Applied
	t.Skipped += other.Skipped
}

// Control is every number that steers an epoch or comes out of one. It lives in
// the device's memory, so the host has no part between minibatches, and an edit
// changes no recorded kernel. cuda/kernels/control.cuh has the same layout.
type Control struct {
	Objective
	OptimizerConfig
	// An advantage A counts as (A − AdvantageShift)·AdvantageScale.
	AdvantageShift, AdvantageScale float64
	// The critic learns a return y as (y − ValueShift)·ValueScale.
	ValueShift, ValueScale float64
	// Pending sums the losses since the last step.
	Pending LossSums
	Stats   EpochStats
	// Steps counts the steps that Adam has ever applied.
	Steps int64
}

// AdvantageEpsilon is added to the advantages' deviation before dividing by it.
const AdvantageEpsilon = 1e-8

// AdvantageBytes returns the memory of a control block's AdvantageShift and AdvantageScale.
func AdvantageBytes(control []Control) []byte {
	return Bytes(control)[unsafe.Offsetof(Control{}.AdvantageShift):unsafe.Offsetof(Control{}.ValueShift)]
}

// Parameters are the vectors that an optimiser step works on.
type Parameters struct {
	// Values and Grads have Adam's moments M and V beside them.
	Values, Grads, M, V []float32
	// LogStd is a part of Values.
	LogStd []float32
	// The actor's own parameters, the log-std among them, lie between these.
	ActorStart, ActorEnd int
}
