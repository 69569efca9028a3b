package ppo

import "github.com/ppotui/ppotui/model/device"

// objective returns the coefficients of the present update's loss:
//
//	L = policy-coef·L_clip + vf-coef·L_value − ent-coef·H + kl-coef·KL(π ‖ π_frozen)
//
// model/loss.go defines each term, and differentiates the sum.
func (a *algorithm) objective() device.Objective {
	c := a.settings()
	return device.Objective{
		PolicyCoef:    c.PolicyCoef,
		ValueCoef:     c.VFCoef,
		EntropyCoef:   c.EntCoef,
		FrozenKLCoef:  a.timeline.KLCoef(a.step()),
		Clip:          c.ClipCoef,
		ClipValue:     c.ClipVLoss,
		LogRatioRange: c.LogRatioRange,
	}
}
