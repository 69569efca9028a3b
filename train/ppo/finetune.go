package ppo

import (
	"fmt"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/train/checkpoint"
)

// inherit takes the weights and the normalisers of the checkpoint that init-from names.
// It does nothing if source is nil.
func (a *algorithm) inherit(source *checkpoint.Checkpoint) error {
	if source == nil {
		return nil
	}
	err := a.policy.LoadWeights(source)
	if err == nil {
		err = a.rollout.Inherit(source)
	}
	if err != nil {
		return usage.Errorf("%s: %w", settings.InitFrom, err)
	}
	if !a.settings().ScaleActions {
		return nil
	}
	refitted := 0
	for _, m := range a.policy.Members {
		refitted = max(refitted, m.ActionMap.Refit(m.Action))
	}
	if refitted > 0 {
		a.notes = append(a.notes, fmt.Sprintf("the bounds of %s are far from those of the source, "+
			"so the policy's output is scaled to the new ones", format.Plural(refitted, "action")))
	}
	return nil
}

// trainCriticOnly makes a plan that of the critic's warm-up. The KL penalty stays, to keep
// a shared trunk from moving the policy.
func trainCriticOnly(plan *model.Plan) {
	plan.PolicyCoef, plan.EntropyCoef, plan.BoundsCoef = 0, 0, 0
	plan.FrozenKLCoef = 1
	plan.FreezeActor = true
}

// prepareToFineTune does what a learner needs at the first update, and at the end of the
// critic's warm-up. Without init-from it changes nothing.
func (a *algorithm) prepareToFineTune(l *learner) {
	if warmUp := a.settings().VFWarmup; warmUp > 0 && a.updates == warmUp {
		// Adam would take the actor's empty moments for old ones, and overshoot.
		l.ResetOptimizer()
	}
	if a.updates == 0 {
		l.DropUnfitValueScale()
	}
}

// keepSourceValues is for a learner whose values have just begun to be normalised. A
// source's critic puts out raw values, so it is rescaled to keep its meaning.
func (a *algorithm) keepSourceValues(l *learner) error {
	if c := a.settings(); c.InitFrom == "" || c.ZeroInitialVF {
		return nil
	}
	mean, std := l.ValueScale()
	l.Net.RescaleValues(1/std, -mean/std)
	return l.Upload()
}
