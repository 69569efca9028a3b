// Package protocol is all that the trainer and its viewers know of each other:
// events and commands, as plain data.
package protocol

import (
	"math"
	"time"

	"github.com/ppotui/ppotui/internal/settings"
)

// Event is something that the trainer tells its subscribers. They share it, so
// nobody changes one after it is published.
type Event interface{ isEvent() }

func (*Started) isEvent() {}
func (*Status) isEvent()  {}
func (*Update) isEvent()  {}
func (*Note) isEvent()    {}
func (*Done) isEvent()    {}

// Started says that the run goes on from Step, and that whatever was logged
// after that step no longer counts.
type Started struct {
	Step int64
	// Fresh says that the run directory has no earlier history.
	Fresh bool
	// Curves, if not empty, is where the history up to Step is to be copied
	// from, because the run directory holds none or another.
	Curves   string
	Settings settings.Config
}

// State is what a run is doing.
type State string

// The states.
const (
	Training State = "training"
	Paused   State = "paused"
	// Finishing is the final evaluation.
	Finishing State = "finishing"
	Finished  State = "finished"
	Stopped   State = "stopped"
	Failed    State = "failed"
)

// Status is the run as it stands.
type Status struct {
	State State
	Step  int64
	// Trained is the time spent training, without pauses.
	Trained time.Duration
	// SPS is the recent rate, CollectShare the part of that time that went on
	// rollouts, and CPU the number of cores in use.
	SPS, CollectShare, CPU float64
	// Return is the mean of the last 100 episodes, and Eval and BestEval are
	// evaluations' means. Each is NaN until there is one.
	Return, Eval, BestEval float64
	Evaluating             bool

	// Settings are those in force, with the learning rate as it is now. Edited
	// names those that have changed since step 0.
	Settings settings.Config
	Edited   []string

	RunDir, Device string
	Workers, PID   int
}

// Remaining estimates the training time that is left, if it can.
func (s *Status) Remaining() (time.Duration, bool) {
	seconds := float64(s.Settings.LastStep()-s.Step) / s.SPS
	if s.SPS <= 0 || seconds*float64(time.Second) >= math.MaxInt64 {
		return 0, false
	}
	return time.Duration(seconds * float64(time.Second)), true
}

// Update reports on the updates since the last report.
type Update struct {
	Step       int64
	Time       time.Time
	Trained    time.Duration
	Metrics    Metrics
	Histograms []Histogram
}

// NoteKind is what a [Note] is about.
type NoteKind string

// The kinds of note.
const (
	NoteStart      NoteKind = "start"
	NoteEdit       NoteKind = "edit"
	NoteCheckpoint NoteKind = "checkpoint"
	NoteEval       NoteKind = "eval"
	NoteWarning    NoteKind = "warning"
	NoteInfo       NoteKind = "info"
	NoteEnd        NoteKind = "end"
)

// Note is something that happened, and a line of the run's journal.
type Note struct {
	Kind NoteKind  `json:"event"`
	Step int64     `json:"step"`
	Time time.Time `json:"time"`
	// Trained is the training time up to Step.
	Trained time.Duration `json:"trained_ns,omitempty"`
	Text    string        `json:"text"`

	// Path is the checkpoint that was saved, or the older one that was evaluated.
	Path string `json:"path,omitempty"`
	// Changes are an edit's. Scheduled says that the schedule already held them.
	Changes   []settings.Change `json:"changes,omitempty"`
	Scheduled bool              `json:"scheduled,omitempty"`
	// Schedule is the whole schedule, as it stands at a start.
	Schedule []settings.Edit `json:"schedule,omitempty"`
	// State is how the trainer ended.
	State State `json:"state,omitempty"`

	// Metrics and Histograms are an evaluation's.
	Metrics    Metrics     `json:"metrics,omitempty"`
	Histograms []Histogram `json:"-"`
}

// Warning returns a note that something is wrong.
func Warning(step int64, text string) *Note {
	return &Note{Kind: NoteWarning, Step: step, Time: time.Now(), Text: text}
}

// Done is the trainer's last event.
type Done struct {
	// State is Finished, Stopped or Failed.
	State State
	Step  int64
	// Metrics holds the whole run's SPS, the last 100 episodes' return, and the
	// latest evaluation.
	Metrics Metrics
	Trained time.Duration
	RunDir  string
	// Error says what went wrong, if anything did.
	Error string
}
