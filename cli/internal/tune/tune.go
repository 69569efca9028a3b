// Package tune searches for better settings than a baseline's, within a budget of wall time.
//
// A [Request] makes a [Plan], which a [Tuning] stores and carries out. It trains trials that package
// strategy chooses and prunes, and then confirms the leaders and the baseline in a sweep.
package tune

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/ppotui/ppotui/cli/internal/devices"
	"github.com/ppotui/ppotui/cli/internal/supervisor"
	"github.com/ppotui/ppotui/cli/internal/sweep"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/secret"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/rundir"
)

// Tuning is a plan in a directory that this process alone may write.
type Tuning struct {
	dir *rundir.Dir
	// Warning, if not empty, is what its user should know before it trains.
	Warning string
	// began is when the budget would have begun, had it been spent without a break.
	began   time.Time
	devices *devices.Pool

	// storing keeps an older progress from being written over a newer one.
	storing sync.Mutex

	mu  sync.Mutex
	now Progress
	// confirmation is the sweep that is training, if one is.
	confirmation *sweep.Sweep
}

// Create stores a plan in dir, or in a directory named for it if dir is "". Its budget counts from began.
func Create(p *Plan, dir string, began time.Time) (*Tuning, error) {
	if dir == "" {
		dir = supervisor.NewDirectory("tune", p.Env(), p.baseline.ExpName)
	}
	first := Progress{Format: fileFormat, Plan: *p, Phase: Searching, Round: 1}
	locked, err := supervisor.Create(filepath.Clean(dir), []string{bestFile, trialsFile, trialsDir, confirmationDir})
	if err != nil {
		return nil, err
	}
	first.Dir = locked.Path()
	t := &Tuning{dir: locked, began: began, now: first}
	err = t.store()
	if err == nil {
		err = t.RenewSecrets(p.Secrets())
	}
	if err != nil {
		t.Close()
		return nil, err
	}
	t.shareFiles()
	return t, nil
}

// Open takes the tuning in a directory, or in the one of that name under runs/.
func Open(typed string) (*Tuning, error) {
	dir, _ := supervisor.Locate(typed)
	switch {
	case rundir.IsSweep(dir):
		return nil, usage.Errorf("%s is a sweep, not a tuning; go on with `ppotui sweep %s`", dir, format.ShellPath(dir))
	case rundir.IsRun(dir):
		return nil, usage.Errorf("%s is a run, not a tuning; search from its settings with `ppotui tune --config %s`",
			dir, format.ShellPath(filepath.Join(dir, rundir.ConfigFile)))
	case !rundir.IsTuning(dir):
		return nil, usage.Errorf("there is no tuning at %s; check the path, or start one with ppotui tune --env ID", typed)
	}
	locked, err := supervisor.Open(dir)
	if err != nil {
		return nil, err
	}
	stored, err := Read(dir)
	if err != nil {
		locked.Close()
		return nil, err
	}
	stored.Live = false // The lock was this process's own.
	stored.markStopped()
	t := &Tuning{dir: locked, began: time.Now().Add(-stored.Spent), now: *stored}
	t.adoptSecrets(secret.Read(dir))
	t.shareFiles()
	return t, nil
}

// shareFiles has every run read the tuning's own copy of a map, a model or a checkpoint.
func (t *Tuning) shareFiles() {
	baseline := &t.now.Plan.baseline
	local, err := t.dir.ShareFiles(baseline)
	baseline.Local = local
	if err != nil {
		t.Warning = fmt.Sprintf("%v; leave that file as it is until the tuning is done", err)
	}
}

// Secrets returns the credentials of the plan's environment.
func (p *Plan) Secrets() secret.Values { return p.baseline.Secrets() }

func (t *Tuning) adoptSecrets(secrets secret.Values) {
	baseline := &t.now.Plan.baseline
	baseline.Local = baseline.Local.With(settings.Local{Secrets: secrets})
}

// RenewSecrets replaces the tuning's credentials. Where no file can be private, it goes on without one.
func (t *Tuning) RenewSecrets(secrets secret.Values) error {
	t.adoptSecrets(secrets)
	err := secret.Write(t.Dir(), t.now.Plan.Secrets())
	if errors.Is(err, secret.ErrNotPrivate) {
		t.Warning = fmt.Sprintf("the credentials are not stored (%v); %s", err, t.repeatAdvice())
		return nil
	}
	return err
}

// CheckSecrets refuses a tuning that lacks a credential, unless it is done.
func (t *Tuning) CheckSecrets() error {
	if _, err := t.now.Plan.baseline.ActualEnvArgs(); err != nil && t.now.Phase != Done {
		return usage.Errorf("the environment needs a credential, and the tuning's %s is missing or is another user's; %s",
			secret.File, t.repeatAdvice())
	}
	return nil
}

func (t *Tuning) repeatAdvice() string {
	return "to go on, repeat the first command with --run-dir " + format.ShellPath(t.Dir())
}

// Extend raises the budget, which counts all that has been spent. The search goes on, and a new
// confirmation takes the place of any that has begun. It must come before [Tuning.Train].
func (t *Tuning) Extend(budget time.Duration) error {
	p := &t.now
	if budget == p.Plan.Budget {
		return nil
	}
	if budget < p.Plan.Budget {
		return usage.Errorf("the tuning has a budget of %s, which can only grow; --budget is the new time in all",
			clock(p.Plan.Budget))
	}
	if p.Phase != Searching {
		needed := scaled(p.Spent+2*p.leadersTime(), 1/(1-usualShare))
		if budget < needed {
			return usage.Errorf("%s is spent, so %s leaves too little to search and to confirm again; give --budget %s or more",
				clock(p.Spent), clock(budget), clock(roundUp(needed)))
		}
		p.Phase = Searching
		p.Finalists = nil
		p.Round++
	}
	p.Plan.Budget = budget
	return t.store()
}

// Train goes on with the tuning until it is done, and then stores the results.
// Cancelling ctx, or [supervisor.Stop], saves and stops it. It may be called once.
func (t *Tuning) Train(ctx context.Context, jobs int) error {
	_, missing := os.Stat(filepath.Join(t.Dir(), bestFile))
	if first := t.Progress(); first.Phase == Done && !first.Training && missing == nil {
		return nil // The user may have edited the results since.
	}
	t.change(func(p *Progress) {
		p.Training = true
		p.Problem = ""
	})
	ctx, end := supervisor.Start(ctx, t.dir, func() { _ = t.store() }) // The last store reports a failure.
	budget := t.now.Plan.Budget
	withinBudget, cancel := context.WithDeadline(ctx, t.began.Add(budget-stoppingTime(budget)))
	defer cancel()

	err := t.trainPhases(withinBudget, jobs)
	end()
	if errors.Is(withinBudget.Err(), context.DeadlineExceeded) {
		t.change(func(p *Progress) { p.Phase = Done })
	}
	if last := t.Progress(); err == nil && last.Phase == Done && len(last.ranked()) == 0 {
		err = errors.New("no trial finished with a score within the budget; " + trialsFile + " says why")
	}
	err = cmp.Or(err, t.storeResults())
	t.change(func(p *Progress) {
		p.Training = false
		if err != nil {
			p.Problem = err.Error()
		}
	})
	return cmp.Or(err, t.store())
}

func (t *Tuning) trainPhases(ctx context.Context, jobs int) error {
	if t.Progress().Phase == Searching {
		if err := t.search(ctx, jobs); err != nil || ctx.Err() != nil {
			return err
		}
		left := timeLeft(ctx)
		t.change(func(p *Progress) { p.chooseFinalists(jobs, left) })
		if err := t.store(); err != nil {
			return err
		}
	}
	if t.Progress().Phase == Confirming {
		return t.confirm(ctx, jobs)
	}
	return nil
}

// timeLeft takes a context that has the budget's deadline.
func timeLeft(ctx context.Context) time.Duration {
	deadline, _ := ctx.Deadline()
	return time.Until(deadline)
}

// change calls a function that has the tuning's progress to itself.
func (t *Tuning) change(edit func(p *Progress)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	edit(&t.now)
}

// Progress returns the tuning as it stands. It may be called while it trains.
func (t *Tuning) Progress() *Progress {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.now.Phase != Done || t.now.Training {
		t.now.Spent = time.Since(t.began)
	}
	if t.confirmation != nil {
		t.now.adoptRuns(t.confirmation.Progress())
	}
	p := t.now // Within trials and finalists, slices are only replaced or appended to.
	p.Trials = slices.Clone(p.Trials)
	p.Finalists = slices.Clone(p.Finalists)
	return &p
}

// store writes the progress so far, for viewers and for a later pass.
func (t *Tuning) store() error {
	t.storing.Lock()
	defer t.storing.Unlock()
	data, err := json.Marshal(t.Progress())
	if err != nil {
		return err
	}
	return t.writeFile(rundir.TuningFile, append(data, '\n'))
}

func (t *Tuning) writeFile(name string, data []byte) error {
	if err := t.dir.Verify(); err != nil {
		return err
	}
	return rundir.WriteFile(filepath.Join(t.Dir(), name), data)
}

// Dir returns the tuning's directory.
func (t *Tuning) Dir() string { return t.dir.Path() }

// Close lets another process take the tuning.
func (t *Tuning) Close() { t.dir.Close() }
