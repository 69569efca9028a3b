package run

import (
	"slices"

	"github.com/ppotui/ppotui/internal/ppo"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/rundir"
)

// pastEvaluations returns what a run knows of its evaluations up to a step.
func pastEvaluations(dir *rundir.Dir, notes []protocol.Note, step int64) ppo.Evaluations {
	past := ppo.Evaluations{Best: dir.Best(), Latest: lastEvaluation(notes, step)}
	logged := evaluationsOnLine(notes)
	for _, state := range dir.Unevaluated(step) {
		// Without a best checkpoint, an evaluation that was logged has to be made again to give one.
		isLogged := slices.ContainsFunc(logged, func(note protocol.Note) bool { return note.Step == state.Step })
		if !isLogged || past.Best == nil {
			past.Unevaluated = append(past.Unevaluated, state)
		}
	}
	return past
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
		line = slices.DeleteFunc(slices.Clone(line), func(evaluation protocol.Note) bool { return evaluation.Step > note.Step })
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
