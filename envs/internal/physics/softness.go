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

// Spring is a [Softness] worked out for one time step and one constraint.
type Spring struct {
	stiffness, damping float64
	near, rise         float64
	invWidth           float64
	mass               float64
}

// Spring returns the spring of a constraint with the given inverse weight, which
// is roughly its acceleration under a unit force.
func (s Softness) Spring(timestep, invWeight float64) Spring {
	const lowest, highest = 1e-4, 0.9999
	near, far := min(max(s.Near, lowest), highest), min(max(s.Far, lowest), highest)
	tau := max(s.TimeConstant, 2*timestep)
	period := far * tau * s.DampingRatio
	return Spring{
		stiffness: 1 / (period * period),
		damping:   2 / (far * tau),
		near:      near,
		rise:      far - near,
		invWidth:  1 / s.Width,
		mass:      1 / invWeight,
	}
}

// At returns, for a violation of the given positive depth, the constraint's
// weight D in the solver's cost, and its reference acceleration when at rest.
func (s *Spring) At(depth float64) (weight, restAccel float64) {
	y := 1.0
	x := depth * s.invWidth
	if x <= 0.5 {
		y = 2 * x * x
	} else if x < 1 {
		y = 1 - 2*(1-x)*(1-x)
	}
	impedance := s.near + y*s.rise
	return s.mass * impedance / (1 - impedance), s.stiffness * impedance * depth
}

// Reference returns the acceleration that the constraint aims for, given the one
// at rest from [Spring.At] and the speed at which the violation is shrinking.
func (s *Spring) Reference(restAccel, speed float64) float64 {
	return restAccel - s.damping*speed
}

// PyramidInvWeight returns the inverse weight of one edge of a friction
// pyramid, given the sum of the two bodies' inverse weights.
func PyramidInvWeight(invWeight, friction float64) float64 {
	mu2 := friction * friction
	return invWeight * (1 + mu2) * 2 * mu2
}
