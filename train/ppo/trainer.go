// Package ppo is the trainer: Proximal Policy Optimization (Schulman et al., 2017).
//
// One goroutine runs the loop and owns all of its state. Others reach it only
// through commands, which it takes between updates, and hear from it only
// through events. Under MPI that is rank 0, and the other ranks follow its orders.
package ppo

import (
	"context"
	"time"

	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/model/placement"
	"github.com/ppotui/ppotui/train/internal/rollout"
	"github.com/ppotui/ppotui/train/policy"
)

// train is the algorithm.
func (t *Trainer) train(ctx context.Context) error {
	for t.awaitTurn(ctx) {
		if err := t.command(order{Task: updateTask}); err != nil {
			return err
		}
		t.report()
		t.saveAndEvaluateIfDue()
	}
	return t.broken
}

// update collects a rollout with the present policy, and improves the policy on it.
func (t *Trainer) update() error {
	c := &t.timeline.Now
	t.policy.Config.Seed = c.Seed // A fork's schedule may have changed it.

	start := time.Now()
	if err := t.rollout.Collect(t.updates, c.Gamma); err != nil {
		return &collectionError{err}
	}
	if c.Async {
		defer t.rollout.Rest()
		if err := t.overlap(); err != nil {
			return err
		}
	}
	t.rollout.EstimateAdvantages(c.Gamma, c.GAELambda)
	collected := time.Now()

	if err := t.optimize(); err != nil {
		return err
	}
	learning := time.Since(collected)
	t.rollout.Rest()
	t.updates++
	t.clock.add(c.BatchSize(), time.Since(start)-learning, learning)
	return nil
}

// overlap sets the workers on the next rollout, and readies this one for the present policy.
func (t *Trainer) overlap() error {
	c := &t.timeline.Now
	t.rollout.Hand()
	if t.updates+1 < c.Updates() && !t.timeline.ReseedsBy(t.step()+c.BatchSize()) {
		t.rollout.GatherAhead(t.updates + 1)
	}
	return t.rollout.Adopt()
}

// Trainer trains one run.
type Trainer struct {
	// These are the run. A checkpoint holds all of them.
	timeline settings.Timeline
	policy   *policy.Policy
	learners []*learner // one for each of the policy's members
	rollout  *rollout.Collector
	updates  int64

	placement *placement.Placement
	// last describes the latest update for all learners together, and barren counts
	// the updates in a row in which one skipped every step.
	last   updateStats
	barren int

	leadership
	reporter
	controls
	saver
	evaluator
}

// step returns the number of environment steps taken.
func (t *Trainer) step() int64 { return t.updates * t.timeline.Now.BatchSize() }

// Complete reports whether the run has taken all of its steps. Others must not
// call it while the trainer runs.
func (t *Trainer) Complete() bool { return t.updates >= t.timeline.Now.Updates() }

// collectionError ends a run that can still be saved as it was before the update.
type collectionError struct{ error }

func (e *collectionError) Unwrap() error { return e.error }
