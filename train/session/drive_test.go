package session

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/logging/history"
	"github.com/ppotui/ppotui/train/remote"
	"github.com/ppotui/ppotui/train/run"
)

// viewer is a read-only client, and the frames that it gets.
type viewer struct {
	*Client
	frames chan *protocol.Frame
}

func newViewer(t *testing.T, dir string) *viewer {
	t.Helper()
	v := &viewer{frames: make(chan *protocol.Frame, 1000)}
	onChange := func(delta history.Delta) {
		for _, event := range delta.Events {
			if frame, ok := event.(*protocol.Frame); ok && frame.Problem == "" {
				v.frames <- frame
			}
		}
	}
	client, _, err := Attach(dir, Options{Role: remote.Role{Watch: true, ReadOnly: true}, OnChange: onChange})
	testenv.Must(t, err)
	t.Cleanup(client.Close)
	v.Client = client
	testenv.Must(t, (<-v.Send(protocol.Command{Op: protocol.Play})).Err())
	return v
}

// drive sends some values, and waits for a frame with a forward command.
func (v *viewer) drive(t *testing.T, asked []float64, want float64) {
	t.Helper()
	testenv.Must(t, (<-v.Send(protocol.Command{Op: protocol.Drive, Asked: asked})).Err())
	timeout := time.After(20 * time.Second)
	for {
		select {
		case frame := <-v.frames:
			if frame.Commands[0].Asked == want {
				return
			}
		case <-timeout:
			t.Fatalf("after %v, no frame has the command %v", asked, want)
		}
	}
}

// servePaused starts a paused trainer. It returns the run's directory, and a function that ends the trainer.
func servePaused(t *testing.T, words string) (dir string, stop func()) {
	t.Helper()
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	r, err := run.New(testenv.Config(t, words), t.TempDir(), nil)
	testenv.Must(t, err)
	testenv.Must(t, r.Serve())
	ctx, cancel := context.WithCancel(t.Context())
	var training sync.WaitGroup
	training.Go(func() {
		defer r.Close()
		if _, err := r.Train(ctx, run.Mode{Paused: true}); err != nil {
			t.Error(err)
		}
	})
	stop = func() {
		cancel()
		training.Wait()
	}
	t.Cleanup(stop)
	return r.Dir(), stop
}

func TestEachViewerDrivesItsOwnPlaybackWithATrainerAndWithout(t *testing.T) {
	dir, stop := servePaused(t, "env="+testenv.Rover)
	driver, bystander := newViewer(t, dir), newViewer(t, dir)
	driver.drive(t, []float64{0, 0, 0}, 0)
	driver.drive(t, nil, 0.25)
	driver.drive(t, []float64{0.6, 0, 0}, 0.6)
	for range len(bystander.frames) + 1 {
		if got := (<-bystander.frames).Commands[0].Asked; got != 0.25 {
			t.Errorf("another viewer's playback is asked for %v", got)
		}
	}

	stop()
	newViewer(t, dir).drive(t, []float64{-0.4, 0, 0}, -0.4)
}
