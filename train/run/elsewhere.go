package run

import (
	"maps"
	"slices"
	"time"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/logging/history"
	"github.com/ppotui/ppotui/train/rundir"
)

// Observer follows a run whose trainer is on another host, by its files.
type Observer struct {
	dir  string
	tail *history.Tail
	// saved and notes are what the checkpoints and the journal said when the journal
	// was last written, at modified.
	saved    *protocol.Status
	notes    []protocol.Note
	modified time.Time
}

// NewObserver returns an observer that has read nothing yet.
func NewObserver(dir string) *Observer { return &Observer{dir: dir, tail: history.NewTail(dir, "")} }

// Poll returns the run as it stands. Once no trainer holds it, that is what [Inspect] gives.
func (o *Observer) Poll() (*history.Run, error) {
	address, err := rundir.ReadAddress(o.dir)
	if held, _ := rundir.Held(o.dir); !held || err != nil {
		return Inspect(o.dir, true)
	}
	if modified := rundir.Modified(o.dir); o.saved == nil || !modified.Equal(o.modified) {
		onDisk, err := Inspect(o.dir, false)
		if err != nil {
			return nil, err
		}
		o.saved = onDisk.Status
		o.notes = readJournal(o.dir)
		o.modified = modified
	}

	o.tail.Poll() // A file that is being written may end within a record.
	run := o.tail.Run()
	for _, note := range o.notes {
		run.AddNote(&note)
	}
	for _, tag := range slices.Sorted(maps.Keys(run.Curves)) {
		run.Metrics.Add(tag, run.Curves[tag].Value())
	}
	run.Status = liveStatus(*o.saved, run, address)
	return run, nil
}

// liveStatus brings the status of a run's newest checkpoint up to its curves.
func liveStatus(s protocol.Status, run *history.Run, trainer rundir.Address) *protocol.Status {
	s.Host, s.PID = trainer.Host, trainer.PID
	if step := run.Clock.LastStep(); step > s.Step {
		s.Step = step
		s.Trained = time.Duration(run.Clock.Value() * float64(time.Second))
	}
	if recent := run.Curves[protocol.TagReturn100]; recent != nil {
		s.Return = recent.Value()
	}
	if run.Curves[protocol.TagRating] != nil {
		s.SelfPlay = nil
		for _, tag := range append(protocol.RateTags(protocol.SelfPlayGroup), protocol.TagRating) {
			s.SelfPlay.Add(tag, run.Curves[tag].Value())
		}
	}
	if sps := run.Curves[protocol.TagSPS]; sps != nil {
		s.SPS = sps.Value()
	}
	switch {
	case trainer.Paused:
		s.State = protocol.Paused
	case s.Step >= s.Timeline.Now.LastStep():
		s.State = protocol.Finishing
	default:
		s.State = protocol.Training
	}
	return &s
}
