package physics

// Softness is how far a constraint may be violated: MuJoCo's solref and solimp.
type Softness struct {
	// TimeConstant and DampingRatio shape the return from a violation. If they are not
	// positive, they are minus a stiffness and minus a damping.
	TimeConstant, DampingRatio float64
	// The impedance goes smoothly from Near, at first touch, to Far, at a depth of Width.
	Near, Far, Width float64
	// On its way it follows two curves of a Power, which meet at the share Midpoint of that depth.
	Midpoint float64
	Power    int
}

// DefaultSoftness returns MuJoCo's default.
func DefaultSoftness() Softness {
	return Softness{TimeConstant: 0.02, DampingRatio: 1, Near: 0.9, Far: 0.95, Width: 0.001, Midpoint: 0.5, Power: 2}
}

// mix returns share of s, and the rest of other. The power is rounded to a whole number.
func (s Softness) mix(other Softness, share float64) Softness {
	mix := func(a, b float64) float64 { return share*a + (1-share)*b }
	mixed := Softness{
		TimeConstant: mix(s.TimeConstant, other.TimeConstant),
		DampingRatio: mix(s.DampingRatio, other.DampingRatio),
		Near:         mix(s.Near, other.Near),
		Far:          mix(s.Far, other.Far),
		Width:        mix(s.Width, other.Width),
		Midpoint:     mix(s.Midpoint, other.Midpoint),
		Power:        int(mix(float64(s.Power), float64(other.Power)) + 0.5),
	}
	if s.TimeConstant <= 0 || other.TimeConstant <= 0 {
		mixed.TimeConstant = min(s.TimeConstant, other.TimeConstant)
		mixed.DampingRatio = min(s.DampingRatio, other.DampingRatio)
	}
	return mixed
}
