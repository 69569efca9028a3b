// Package ppo is the trainer: Proximal Policy Optimization (Schulman et al., 2017).
// This file is the loop, optimize.go has its epochs, and loss.go leads to the loss.
//
// One goroutine runs the loop and owns all of its state. Others reach it only
// through commands, which it takes between updates, and hear from it only
// through events. Under MPI that is rank 0, and the other ranks follow it.
//
// This package is not part of ppotui's stable API, and may change.
package ppo

import (
	"context"
	"time"
)

// train repeats the update until the run is finished, is stopped or fails. Between two
// updates it takes commands, and evaluates and saves the policy when that is due.
func (t *Trainer) train(ctx context.Context) error {
	for t.awaitNextUpdate(ctx) {
		if err := t.reclaimEnv(); err != nil {
			return err
		}
		if t.algorithm.rollout.NeedsWarmUp() {
			if err := t.warmUp(); err != nil {
				return err
			}
			continue
		}
		// This runs algorithm.update, below, in this process and in any other MPI ranks.
		if err := t.leader.update(t.report); err != nil {
			return err
		}
		if t.algorithm.peers.stopRequested {
			t.stop()
		}
		t.evaluateAndSaveIfDue()
		t.answerSteps()
	}
	return t.fatal
}

// update is one iteration of PPO. Every rank runs it.
func (a *algorithm) update(report func()) error {
	defer a.rollout.Wait() // A failure must not leave workers collecting ahead.
	began := time.Now()

	if err := a.collect(); err != nil {
		return err
	}
	a.estimateAdvantages()
	collected := time.Now()
	if err := a.optimize(); err != nil {
		return err
	}
	if err := a.finishUpdate(began, time.Since(collected)); err != nil {
		return err
	}
	report()
	return nil
}

// collect runs the policy for num-steps steps in each environment.
func (a *algorithm) collect() error {
	c := a.settings()
	a.policy.Config.Seed = c.Seed // The schedule changes it in a run that was forked with a new seed.
	a.policy.Config.RewardWeights = c.RewardWeights
	if err := a.rollout.Collect(a.updates, c.Gamma); err != nil {
		return &collectionError{err}
	}
	if c.Async {
		return a.collectAhead()
	}
	return nil
}

// collectAhead has the workers start on the next rollout, with the present weights. The
// rollout in hand came from older ones, so it gets importance weights.
func (a *algorithm) collectAhead() error {
	c := a.settings()
	a.rollout.SyncWeights()
	isLast := a.updates+1 >= c.Updates()
	if !isLast && !a.timeline.ReseedsBy(a.step()+c.BatchSize()) {
		a.rollout.CollectAhead(a.updates + 1)
	}
	return a.rollout.Reweight()
}

// estimateAdvantages computes each step's advantage and return, by GAE.
func (a *algorithm) estimateAdvantages() {
	c := a.settings()
	a.rollout.EstimateAdvantages(c.Gamma, c.GAELambda)
}

// finishUpdate counts an update and its time, and checks that all ranks have the same weights.
func (a *algorithm) finishUpdate(began time.Time, learning time.Duration) error {
	a.rollout.Wait() // With the async setting, this wait counts as collecting.
	elapsed := time.Since(began)
	a.updates++
	a.trained += elapsed
	a.last.collectionTime, a.last.learningTime = elapsed-learning, learning
	return a.peers.compareWeights(a.learners, a.placement.Name)
}

// collectionError ends a run that can still be saved as it was before the update.
type collectionError struct{ error }

func (e *collectionError) Unwrap() error { return e.error }
