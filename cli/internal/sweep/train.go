package sweep

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/ppotui/ppotui/cli/internal/child"
	"github.com/ppotui/ppotui/cli/internal/devices"
	"github.com/ppotui/ppotui/cli/internal/supervisor"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/train/session"
)

// Jobs returns how many of the plan's runs some cores can train at a time.
func (p *Plan) Jobs(cores int) int {
	workers := 1
	for i := range p.Combinations {
		workers = max(workers, p.Combinations[i].config.Workers)
	}
	return max(cores/workers, 1)
}

// OneAtATime reports whether some run needs its environment to itself.
func (p *Plan) OneAtATime() bool {
	return slices.ContainsFunc(p.all(), func(c *Combination) bool { return c.config.OneInstance })
}

// ChooseDevice settles what the runs train on, unless that has been settled or none is left to train.
// It returns a warning, or "".
func (s *Sweep) ChooseDevice() (warning string, err error) {
	if s.Plan.Device != "" || s.Progress().Count(Waiting) == 0 {
		return "", nil
	}
	var configs []*settings.Config
	for _, c := range s.Plan.all() {
		configs = append(configs, &c.config)
	}
	s.awaitOrphans(context.Background())
	s.Plan.Device, warning, err = devices.Choose(configs)
	if err != nil {
		return "", err
	}
	return warning, s.rewritePlan()
}

// Train trains the runs that have not finished, some at a time, and then stores the results.
// Cancelling ctx, or [supervisor.Stop], saves and stops them.
func (s *Sweep) Train(ctx context.Context, jobs int) error {
	ctx, end := supervisor.Start(ctx, s.dir, func() { s.writeRecord(false, nil) })
	err := s.trainWaiting(ctx, jobs)
	end()
	err = cmp.Or(err, s.writeCSV(s.Progress()))
	s.writeRecord(true, err)
	return err
}

// trainWaiting returns once no trainer is left.
func (s *Sweep) trainWaiting(ctx context.Context, jobs int) (err error) {
	queue := make(chan int, len(s.runs))
	for i, r := range s.Progress().Runs {
		if r.State == Waiting {
			queue <- i
		}
	}
	close(queue)
	if len(queue) == 0 {
		return nil
	}
	s.awaitOrphans(ctx)
	s.devices, err = devices.Open(s.Plan.Device)
	if err != nil {
		return fmt.Errorf("the sweep cannot go on: %w", err)
	}

	var group sync.WaitGroup
	for range min(jobs, len(queue)) {
		group.Go(func() {
			for i := range queue {
				if ctx.Err() == nil {
					s.train(ctx, &s.runs[i])
				}
			}
		})
	}
	group.Wait()
	return nil
}

// awaitOrphans waits for the trainers of a killed sweep, if one may still hold the environment.
func (s *Sweep) awaitOrphans(ctx context.Context) {
	if !s.Plan.OneAtATime() {
		return
	}
	for _, r := range s.Progress().Runs {
		session.AwaitExit(ctx, r.Dir, child.OrphanGrace)
	}
}

// train takes a run as far as it will go. Nothing else writes to it meanwhile.
func (s *Sweep) train(ctx context.Context, r *Run) {
	s.mu.Lock()
	r.State = Running
	s.mu.Unlock()

	ended := s.trainToNextEnd(ctx, r, r.extendTo)
	for lastTotal := r.extendTo; ended.State == Stopped && ended.extendTo > lastTotal && ctx.Err() == nil; {
		lastTotal = ended.extendTo
		ended = s.trainToNextEnd(ctx, r, lastTotal)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	*r = ended
}

// trainToNextEnd trains a run to its present total of steps, or to extendTo unless that
// is 0. It returns the run as it then stands.
func (s *Sweep) trainToNextEnd(ctx context.Context, r *Run, extendTo int64) Run {
	work := child.Assignment{Config: r.config(), Dir: r.Dir, ExtendTo: extendTo, Patience: s.Patience}
	var warnings []string
	err := s.dir.Verify()
	if err == nil {
		warnings, err = work.Train(ctx, s.devices, func(update child.Update) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.trained += max(update.Step-r.Step, 0)
			r.Step = update.Step
		})
	}

	ended := *r
	ended.State = Stopped
	ended.warnings = warnings
	if err != nil {
		ended.State = Failed
		ended.Error = err.Error()
	}
	ended.inspect()
	if ended.State == Finished { // Whatever went wrong came too late to matter.
		ended.Error = ""
	}
	return ended
}
