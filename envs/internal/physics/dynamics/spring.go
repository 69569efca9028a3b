package dynamics

import (
	"math"

	"github.com/ppotui/ppotui/envs/internal/lanes"
	"github.com/ppotui/ppotui/envs/internal/physics"
)

// A constraint is made of one-sided rows. Each costs ½·weight·min(0, J·a − reference)², and is
// slack when that is 0.

// spring is a [physics.Softness] worked out for one time step and one constraint.
type spring struct {
	// Softness has its impedances and its midpoint within MuJoCo's bounds.
	physics.Softness
	stiffness, damping float64
	mass               value
}

// newSpring returns the spring of a constraint with the given inverse weight, which
// is roughly its acceleration under a unit force.
func newSpring(s physics.Softness, timestep float64, invWeight value) spring {
	const least = 1e-15
	shares := physics.Range{1e-4, 0.9999}
	s.Near, s.Far, s.Midpoint = shares.Clamp(s.Near), shares.Clamp(s.Far), shares.Clamp(s.Midpoint)
	stiffness, damping := -s.TimeConstant, -s.DampingRatio
	if s.TimeConstant > 0 {
		tau := max(s.TimeConstant, 2*timestep)
		period := tau * s.DampingRatio
		stiffness, damping = 1/max(least, period*period), 2/tau
	}
	stiffness, damping = stiffness/(s.Far*s.Far), damping/s.Far
	if s.Width <= least {
		mean := (s.Near + s.Far) / 2
		s.Near, s.Far, s.Width = mean, mean, 1
	}
	return spring{Softness: s, stiffness: stiffness, damping: damping, mass: invWeight.Max(lanes.Const(least)).Inverse()}
}

// at returns, for a violation of the given positive depth, the weight of the constraint's
// rows, and their reference acceleration when at rest.
func (s *spring) at(depth value) (weight, restAccel value) {
	// curve is the rise over a share of the width, which reaches that share at its end.
	curve := func(x value, share float64) value {
		y := x
		for range s.Power - 1 {
			y = y.Mul(x)
		}
		return y.Scale((s.Far - s.Near) / math.Pow(share, float64(max(s.Power, 1)-1)))
	}
	x := depth.Scale(1 / s.Width)
	rising := curve(x, s.Midpoint).Shift(s.Near)
	levelling := curve(one.Sub(x).Max(zero), 1-s.Midpoint).Neg().Shift(s.Far)
	impedance := x.LessOrEqual(lanes.Const(s.Midpoint)).Select(rising, levelling)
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
	iterate
}

func newRow(g *lanes.Graph) row { return row{slack: g.Flag(mask{}), iterate: newIterate(g)} }

// activeWeight returns the weight, or 0 where the row is guessed to be slack.
func (r *row) activeWeight() value { return r.slack.Get().Select(zero, r.weight) }

// force returns the row's force, given J·a.
func (r *row) force(along value) value { return r.weight.Mul(r.reference.Sub(along).Max(zero)) }

func (r *row) guessedForce(along value) value { return r.activeWeight().Mul(r.reference.Sub(along)) }
func (r *row) stiffness(along value) value    { return along.Less(r.reference).Keep(r.weight) }
func (r *row) guessFrom(along value)          { r.slack.Set(r.reference.LessOrEqual(along)) }

// check returns where the row is present and its guess is wrong, and flips it there if flips is set.
func (r *row) check(along value, present, flips mask) mask {
	slack := r.slack.Get()
	wrong := present.And(slack.Xor(r.reference.LessOrEqual(along)))
	r.slack.Set(slack.Xor(wrong.And(flips)))
	return wrong
}
