// Package run joins a trainer to its run directory and its logs.
//
// This package is not part of ppotui's stable API, and may change.
package run

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	_ "github.com/ppotui/ppotui/envs/builtin" // Any run may be of a built-in task.
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/ranks"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/logging"
	"github.com/ppotui/ppotui/logging/history"
	"github.com/ppotui/ppotui/logging/wandb"
	"github.com/ppotui/ppotui/train/checkpoint"
	"github.com/ppotui/ppotui/train/ppo"
	"github.com/ppotui/ppotui/train/remote"
	"github.com/ppotui/ppotui/train/rundir"
)

const (
	// These are how long a stalled disk may hold up a checkpoint, and the end.
	flushTimeout = 5 * time.Second
	closeTimeout = 15 * time.Second
)

// Run is a run that is ready to train, and holds its directory's lock.
type Run struct {
	// Hub carries the run's events. Subscribe before Train.
	Hub protocol.Hub

	trainer *ppo.Trainer
	options ppo.Options
	dir     *rundir.Dir
	pumps   []*logging.Pump
	// journal is the journal's pump, or nil if it could not be opened.
	journal *logging.Pump
	config  unwrittenConfig
	status  latestStatus
	// source is the checkpoint that the run was fine-tuned from, if it has that.
	source *checkpoint.Checkpoint
	// unrecorded are the versions of Python files that the directory has yet to get.
	unrecorded []rundir.Version
	// These are nil unless the run is served.
	feed   *history.Feed
	server *remote.Server
}

// New prepares a new run in dir, or in a directory named for it if dir is "".
// Bad settings create nothing. Unless group is nil, its other ranks must be in [ppo.Follow].
func New(c settings.Config, dir string, group *ranks.Group) (*Run, error) {
	trainer, source, err := newTrainer(c, group)
	if err != nil {
		return nil, err
	}
	return create(trainer, ppo.Options{Fresh: true, Warnings: c.PythonWarnings()}, source, dir)
}

// create gives a trainer a new directory. source is the checkpoint that init-from named, or nil.
func create(trainer *ppo.Trainer, options ppo.Options, source *checkpoint.Checkpoint, path string) (_ *Run, err error) {
	r := &Run{trainer: trainer, options: options, source: source}
	c := trainer.Config()
	if path == "" {
		r.dir, err = rundir.CreateNamed(&c, time.Now())
	} else {
		r.dir, err = rundir.Create(filepath.Clean(path))
	}
	if err != nil {
		trainer.Close()
		return nil, err
	}
	r.storeInputs()
	r.config.set(c)
	if err := r.writeConfig(); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// storeInputs gives the directory the credentials and the files that the run needs in order to go on.
func (r *Run) storeInputs() {
	c := r.trainer.Config()
	if err := r.dir.StoreSecrets(&c); err != nil {
		r.warn(err.Error() + "; give the credentials again with --env-arg when you resume")
	}
	if err := r.dir.StoreFiles(&c, r.source); err != nil {
		r.warn(err.Error() + "; leave that file as it is, since the run goes on reading it there")
	}
	r.unrecorded = rundir.NewVersions(r.Dir(), &c)
	r.options.Warnings = append(r.options.Warnings, changeWarnings(r.unrecorded)...)
}

// warn adds a warning for the trainer to give when it starts.
func (r *Run) warn(text string) { r.options.Warnings = append(r.options.Warnings, text) }

// HasSecrets reports whether the run's environment gets a credential. It must come before Train.
func (r *Run) HasSecrets() bool {
	c := r.trainer.Config()
	return c.HasSecrets()
}

// Dir returns the run directory, where it is now.
func (r *Run) Dir() string { return r.dir.Path() }

// Close releases the run. It may be called again.
func (r *Run) Close() {
	if r.server != nil {
		r.stopServing()
		r.server = nil
	}
	r.trainer.Close()
	r.dir.Close()
}

// Do has the trainer carry out a command, and waits until it has.
func (r *Run) Do(ctx context.Context, command protocol.Command) protocol.Reply {
	return r.trainer.Do(ctx, command)
}

// Mode says how a run begins and ends.
type Mode struct {
	// Paused begins it paused.
	Paused bool
	// Linger keeps it taking commands after it has finished, for as long as it
	// has clients or Keep is open.
	Linger bool
	Keep   <-chan struct{}
	// OnDemand says that the trainer was started only to take a command. Unless it
	// is then told to train, it ends when its clients have gone.
	OnDemand bool
	// Deadline, unless it is zero, is when the run is saved and stopped.
	Deadline time.Time
}

// Train trains until the run is finished, is stopped or fails. Cancelling ctx
// saves and stops it. It may be called once.
func (r *Run) Train(ctx context.Context, mode Mode) (*protocol.Done, error) {
	o := r.options
	o.Store = store{r}
	o.Publish = r.observe
	o.Linger = mode.Linger
	o.Paused = mode.Paused || mode.OnDemand && !r.trainer.Complete()
	r.dir.Claim()
	r.dir.Beat(o.Paused)
	_ = os.Remove(filepath.Join(r.Dir(), rundir.HistoryFile)) // It is about to be out of date, if it is there.

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if r.server != nil {
		go r.stopWhenUnneeded(ctx, r.server, mode, stop)
	}

	board, err := logging.OpenTensorBoard(r.Dir())
	r.pump(board, err, &o)
	journal, err := logging.OpenJournal(filepath.Join(r.Dir(), rundir.JournalFile))
	r.journal = r.pump(journal, err, &o)
	if c := r.trainer.Config(); c.TrackWandB {
		o.Ending = r.track(c.Python)
	}

	if !mode.OnDemand { // Otherwise the resume that trains on a changed file would not tell of it.
		r.recordCode()
	}

	// The heartbeat outlasts a stop, for as long as the trainer saves.
	upkeepCtx, endUpkeep := context.WithCancel(context.WithoutCancel(ctx))
	var upkeep sync.WaitGroup
	upkeep.Go(func() { r.upkeep(upkeepCtx, stop) })
	cancelDeadline := r.stopAt(mode.Deadline, stop)

	done, err := r.trainer.Run(ctx, o)
	cancelDeadline()
	endUpkeep()
	upkeep.Wait()
	_ = r.writeConfig() // The trainer has warned of the first failure, and a resume writes it.
	for _, pump := range r.pumps {
		if err := pump.Close(closeTimeout); err != nil {
			r.Hub.Publish(protocol.Warning(done.Step, err.Error()))
		}
	}
	return done, err
}

// pump starts to feed a sink. Training goes on without one that could not be opened.
func (r *Run) pump(sink logging.Sink, err error, o *ppo.Options) *logging.Pump {
	if err != nil {
		o.Warnings = append(o.Warnings, fmt.Sprintf("training without %s: %v", sink.Name(), err))
		return nil
	}
	pump := logging.StartPump(&r.Hub, sink)
	r.pumps = append(r.pumps, pump)
	return pump
}

// track starts to pass the run to Weights & Biases, and returns what ends that.
func (r *Run) track(python string) func(step int64, err error) {
	inSweep := rundir.IsStudy(filepath.Join(r.Dir(), "..", ".."))
	tracker := wandb.Start(&r.Hub, wandb.Options{RunDir: r.Dir(), InSweep: inSweep, Python: python})
	return func(step int64, err error) {
		if r.server != nil {
			// A client that is turned away waits only a moment for the trainer to go.
			defer time.AfterFunc(500*time.Millisecond, r.server.AcceptAgain).Stop()
		}
		tracker.End(step, err)
	}
}
