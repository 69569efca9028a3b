package ppo

import (
	"math"

	"github.com/ppotui/ppotui/model/device"
)

// objective returns the coefficients of the present update's loss:
//
//	L = policy-coef·L_clip + vf-coef·L_value − ent-coef·H + bounds-coef·L_bounds + kl-coef·KL(π ‖ π_frozen)
//
// model/loss.go defines each term, and differentiates the sum.
func (a *algorithm) objective() device.Objective {
	c := a.settings()
	return device.Objective{
		PolicyCoef:    c.PolicyCoef,
		ValueCoef:     c.VFCoef,
		EntropyCoef:   c.EntCoef,
		BoundsCoef:    c.BoundsCoef,
		FrozenKLCoef:  a.timeline.KLCoef(a.step()),
		Clip:          c.ClipCoef,
		ClipValue:     c.ClipVLoss,
		LogRatioRange: c.LogRatioRange,
	}
}

// boundsMargin is how far a mean may go beyond its action's bound with no loss, so that a policy
// can hold an action at the bound. An output of 1 is half of a scaled action's range.
const boundsMargin = 0.1

// setBounds tells a learner which of its outputs the environment would clip.
func (a *algorithm) setBounds(l *learner) {
	space, actions := &l.Action, &l.ActionMap
	for i := range space.Low {
		low, high := float32(-math.MaxFloat32), float32(math.MaxFloat32)
		if a.settings().ClipActions {
			low = max(low, actions.Output(i, space.Low[i])-boundsMargin)
			high = min(high, actions.Output(i, space.High[i])+boundsMargin)
		}
		l.SetBounds(i, low, high)
	}
}
