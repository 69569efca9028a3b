package run

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/train/ppo"
	"github.com/ppotui/ppotui/train/rundir"
)

// Import makes a run of another trainer's policy, and evaluates it without training. dir is as
// for [New], and warn hears the trainer's warnings. A failure or an interruption leaves no run.
func Import(ctx context.Context, imported ppo.Imported, dir string, warn func(string)) (*protocol.Done, error) {
	trainer, err := ppo.Import(imported)
	if err != nil {
		return nil, err
	}
	_, err = os.Stat(dir)
	dirIsNew := err != nil
	r, err := create(trainer, ppo.Options{Fresh: true}, nil, dir)
	if err != nil {
		return nil, err
	}

	queue := r.Hub.Subscribe(mostImportEvents)
	done, err := r.saveAndEvaluate(ctx)
	r.Close()
	if ctx.Err() != nil {
		err = errors.New("the import was interrupted")
	}
	if err != nil {
		rundir.Discard(r.Dir())
		if dirIsNew {
			_ = os.Remove(r.Dir()) // The import's failure is the error that matters.
		}
		return nil, err
	}

	rundir.Remember(r.Dir())
	events, _ := queue.Take()
	for _, event := range events {
		if note, isNote := event.(*protocol.Note); isNote && note.Kind == protocol.NoteWarning {
			warn(note.Text)
		}
	}
	return done, nil
}

// mostImportEvents is far more than a run publishes without an update.
const mostImportEvents = 1000

// saveAndEvaluate runs a fresh trainer until it has a checkpoint and an evaluation, and takes no step.
func (r *Run) saveAndEvaluate(ctx context.Context) (*protocol.Done, error) {
	if r.trainer.Complete() {
		return r.Train(ctx, Mode{}) // A complete run does just that.
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	evaluated := make(chan protocol.Reply, 1)
	go func() {
		evaluated <- r.Do(ctx, protocol.Command{Op: protocol.Evaluate})
		stop()
	}()
	done, err := r.Train(ctx, Mode{Paused: true})
	reply := <-evaluated
	return done, cmp.Or(err, reply.Err())
}
