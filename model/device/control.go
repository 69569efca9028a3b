package device

import "unsafe"

// EpochStats sums the results of some optimiser steps.
type EpochStats struct {
	// Losses and GradNorms are summed over the steps that were applied. A norm is from before clipping.
	Losses    LossSums
	GradNorms float64
	// A step is skipped if its gradient is not finite.
	Applied, Skipped int64
}

// Add adds other to s.
func (s *EpochStats) Add(other EpochStats) {
	s.Losses.Add(other.Losses)
	s.GradNorms += other.GradNorms
	s.Applied += other.Applied
	s.Skipped += other.Skipped
}

// Control holds an epoch's settings and results. It lives in the device's memory, so the
// host is not needed between minibatches, and a recorded epoch can be replayed with other
// settings. cuda/kernels/control.cuh has the same layout.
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
