package sweep

import (
	"fmt"
	"hash/crc32"
	"math"
	"os"
	"slices"
	"time"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/train/run"
	"github.com/ppotui/ppotui/train/rundir"
)

// State is how a run stands in this process's pass over the sweep.
type State string

// The states. A run that failed or was stopped in an earlier pass is waiting again.
const (
	Waiting  State = "waiting"
	Running  State = "running"
	Finished State = "finished"
	Stopped  State = "stopped"
	Failed   State = "failed"
)

// Ended reports whether this pass is done with a run in the state.
func (s State) Ended() bool { return s != Waiting && s != Running }

// Run is one seed of one combination.
type Run struct {
	Combination *Combination
	Seed        int64
	// Name is the path from the sweep's directory to Dir.
	Name, Dir string

	State State
	Step  int64
	// evaluation is the final policy's, and nil until the run has finished.
	evaluation protocol.Metrics
	// Trained is the time of training, as of the last checkpoint.
	Trained time.Duration
	// Error says why it failed.
	Error string

	// extendTo is the next total of steps for a run that has ended short of its plan's, and otherwise 0.
	extendTo int64
	// warnings are its trainer's in this pass, and edited names the settings that are not as planned.
	warnings, edited []string
	// code is a checksum of each Python file that the run has on record, by its file or its module.
	code map[string]uint32
}

// config returns the settings that the plan gives the run.
func (r *Run) config() settings.Config {
	c := r.Combination.config
	c.Seed = r.Seed
	return c
}

// inspect reads how far the run has got from its directory. It has finished
// only once its last policy has been evaluated.
func (r *Run) inspect() {
	r.extendTo = 0
	found, err := run.Inspect(r.Dir, false)
	if err != nil {
		return // It has not begun, or its trainer will say what is wrong.
	}
	r.Step, r.Trained = found.Status.Step, found.Status.Trained
	if actual, err := rundir.ReadConfig(r.Dir); err == nil {
		actual.Schedule = r.Combination.withoutExtensions(actual.Schedule)
		r.edited = Differences(r.config(), actual)
		r.code = checksums(actual.Local.Records)
	}
	if r.Step < found.Status.Timeline.Now.LastStep() {
		return
	}
	metrics := run.EvaluationAt(r.Dir, r.Step)
	nextTotal := r.Combination.totalAfter(r.Step)
	switch {
	case metrics == nil:
	case !isFinite(metrics.Get(protocol.TagEvalReturn)):
		r.State = Failed
		r.Error = "the final evaluation's return is not finite"
	case nextTotal > 0:
		r.extendTo = nextTotal
	default:
		r.State = Finished
		r.evaluation = metrics
	}
}

// checksums returns the checksum of each of some files that can be read, under the same keys.
func checksums(paths map[string]string) map[string]uint32 {
	sums := map[string]uint32{}
	for key, path := range paths {
		if contents, err := os.ReadFile(path); err == nil {
			sums[key] = crc32.ChecksumIEEE(contents)
		}
	}
	return sums
}

// Evaluation returns the metrics of the final policy's evaluation, or nil until the run has finished.
func (r *Run) Evaluation() protocol.Metrics { return r.evaluation }

// finalReturn is the final policy's mean evaluation return, and NaN until the run has finished.
func (r *Run) finalReturn() float64 { return r.evaluation.Get(protocol.TagEvalReturn) }

// String says what has become of the run.
func (r *Run) String() string {
	switch r.State {
	case Finished:
		return fmt.Sprintf("%s finished with a return of %s", r.Name, format.Number(r.finalReturn()))
	case Failed:
		return fmt.Sprintf("%s failed: %s", r.Name, format.Printable(r.Error))
	default:
		return fmt.Sprintf("%s %s at step %s", r.Name, r.State, format.Count(r.Step))
	}
}

// Progress is a sweep at one moment.
type Progress struct {
	Plan *Plan
	Dir  string
	Runs []Run
	// Share is how much of the steps is trained, or lost to a failure.
	Share float64
	// Elapsed is how long this pass has taken. Left estimates the rest, and is 0 until it can.
	Elapsed, Left time.Duration
	// Live says that a process has the sweep, and Crashed that the last one was killed. Problem
	// says why that one could not store the results, if it could not. Only an [Observer] sets them.
	Live, Crashed bool
	Problem       string
}

// Progress returns the sweep as it stands. It may be called while it trains.
func (s *Sweep) Progress() *Progress {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := &Progress{Plan: s.Plan, Dir: s.Dir(), Runs: slices.Clone(s.runs), Elapsed: time.Since(s.began)}
	var left float64
	p.Share, left = p.work()
	if s.trained > 0 {
		p.Left = time.Duration(min(float64(p.Elapsed)*left/float64(s.trained), math.MaxInt64/2))
	}
	return p
}

// work returns the sweep's Share, and the steps that this pass has yet to train.
func (p *Progress) work() (share, left float64) {
	var total, postponed float64
	for i := range p.Runs {
		r := &p.Runs[i]
		last := r.Combination.lastStep()
		remaining := float64(max(last-r.Step, 0))
		total += float64(last)
		if !r.State.Ended() {
			left += remaining
		} else if r.State == Stopped {
			postponed += remaining
		}
	}
	return 1 - (left+postponed)/total, left
}

// Count returns how many runs are in a state.
func (p *Progress) Count(state State) (n int) {
	for i := range p.Runs {
		if p.Runs[i].State == state {
			n++
		}
	}
	return n
}

// Ended returns how many runs this pass is done with.
func (p *Progress) Ended() int { return len(p.Runs) - p.Count(Waiting) - p.Count(Running) }

// State is Finished if every run has, Failed if all the others have failed, and otherwise Stopped.
func (p *Progress) State() State {
	finished := p.Count(Finished)
	switch len(p.Runs) {
	case finished:
		return Finished
	case finished + p.Count(Failed):
		return Failed
	}
	return Stopped
}

// Standing is [Progress.State] in the words for a run, which also tell of a sweep that is training or has crashed.
func (p *Progress) Standing() protocol.State {
	state := p.State()
	switch {
	case p.Live:
		return protocol.Training
	case state == Finished:
		return protocol.Finished
	case state == Failed:
		return protocol.Failed
	case p.Crashed:
		return protocol.Crashed
	}
	return protocol.Stopped
}
