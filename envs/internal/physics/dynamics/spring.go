package dynamics

import (
	"github.com/ppotui/ppotui/envs/internal/lanes"
	"github.com/ppotui/ppotui/envs/internal/physics"
)

// A constraint is made of one-sided rows. Each costs ½·weight·min(0, J·a − reference)², and is
// slack when that is 0.

// spring is a [physics.Softness] worked out for one time step and one constraint.
type spring struct {
	stiffness, damping float64
	// The impedance goes from near to far over a depth of width.
	near, far, width float64
	mass             value
}

// newSpring returns the spring of a constraint with the given inverse weight, which
// is roughly its acceleration under a unit force.
func newSpring(s physics.Softness, timestep float64, invWeight value) spring {
	const lowest, highest = 1e-4, 0.9999
	near, far := min(max(s.Near, lowest), highest), min(max(s.Far, lowest), highest)
	tau := max(s.TimeConstant, 2*timestep)
	period := far * tau * s.DampingRatio
	return spring{
		stiffness: 1 / (period * period),
		damping:   2 / (far * tau),
		near:      near,
		far:       far,
		width:     s.Width,
		mass:      invWeight.Inverse(),
	}
}

// at returns, for a violation of the given positive depth, the weight of the constraint's
// rows, and their reference acceleration when at rest.
func (s *spring) at(depth value) (weight, restAccel value) {
	// The impedance follows two parabolas: 2x² up to the middle, and then 1 − 2(1 − x)².
	x := depth.Scale(1 / s.width).Min(one)
	pastMiddle := x.Shift(-0.5).Max(zero)
	y := x.Square().Minus(pastMiddle.Scale(2), pastMiddle)
	impedance := y.Scale(2 * (s.far - s.near)).Shift(s.near)
	return s.mass.Mul(impedance).Div(one.Sub(impedance)), impedance.Scale(s.stiffness).Mul(depth)
}

// reference returns the acceleration that a row aims for, given the speed at which its
// violation is shrinking.
func (s *spring) reference(restAccel, speed value) value {
	return restAccel.Sub(speed.Scale(s.damping))
}

// row is the part that all constraints' rows share.
type row struct {
	// slack is the solver's guess, which each evaluation of a step hands to the next.
	slack             lanes.Flag
	weight, reference value
}

// activeWeight returns the weight, or 0 where the row is guessed to be slack.
func (r *row) activeWeight() value { return r.slack.Get().Select(zero, r.weight) }

// force returns the row's force, given J·a.
func (r *row) force(along value) value { return r.weight.Mul(r.reference.Sub(along).Max(zero)) }
