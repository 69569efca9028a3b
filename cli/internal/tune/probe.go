package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"github.com/ppotui/ppotui/cli/internal/child"
	"github.com/ppotui/ppotui/cli/internal/devices"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/session"
)

// speed is how fast the baseline trains.
type speed struct {
	stepsPerSecond float64
	// overhead is what a run takes to start, and for its final evaluation.
	overhead time.Duration
}

// timeFor returns how long a run of some steps takes.
func (s speed) timeFor(steps int64) time.Duration {
	const longest = 1e7 // seconds, so that multiples of it fit a duration
	return s.overhead + time.Duration(min(float64(steps)/s.stepsPerSecond, longest)*float64(time.Second))
}

// stepsIn is the inverse of timeFor.
func (s speed) stepsIn(d time.Duration) int64 {
	return int64((d - s.overhead).Seconds() * s.stepsPerSecond)
}

// Fit trains the baseline for a moment, as many times at once as there are jobs, and sizes the runs by
// its speed. It refuses a budget that is too small for a search. began is when the budget began.
func (p *Plan) Fit(ctx context.Context, jobs int, began time.Time) error {
	measured, err := p.measure(ctx, jobs)
	if err != nil {
		return err
	}
	return p.fitTo(measured, jobs, time.Since(began))
}

func (p *Plan) measure(ctx context.Context, jobs int) (speed, error) {
	scratch, err := os.MkdirTemp("", "ppotui-speed-")
	if err != nil {
		return speed{}, fmt.Errorf("measuring the speed: %w", err)
	}
	defer os.RemoveAll(scratch)
	p.Steps = p.baseline.TotalTimesteps
	config, err := p.runConfig(p.baselineValues())
	if err != nil {
		return speed{}, err
	}
	config.TrackWandB = false
	pool, err := devices.Open(p.Device)
	if err != nil {
		return speed{}, err
	}

	window := min(max(p.Budget/100, time.Second/4), 10*time.Second)
	timeout := p.Budget / fewestRunsInTurn
	probing, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	speeds, failures := make([]speed, jobs), make([]error, jobs)
	var probes sync.WaitGroup
	for i := range jobs {
		probes.Go(func() {
			speeds[i], failures[i] = probe(probing, config, pool, filepath.Join(scratch, strconv.Itoa(i)), window)
		})
	}
	probes.Wait()
	if ctx.Err() != nil {
		return speed{}, session.ErrInterrupted
	}

	var sum speed
	measured := 0
	for _, s := range speeds {
		if s.stepsPerSecond > 0 {
			sum.stepsPerSecond += s.stepsPerSecond
			sum.overhead += s.overhead
			measured++
		}
	}
	failure := cmp.Or(failures...)
	switch {
	case measured > 0:
		return speed{sum.stepsPerSecond / float64(measured), sum.overhead / time.Duration(measured)}, nil
	case failure != nil && probing.Err() == nil:
		return speed{}, errors.New("the baseline cannot train: " + failure.Error())
	}
	return speed{}, usage.Errorf("a budget of %s is too small: the first update, of %s steps, did not end in %s; "+
		"give a far larger --budget, or a smaller batch with --num-steps or --num-envs",
		clock(p.Budget), format.Count(config.BatchSize()), clock(timeout))
}

// probe trains until it has done so for a window of time. Its speed is zero if no update has ended.
func probe(
	ctx context.Context, config settings.Config, pool *devices.Pool, dir string, window time.Duration,
) (speed, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var s speed
	var steps int64
	var episodeLength float64
	began := time.Now()
	work := child.Assignment{Config: config, Dir: dir, Patience: stopPatience}
	_, err := work.Train(ctx, pool, func(update child.Update) {
		if sps := update.Metrics.Get(protocol.TagSPS); sps > 0 {
			s.stepsPerSecond = sps
			steps = update.Step
		}
		if length := update.Metrics.Get(protocol.TagLength); length > episodeLength {
			episodeLength = length
		}
		if steps > 0 && s.timeFor(steps) >= window {
			stop()
		}
	})
	if steps == 0 {
		return speed{}, err
	}

	if steps < config.LastStep() { // Its final evaluation was yet to come.
		episodeLength = cmp.Or(episodeLength, float64(steps)/float64(config.NumEnvs))
		s.overhead = s.timeFor(int64(episodeLength)*int64(config.NumEvalRuns)) + max(time.Since(began)-s.timeFor(steps), 0)
	} else {
		s.overhead = max(time.Since(began)-s.timeFor(steps), 0)
	}
	return s, nil
}
