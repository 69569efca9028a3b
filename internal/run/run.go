// Package run joins a trainer to its run directory and its logs.
package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/ppotui/ppotui/internal/checkpoint"
	"github.com/ppotui/ppotui/internal/logging"
	"github.com/ppotui/ppotui/internal/ppo"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/rundir"
	"github.com/ppotui/ppotui/internal/settings"
	_ "github.com/ppotui/ppotui/internal/tasks" // Any run may be of a built-in task.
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
}

// New prepares a new run in dir, or in a directory named for it if dir is "".
// Bad settings create nothing.
func New(c settings.Config, dir string) (*Run, error) {
	trainer, err := ppo.New(c)
	if err != nil {
		return nil, err
	}
	return create(trainer, dir)
}

func create(trainer *ppo.Trainer, path string) (_ *Run, err error) {
	r, c := &Run{trainer: trainer, options: ppo.Options{Fresh: true}}, trainer.Config()
	if path == "" {
		r.dir, err = rundir.CreateNamed(&c, time.Now())
	} else {
		r.dir, err = rundir.Create(filepath.Clean(path))
	}
	if err != nil {
		trainer.Close()
		return nil, err
	}
	if err := r.dir.WriteConfig(&c); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// Dir returns the run directory.
func (r *Run) Dir() string { return r.dir.Path }

// Close releases the run.
func (r *Run) Close() {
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
	// Linger keeps it taking commands after it has finished, until it is stopped.
	Linger bool
}

// Train trains until the run is finished, is stopped or fails. Cancelling ctx
// saves and stops it. It may be called once.
func (r *Run) Train(ctx context.Context, mode Mode) (*protocol.Done, error) {
	o := r.options
	o.Store, o.Publish, o.RunDir = store{r}, r.Hub.Publish, r.dir.Path
	o.Paused, o.Linger, o.BestReturn = mode.Paused, mode.Linger, r.dir.BestReturn()

	board, err := logging.OpenTensorBoard(r.dir.Path)
	r.pump(board, err, &o)
	journal, err := logging.OpenJournal(filepath.Join(r.dir.Path, rundir.JournalFile))
	r.pump(journal, err, &o)

	done, err := r.trainer.Run(ctx, o)
	for _, pump := range r.pumps {
		if err := pump.Close(closeTimeout); err != nil {
			r.Hub.Publish(protocol.Warning(done.Step, err.Error()))
		}
	}
	return done, err
}

// pump starts to feed a sink. Training goes on without one that could not be opened.
func (r *Run) pump(sink logging.Sink, err error, o *ppo.Options) {
	if err != nil {
		o.Warnings = append(o.Warnings, fmt.Sprintf("training without %s: %v", sink.Name(), err))
		return
	}
	r.pumps = append(r.pumps, logging.StartPump(&r.Hub, sink))
}

// store is the run as the trainer sees it.
type store struct{ *Run }

func (s store) flush() (err error) {
	for _, pump := range s.pumps {
		err = errors.Join(err, pump.Flush(flushTimeout))
	}
	return err
}

func (s store) Save(c *checkpoint.Checkpoint) (string, error) {
	_ = s.flush() // The pumps warn of their own failures, and the checkpoint matters more.
	return s.dir.Save(c)
}

func (s store) Record(start settings.Config) error {
	return cmp.Or(s.flush(), s.dir.WriteConfig(&start))
}
