package ppo

import (
	"fmt"
	"path/filepath"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/train/checkpoint"
)

// begin readies the trainer's parts at a start, a resume or a rollback, and tells the
// subscribers where the run goes on from. It returns a line that says so.
func (t *Trainer) begin(o Options) string {
	t.reporter.reset()
	t.saver.reset(o.Past.Best)
	t.evaluator.reset(o.Past.Latest)
	t.finishedAt = -1

	text := t.announceStart(o)
	t.publishStatus(t.state())
	t.evaluator.evaluateAgain(o.Past.Unevaluated)
	switch {
	case o.Fresh:
		t.beginFresh()
	case o.Rewound != nil:
		t.beginAfterRollback(o.Rewound)
	default:
		t.beginResumed()
	}
	t.saver.keepUnevaluated()
	t.saver.recordSettings()
	t.reporter.statusStale = true
	return text
}

func (t *Trainer) announceStart(o Options) string {
	a, r := t.algorithm, t.reporter
	note := protocol.Note{Kind: protocol.NoteStart, Text: t.describeStart(o.Rewound), Schedule: a.timeline.Start.Schedule}
	started := &protocol.Started{
		Step:     a.step(),
		Fresh:    o.Fresh,
		Curves:   o.Curves,
		Late:     o.Past.late(),
		Settings: a.timeline.At(a.step()),
	}
	if o.Rewound != nil {
		_, note.Branch = filepath.Split(o.Rewound.Branch)
		_, note.Restored = filepath.Split(o.Rewound.Restored)
		started.Curves = o.Rewound.Curves
	}

	r.publish(started)
	r.note(note)
	r.note(protocol.Note{Kind: protocol.NoteNetwork, Text: a.policy.Outline()})
	if o.Rewound == nil {
		r.announceEnv()
	}
	for _, warning := range o.Warnings {
		r.warn(warning)
	}
	if a.origin != nil && !a.envsRestored {
		r.warn(a.settings().Env + " does not save its state, so the run goes on with fresh episodes")
	}
	r.announceChanges(o.Changes, true)
	return note.Text
}

func (t *Trainer) describeStart(rewound *Rewound) string {
	c, step := t.algorithm.settings(), format.Count(t.algorithm.step())
	switch {
	case rewound != nil && rewound.Branch != "":
		return fmt.Sprintf("rolled back to step %s; the run as it was is in %s", step, t.reporter.shortPath(rewound.Branch))
	case rewound != nil:
		return "rolled back to step " + step
	case t.algorithm.origin != nil:
		return fmt.Sprintf("resumed %s at step %s", c.Env, step)
	}
	return fmt.Sprintf("started %s with the %s preset and seed %d", c.Env, c.Preset, c.Seed)
}

// beginFresh gives a new run directory its first checkpoint.
func (t *Trainer) beginFresh() {
	// A fine-tuned run shows what it started from, and keeps that if nothing beats it.
	if c := t.algorithm.settings(); t.algorithm.updates == 0 && c.InitFrom != "" && !c.EvalInterval.Off {
		t.evaluator.evaluate(nil)
	}
	t.saver.markUnsaved()
	_, _ = t.saver.save(checkpoint.Scheduled) // It has warned, and training goes on.
}

// beginAfterRollback evaluates the target again, because one of TensorBoard's loaders drops
// a tag's abandoned points only when the tag gets a new one. A branch that is brought
// back has evaluations of its own, and stays as it was.
func (t *Trainer) beginAfterRollback(rewound *Rewound) {
	broughtBack := rewound.Restored != "" && t.saver.best != nil
	complete := t.algorithm.complete()
	switch {
	case !complete && !broughtBack && !t.evaluator.isEvaluatingPresent():
		t.evaluator.evaluate(nil)
	case complete && broughtBack && t.evaluator.hasEvaluatedPresent():
		t.finishedAt = t.algorithm.updates
		t.saver.saveFinal()
	}
}

// beginResumed spares a finished run a second final checkpoint and evaluation.
func (t *Trainer) beginResumed() {
	hasEvaluation := t.evaluator.isEvaluatingPresent() || t.evaluator.hasEvaluatedPresent()
	if t.algorithm.origin.Reason == checkpoint.Final && hasEvaluation {
		t.finishedAt = t.algorithm.updates
	}
}
