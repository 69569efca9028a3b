package run

import (
	"bytes"
	"encoding/gob"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/logging"
	"github.com/ppotui/ppotui/logging/history"
	"github.com/ppotui/ppotui/train/checkpoint"
	"github.com/ppotui/ppotui/train/policy"
	"github.com/ppotui/ppotui/train/rundir"
)

// curveCache is the history file. It only spares a reader the event files, so
// one that is missing, damaged or of another version is passed over.
type curveCache struct {
	Version int
	Curves  map[string]*history.Series
	Clock   history.Series
	Metrics protocol.Metrics
}

const cacheVersion = 1

// readHistory returns a run's curves, as far as they can be read, with its journal's notes.
func readHistory(dir string, notes []protocol.Note) *history.Run {
	run := new(history.Run)
	if cache, ok := readCurveCache(dir); ok {
		run.Curves, run.Clock, run.Metrics = cache.Curves, cache.Clock, cache.Metrics
	} else {
		_ = run.ImportCurves(dir, math.MaxInt64-1)
	}
	for _, note := range notes {
		run.AddNote(&note)
	}
	return run
}

func readCurveCache(dir string) (cache curveCache, ok bool) {
	file, err := os.Open(filepath.Join(dir, rundir.HistoryFile))
	if err != nil {
		return cache, false
	}
	defer file.Close()
	err = gob.NewDecoder(file).Decode(&cache)
	return cache, err == nil && cache.Version == cacheVersion
}

func writeCurveCache(dir string, run *history.Run) error {
	cache := curveCache{Version: cacheVersion, Curves: run.Curves, Clock: run.Clock, Metrics: run.Metrics}
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(cache); err != nil {
		return err
	}
	return rundir.WriteFile(filepath.Join(dir, rundir.HistoryFile), data.Bytes())
}

func readJournal(dir string) []protocol.Note {
	notes, _ := logging.ReadJournal(filepath.Join(dir, rundir.JournalFile)) // A viewer shows what there is.
	return notes
}

// Inspect describes a run that has no trainer, from its files, which it leaves
// as they are. Unless whole is set it leaves out the curves and the journal.
func Inspect(dir string, whole bool) (*history.Run, error) {
	notes := readJournal(dir)
	run := new(history.Run)
	if whole {
		run = readHistory(dir, notes)
	}
	status := &protocol.Status{State: protocol.Crashed, RunDir: dir, Return: math.NaN(), BestEval: math.NaN()}
	if err := describeNewest(status, dir, notes); err != nil {
		return nil, err
	}
	for _, note := range slices.Backward(notes) {
		if note.Kind == protocol.NoteEnd {
			status.State = note.State
		}
		if note.Kind == protocol.NoteEnd || note.Kind == protocol.NoteStart {
			break
		}
	}
	evaluation := lastEvaluation(notes, status.Step)
	if evaluation != nil {
		status.Evaluation = evaluation.Metrics
	}
	complete := status.Step >= status.Timeline.Now.LastStep()
	evaluated := evaluation != nil && evaluation.Step == status.Step
	switch {
	case status.State == protocol.Crashed && complete && evaluated: // Nothing was left to lose.
		status.State = protocol.Finished
	case status.State == protocol.Finished && !complete: // Its last checkpoint is lost.
		status.State = protocol.Stopped
	}
	run.Status = status
	run.Done = status.Summary()
	return run, nil
}

// EvaluationAt returns the metrics of a run's evaluation at exactly a step, or nil.
func EvaluationAt(dir string, step int64) protocol.Metrics {
	if note := lastEvaluation(readJournal(dir), step); note != nil && note.Step == step {
		return note.Metrics
	}
	return nil
}

// describeNewest fills in what a run's checkpoints say, or failing that its config.
func describeNewest(status *protocol.Status, dir string, notes []protocol.Note) error {
	found, err := rundir.Newest(dir)
	if err != nil {
		config, configErr := rundir.ReadConfig(dir)
		if configErr != nil {
			return err
		}
		status.Timeline.Now = config
		return nil
	}
	adoptEdits(found, notes, settings.Layer{})
	if _, err := found.Timeline.Advance(found.Step); err != nil {
		return err
	}
	status.Step = found.Step
	status.Trained = found.Trained
	status.Imported = found.ImportedSteps
	status.Return = checkpoint.OrNaN(found.Return)
	if found.Rating != nil {
		status.SelfPlay = policy.SelfPlayMetrics(*found.Rating, found.RecentGames)
	}
	status.Timeline = found.Timeline.Present()
	status.Edited = found.Timeline.Edited()
	for _, e := range rundir.Checkpoints(dir) {
		if e.Reason == checkpoint.Best {
			status.BestEval = checkpoint.OrNaN(e.EvalReturn)
		}
	}
	return nil
}

// Checkpoints lists a run's checkpoints, newest first, and then its branches'.
func Checkpoints(dir string) (saved []protocol.SavedCheckpoint) {
	for _, e := range slices.Concat(rundir.Checkpoints(dir), rundir.Branches(dir)) {
		s := protocol.SavedCheckpoint{
			Name: rundir.Name(dir, e.Path), Step: -1, Return: math.NaN(), Rating: math.NaN(), Remark: "damaged",
		}
		if e.Err == nil {
			s.Step = e.Step
			s.Time = e.Time
			s.Return = checkpoint.OrNaN(e.Return)
			s.Rating = checkpoint.OrNaN(e.Rating)
			s.Remark = string(e.Reason)
		}
		saved = append(saved, s)
	}
	return saved
}
