// Package protocol is all that the trainer and its viewers know of each other:
// events and commands, as plain data.
package protocol

import (
	"image"
	"math"
	"slices"
	"time"

	"github.com/ppotui/ppotui/envs"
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
func (*Frame) isEvent()   {}

// Started says that the run goes on from Step, and that whatever was logged
// after that step no longer counts.
type Started struct {
	Step int64
	// Fresh says that the run directory has no earlier history.
	Fresh bool
	// Curves, if not empty, is where the history up to Step is to be copied
	// from, because the run directory holds none or another.
	Curves string
	// Late are the evaluations up to Step that are still to come.
	Late     []LateEvaluation
	Settings settings.Config
}

// LateEvaluation is an evaluation that a kill or a stop cut short, and that is made again.
type LateEvaluation struct {
	Step int64
	// Charted says that it had already reached the event files.
	Charted bool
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
	// Crashed is a run whose trainer ended without recording why.
	Crashed State = "crashed"
)

// Live reports whether a trainer is at work on a run in this state.
func (s State) Live() bool { return s == Training || s == Paused || s == Finishing }

// Finding is a problem with a run's health.
type Finding struct {
	Problem string `json:"problem"`
	// Fix is the edit that addresses it. It has no name if no edit can, and Problem
	// then says what to do.
	Fix settings.Assignment `json:"fix"`
}

// GPULoad is how much of a GPU is in use, by all processes.
type GPULoad struct {
	// Busy is a share of the time, or negative if it is not known, as under MIG.
	Busy float64
	// Used and Total are bytes.
	Used, Total float64
}

// Activity is something that may keep a trainer busy for long.
type Activity string

// The activities. An evaluation counts episodes, and the others steps.
const (
	WarmingUp  Activity = "warming up"
	Collecting Activity = "collecting"
	Evaluating Activity = "evaluating"
)

// Progress is how far an activity has come.
type Progress struct {
	Activity    Activity
	Done, Total int64
}

// Status is the run as it stands.
type Status struct {
	State State
	Step  int64
	// Trained is the time spent training, without pauses.
	Trained time.Duration
	// Imported counts the steps that another trainer took, whose time is not in Trained.
	Imported int64
	// SPS is the recent rate, CollectShare the part of that time that went on
	// rollouts, and CPU the number of cores in use.
	SPS, CollectShare, CPU float64
	// Return is the mean of the last 100 episodes, and BestEval the highest mean
	// of an evaluation. Each is NaN until there is one.
	Return, BestEval float64
	// SelfPlay is empty unless the run trains that way. It holds the rating, and the rates of recent
	// wins, draws and losses, by their tags.
	SelfPlay Metrics
	// Evaluation holds the latest evaluation's metrics.
	Evaluation Metrics
	Evaluating bool
	// Progress is nil unless an activity has kept the status from changing for a second.
	Progress *Progress

	// Timeline holds the settings in force, without the schedule. Edited names
	// those that have changed since step 0.
	Timeline settings.Timeline
	Edited   []string
	Health   []Finding

	// Device is where the network trains. GPU is nil unless that is a GPU whose load is known.
	Device              string
	GPU                 *GPULoad
	RunDir              string
	Workers, Ranks, PID int
	// Host is "" unless the trainer is on another host, and is known only by its files.
	Host string
}

// Settings returns the settings in force, with the learning rate as it is now.
func (s *Status) Settings() settings.Config { return s.Timeline.At(s.Step) }

// Summary returns what the run has come to.
func (s *Status) Summary() *Done {
	done := &Done{State: s.State, Step: s.Step, Trained: s.Trained, RunDir: s.RunDir}
	done.Metrics = slices.Clone(s.Evaluation)
	if !math.IsNaN(s.Return) {
		done.Metrics.Add(TagReturn100, s.Return)
	}
	done.Metrics = append(done.Metrics, s.SelfPlay...)
	done.Metrics.Add(TagSPS, float64(s.Step-s.Imported)/s.Trained.Seconds())
	return done
}

// Remaining estimates the training time that is left, if it can.
func (s *Status) Remaining() (time.Duration, bool) {
	seconds := float64(s.Timeline.Now.LastStep()-s.Step) / s.SPS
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
	NoteNetwork    NoteKind = "network"
	NoteEnv        NoteKind = "environment"
	NoteEdit       NoteKind = "edit"
	NoteCheckpoint NoteKind = "checkpoint"
	NoteEval       NoteKind = "eval"
	NoteVideo      NoteKind = "video"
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

	// Path is the checkpoint or the video that was saved, or the older checkpoint
	// that was evaluated.
	Path string `json:"path,omitempty"`
	// Changes are an edit's. Scheduled says that the schedule already held them.
	Changes   []settings.Change `json:"changes,omitempty"`
	Scheduled bool              `json:"scheduled,omitempty"`
	// Schedule is the whole schedule, as it stands at a start.
	Schedule []settings.Edit `json:"schedule,omitempty"`
	// At a rollback, Branch names where the abandoned part of the run went, and Restored
	// the branch that was returned to. Either may be empty.
	Branch   string `json:"branch,omitempty"`
	Restored string `json:"restored,omitempty"`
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

// Frame is one picture of the policy's live playback.
type Frame struct {
	// Picture, if not nil, is the environment's own frame, in place of a scene.
	Scene   envs.Scene
	Picture *image.RGBA
	// Step is the training step that the policy comes from.
	Step int64
	// These describe the episode so far.
	Length int
	Return float64
	Ended  bool
	// Commands are those of an [envs.Driven] environment.
	Commands []envs.Command
	// Game is nil unless the task is a competitive game. If it has a board, the frame has no other picture.
	Game *Game
	// Problem, if not empty, says why there is nothing to see.
	Problem string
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
	// Rescued is a new run that holds the last checkpoint, if RunDir could not take it.
	Rescued string
	// Error says what went wrong, if anything did.
	Error string
}
