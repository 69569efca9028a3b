package sweep

import (
	"context"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"github.com/ppotui/ppotui/cli/internal/devices"
	"github.com/ppotui/ppotui/cli/internal/supervisor"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/rundir"
)

// Sweep is a plan in a directory that this process alone may write.
type Sweep struct {
	Plan *Plan
	dir  *rundir.Dir
	// Warning, if not empty, is what its user should know before it trains.
	Warning string
	// Patience is as in [child.Assignment].
	Patience time.Duration
	devices  *devices.Pool

	mu sync.Mutex
	// runs are in the order of training: every combination gets a seed before any
	// gets the next, so that an unfinished sweep compares like with like.
	runs []Run
	// began is when this process took the sweep, and trained counts the steps since.
	began   time.Time
	trained int64
	// earlier is how long the passes before this one took.
	earlier time.Duration
}

// Create stores a plan in dir, or in a directory named for it if dir is "".
func Create(p *Plan, dir string) (*Sweep, error) {
	if dir == "" {
		dir = supervisor.NewDirectory("sweep", p.SharedEnv(), p.Combinations[0].config.ExpName)
	}
	dir = filepath.Clean(dir)

	names := []string{recordFile, summaryFile, runsFile}
	for _, c := range p.Combinations {
		names = append(names, c.Name)
	}
	locked, err := supervisor.Create(dir, names)
	if err != nil {
		return nil, err
	}
	s := newSweep(p, locked)
	err = p.write(dir)
	if err == nil {
		err = s.keepSecrets()
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	s.storeFiles()
	return s, nil
}

// Open takes the sweep in a directory, or in the one of that name under runs/.
func Open(dir string) (*Sweep, error) {
	inRoot := filepath.Join(rundir.Root, dir)
	switch {
	case rundir.IsSweep(dir):
		dir = filepath.Clean(dir)
	case rundir.IsSweep(inRoot):
		dir = inRoot
	case rundir.IsTuning(dir):
		return nil, usage.Errorf("%s is a tuning, not a sweep; go on with `ppotui tune %s`", dir, format.ShellPath(dir))
	case rundir.IsRun(dir):
		return nil, usage.Errorf("%s is a run, not a sweep; go on with `ppotui resume %s`", dir, format.ShellPath(dir))
	default:
		return nil, usage.Errorf("there is no sweep at %s; check the path, or start one with ppotui sweep --env ID", dir)
	}
	p, err := ReadPlan(dir)
	if err != nil {
		return nil, err
	}
	locked, err := supervisor.Open(dir)
	if err != nil {
		return nil, err
	}
	s := newSweep(p, locked)
	s.storeFiles()
	return s, nil
}

func newSweep(p *Plan, dir *rundir.Dir) *Sweep {
	runs := p.runsIn(dir.Path())
	return &Sweep{Plan: p, dir: dir, runs: runs, began: time.Now(), earlier: readRecord(dir.Path()).Elapsed}
}

// runsIn returns the plan's runs in the order of training, as far as they have got in a sweep's directory.
func (p *Plan) runsIn(dir string) (runs []Run) {
	for _, seed := range p.Seeds {
		for i := range p.Combinations {
			c := &p.Combinations[i]
			r := Run{Combination: c, Seed: seed, Name: filepath.Join(c.Name, fmt.Sprint("seed-", seed)), State: Waiting}
			r.Dir = filepath.Join(dir, r.Name)
			r.inspect()
			runs = append(runs, r)
		}
	}
	return runs
}

// RankBy changes the sweep's measure, for later passes too. It must come before [Sweep.Train].
func (s *Sweep) RankBy(m Measure) error {
	if m == s.Plan.RankBy {
		return nil
	}
	// Results can be ranked where their environment cannot be made, as on a machine without its Python.
	hasFigure := map[*Combination]bool{}
	for _, r := range s.runs {
		if isFinite(r.evaluation.Get(m.Tag())) {
			hasFigure[r.Combination] = true
		}
	}
	var unproven []*Combination
	for _, c := range s.Plan.all() {
		if !hasFigure[c] {
			unproven = append(unproven, c)
		}
	}
	s.awaitOrphans(context.Background())
	if err := m.check(unproven); err != nil {
		return err
	}
	if err := m.absentFrom(s.Progress()); err != nil {
		return err
	}
	s.Plan.RankBy = m
	return s.rewritePlan()
}

// rewritePlan stores a plan that has changed.
func (s *Sweep) rewritePlan() error {
	if err := s.keepSecrets(); err != nil { // A plan of format 1 is about to lose its own.
		return err
	}
	return s.Plan.write(s.Dir())
}

// Dir returns the sweep's directory.
func (s *Sweep) Dir() string { return s.dir.Path() }

// Close lets another process take the sweep.
func (s *Sweep) Close() { s.dir.Close() }
