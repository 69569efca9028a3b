package physics

// Softness is how far a constraint may be violated: MuJoCo's solref and solimp.
type Softness struct {
	// TimeConstant and DampingRatio shape the return from a violation.
	TimeConstant, DampingRatio float64
	// The impedance goes smoothly from Near, at first touch, to Far, at a
	// depth of Width.
	Near, Far, Width float64
}

// DefaultSoftness returns MuJoCo's default.
func DefaultSoftness() Softness {
	return Softness{TimeConstant: 0.02, DampingRatio: 1, Near: 0.9, Far: 0.95, Width: 0.001}
}
