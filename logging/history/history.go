// Package history is what a viewer knows of a run: its status, its journal, and
// its curves, thinned so that memory stays bounded however long the run.
//
// This package is not part of ppotui's stable API, and may change.
package history

import (
	"maps"
	"slices"

	"github.com/ppotui/ppotui/internal/protocol"
)

const (
	mostNotes = 2000
	mostTags  = 500
	// teamTags is how many of those a large team's agents must leave for its own.
	teamTags = 100
)

// Entry is a note of the journal.
type Entry struct {
	protocol.Note
	// Superseded says that the run has since gone back to before the note.
	Superseded bool
	// Branches names the branches whose history includes the note.
	Branches []string
}

// goBack works out whether the entry still counts after a start.
func (e *Entry) goBack(start *protocol.Note) {
	if start.Branch != "" && !e.Superseded {
		e.Branches = append(slices.Clip(e.Branches), start.Branch)
	}
	if start.Restored != "" {
		e.Superseded = !slices.Contains(e.Branches, start.Restored)
	}
	// A rollback also undoes edits at its own step that it does not list.
	editAtStart := len(e.Changes) > 0 && e.Step == start.Step && !e.Scheduled
	undone := editAtStart && !slices.Contains(start.Schedule, e.Changes[0].Edit)
	e.Superseded = e.Superseded || e.Step > start.Step || undone
}

// Run is one run's history. The zero value is empty.
type Run struct {
	// Name is for a legend.
	Name   string
	Curves map[string]*Series
	// Clock holds the seconds of training at each step.
	Clock   Series
	Journal []Entry
	// These are nil until there is one, and for runs of other trainers.
	Status *protocol.Status
	Done   *protocol.Done
	// Metrics are the latest update's.
	Metrics protocol.Metrics
}

// Delta brings a copy of a run up to date.
type Delta struct {
	// Reset, if not nil, replaces the copy before the events are applied.
	Reset  *Run
	Events []protocol.Event
}

// Apply adds what an event tells.
func (r *Run) Apply(event protocol.Event) {
	switch e := event.(type) {
	case *protocol.Started:
		r.Truncate(e.Step)
		r.Done, r.Metrics = nil, nil
	case *protocol.Status:
		r.Status = e
	case *protocol.Done:
		r.Done = e
	case *protocol.Update:
		r.Clock.Add(e.Step, e.Trained.Seconds())
		r.Metrics = e.Metrics
		r.addMetrics(e.Step, e.Metrics)
	case *protocol.Note:
		r.AddNote(e)
		if r.extendsEvaluations(e) {
			r.addMetrics(e.Step, e.Metrics)
		}
	}
}

// extendsEvaluations reports whether a note is an evaluation that comes after those on the curve.
// One with a path is of an older checkpoint, and belongs only in the journal.
func (r *Run) extendsEvaluations(note *protocol.Note) bool {
	curve := r.Curves[protocol.TagEvalReturn]
	return note.Kind == protocol.NoteEval && note.Path == "" && (curve == nil || note.Step > curve.LastStep())
}

func (r *Run) addMetrics(step int64, metrics protocol.Metrics) {
	for _, m := range metrics {
		r.Add(m.Tag, step, m.Value)
	}
}

// Add appends a point to a curve. It reports false if there are too many tags
// to take another.
func (r *Run) Add(tag string, step int64, value float64) bool {
	series := r.Curves[tag]
	if series == nil {
		limit := mostTags
		if _, ofAgent := protocol.TeamTag(tag); ofAgent {
			limit -= teamTags
		}
		if len(r.Curves) >= limit {
			return false
		}
		if r.Curves == nil {
			r.Curves = map[string]*Series{}
		}
		series = new(Series)
		r.Curves[tag] = series
	}
	series.Add(step, value)
	return true
}

// AddNote adds to the journal alone.
func (r *Run) AddNote(note *protocol.Note) {
	if note.Kind == protocol.NoteStart {
		for i := range r.Journal {
			r.Journal[i].goBack(note)
		}
	}
	if len(r.Journal) >= mostNotes {
		r.dropOldestNotes()
	}
	entry := Entry{Note: *note}
	entry.Schedule, entry.Histograms = nil, nil
	r.Journal = append(r.Journal, entry)
}

// dropOldestNotes drops a tenth of a full journal, but keeps the note that [Run.Network] reads.
func (r *Run) dropOldestNotes() {
	const oldest = mostNotes / 10
	kept := 0
	if at := slices.IndexFunc(r.Journal[:oldest], isNetwork); at >= 0 {
		r.Journal[0] = r.Journal[at]
		kept = 1
	}
	r.Journal = slices.Delete(r.Journal, kept, oldest)
}

func isNetwork(e Entry) bool { return e.Kind == protocol.NoteNetwork }

// Network describes the run's network, or is "" if the journal does not.
func (r *Run) Network() string {
	if at := slices.IndexFunc(r.Journal, isNetwork); at >= 0 {
		return r.Journal[at].Text
	}
	return ""
}

// Truncate discards the curves after a step.
func (r *Run) Truncate(step int64) {
	r.Clock.Truncate(step)
	for tag, series := range r.Curves {
		series.Truncate(step)
		if len(series.Buckets) == 0 {
			delete(r.Curves, tag)
		}
	}
}

// LastStep returns how far the run has got.
func (r *Run) LastStep() (step int64) {
	if r.Status != nil {
		step = r.Status.Step
	}
	for _, series := range r.Curves {
		step = max(step, series.LastStep())
	}
	return step
}

// Brief returns the run without its curves and its journal.
func (r *Run) Brief() *Run {
	return &Run{Name: r.Name, Status: r.Status, Done: r.Done, Metrics: r.Metrics}
}

// Clone returns a copy that later events leave alone.
func (r *Run) Clone() *Run {
	clone := r.Brief()
	clone.Clock = *r.Clock.clone()
	clone.Journal = slices.Clone(r.Journal)
	clone.Curves = maps.Clone(r.Curves)
	for tag, series := range clone.Curves {
		clone.Curves[tag] = series.clone()
	}
	return clone
}
