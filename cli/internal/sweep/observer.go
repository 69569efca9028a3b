package sweep

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/ppotui/ppotui/cli/internal/supervisor"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/rundir"
)

// recordFile is for viewers. No result depends on it, so it may be lost.
const recordFile = "progress.json"

// record is what the latest pass over a sweep knows, and the runs' own directories do not.
type record struct {
	// Elapsed is that of all passes.
	Elapsed time.Duration `json:"elapsed_ns"`
	Left    time.Duration `json:"left_ns"`
	// Training is true until the pass has ended.
	Training bool   `json:"training"`
	Problem  string `json:"problem,omitempty"`
	// Runs has those that are not waiting, by name.
	Runs map[string]runRecord `json:"runs"`
}

type runRecord struct {
	State    State    `json:"state"`
	Step     int64    `json:"step"`
	Error    string   `json:"error,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// writeRecord tells viewers how the sweep stands. problem is why its results could not be stored, or nil.
func (s *Sweep) writeRecord(ended bool, problem error) {
	p := s.Progress()
	now := record{Elapsed: s.earlier + p.Elapsed, Left: p.Left, Training: !ended, Runs: map[string]runRecord{}}
	if problem != nil {
		now.Problem = problem.Error()
	}
	for i := range p.Runs {
		if r := &p.Runs[i]; r.State != Waiting {
			now.Runs[r.Name] = runRecord{State: r.State, Step: r.Step, Error: r.Error, Warnings: r.warnings}
		}
	}
	data, _ := json.Marshal(now) // It is all strings and integers.
	if s.dir.Verify() == nil {
		_ = rundir.WriteFile(filepath.Join(s.Dir(), recordFile), data) // The next one may do better.
	}
}

func readRecord(dir string) record {
	var r record
	data, _ := os.ReadFile(filepath.Join(dir, recordFile)) // Without it, the runs speak for themselves.
	if json.Unmarshal(data, &r) != nil {
		return record{}
	}
	return r
}

// Observer follows a sweep through its files, whether or not some process is training it. It writes nothing.
type Observer struct {
	dir string

	// plan and runs are as they were when the plan's file had planTime, and the sweep was live or not.
	plan     *Plan
	runs     []Run
	planTime time.Time
	live     bool
	// recorded is each run's state in the record, when the run was last inspected.
	recorded map[string]State
}

// NewObserver returns an observer of the sweep in a directory.
func NewObserver(dir string) *Observer { return &Observer{dir: dir} }

// Poll returns the sweep as it stands. Its Plan is a new one whenever a pass has begun or ended.
func (o *Observer) Poll() (*Progress, error) {
	live := supervisor.IsLive(o.dir) // It comes first, so that the record of a pass that is over is its last.
	now := readRecord(o.dir)
	stat, err := os.Stat(filepath.Join(o.dir, planFile))
	if err != nil {
		return nil, usage.Errorf("reading the sweep: %w", err)
	}
	reread := o.plan == nil || live != o.live || !stat.ModTime().Equal(o.planTime)
	if reread {
		plan, err := ReadPlan(o.dir)
		if err != nil {
			return nil, err
		}
		*o = Observer{
			dir: o.dir, plan: plan, runs: plan.runsIn(o.dir), planTime: stat.ModTime(), live: live,
			recorded: map[string]State{},
		}
	}
	for i := range o.runs {
		r := &o.runs[i]
		state := now.Runs[r.Name].State
		if !reread && state != o.recorded[r.Name] {
			r.inspect()
		}
		o.recorded[r.Name] = state
	}

	p := &Progress{
		Plan: o.plan, Dir: o.dir, Runs: slices.Clone(o.runs), Elapsed: now.Elapsed,
		Live: live, Crashed: now.Training && !live, Problem: now.Problem,
	}
	if live {
		p.Left = now.Left
	}
	for i := range p.Runs {
		p.Runs[i].adopt(now.Runs[p.Runs[i].Name], live)
	}
	p.Share, _ = p.work()
	return p, nil
}

// adopt adds what a pass has recorded of a run to what its directory shows.
func (r *Run) adopt(recorded runRecord, live bool) {
	r.warnings = recorded.Warnings
	switch {
	case r.State != Waiting:
	case recorded.State == Failed:
		r.State = Failed
		r.Error = recorded.Error
	case recorded.State == Running && live:
		r.State = Running
		r.Step = recorded.Step
	case r.Step > 0 && !live:
		r.State = Stopped
	}
}
