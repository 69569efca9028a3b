package run

import (
	"slices"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/logging/tfevents"
	"github.com/ppotui/ppotui/logging/tfevents/pb"
	"github.com/ppotui/ppotui/train/ppo"
	"github.com/ppotui/ppotui/train/rundir"
)

// pastEvaluations returns what a run knows of its evaluations up to a step. charted is
// the step of the last one in its event files, which a kill may leave behind the journal.
func pastEvaluations(dir *rundir.Dir, notes []protocol.Note, step, charted int64) ppo.Evaluations {
	past := ppo.Evaluations{Best: dir.Best(), Latest: lastEvaluation(notes, step), Charted: charted}
	journaled := evaluationsOnLine(notes)
	for _, state := range dir.Unevaluated(step) {
		inJournal := slices.ContainsFunc(journaled, func(note protocol.Note) bool { return note.Step == state.Step })
		// Without a best checkpoint, an evaluation that was logged has to be made again to give one.
		if !inJournal || state.Step > charted || past.Best == nil {
			past.Unevaluated = append(past.Unevaluated, state)
		}
	}
	return past
}

// lastCharted returns the step of the last evaluation in some event files, or −1. It looks
// one step past until, since an evaluation just after a restart is logged a step late.
func lastCharted(source string, until int64) int64 {
	last := int64(-1)
	isEvaluation := func(value *pb.Value) bool { return value.GetTag() == protocol.TagEvalReturn }
	// What cannot be read is not charted.
	_ = tfevents.Curves(source, until+1, func(event *pb.Event) {
		if slices.ContainsFunc(event.GetSummary().GetValue(), isEvaluation) {
			last = max(last, event.GetStep())
		}
	})
	return last
}

// evaluationsOnLine returns a journal's evaluations, less those that a resume or a
// rollback has undone.
func evaluationsOnLine(notes []protocol.Note) (line []protocol.Note) {
	branches := map[string][]protocol.Note{}
	for _, note := range notes {
		if note.Kind == protocol.NoteEval && note.Path == "" {
			line = append(line, note)
		}
		if note.Kind != protocol.NoteStart {
			continue
		}
		if note.Branch != "" {
			branches[note.Branch] = line
		}
		if note.Restored != "" {
			line = branches[note.Restored]
		}
		undone := func(evaluation protocol.Note) bool { return evaluation.Step > note.Step }
		line = slices.DeleteFunc(slices.Clone(line), undone)
	}
	return line
}

// lastEvaluation returns the latest evaluation of the run up to a step, or nil.
func lastEvaluation(notes []protocol.Note, step int64) *protocol.Note {
	for _, note := range slices.Backward(evaluationsOnLine(notes)) {
		if note.Step <= step {
			return &note
		}
	}
	return nil
}
