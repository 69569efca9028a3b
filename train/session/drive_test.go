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

// viewer is a read-only client, and the forward command of each frame that it gets.
type viewer struct {
	*Client
	asked chan float64
}

func newViewer(t *testing.T, dir string) *viewer {
	t.Helper()
	v := &viewer{asked: make(chan float64, 1000)}
	onChange := func(delta history.Delta) {
		for _, event := range delta.Events {
			if frame, ok := event.(*protocol.Frame); ok && frame.Problem == "" {
				v.asked <- frame.Commands[0].Asked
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
		case got := <-v.asked:
			if got == want {
				return
			}
		case <-timeout:
			t.Fatalf("after %v, no frame has the command %v", asked, want)
		}
	}
}

func TestEachViewerDrivesItsOwnPlaybackWithATrainerAndWithout(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	r, err := run.New(testenv.Config(t, "env="+testenv.Rover), t.TempDir(), nil)
	testenv.Must(t, err)
	testenv.Must(t, r.Serve())
	ctx, stop := context.WithCancel(t.Context())
	var training sync.WaitGroup
	training.Go(func() {
		defer r.Close()
		if _, err := r.Train(ctx, run.Mode{Paused: true}); err != nil {
			t.Error(err)
		}
	})
	defer training.Wait()
	defer stop()

	driver, bystander := newViewer(t, r.Dir()), newViewer(t, r.Dir())
	driver.drive(t, []float64{0, 0, 0}, 0)
	driver.drive(t, nil, 0.25)
	driver.drive(t, []float64{0.6, 0, 0}, 0.6)
	for range len(bystander.asked) + 1 {
		if got := <-bystander.asked; got != 0.25 {
			t.Errorf("another viewer's playback is asked for %v", got)
		}
	}

	stop()
	training.Wait()
	newViewer(t, r.Dir()).drive(t, []float64{-0.4, 0, 0}, -0.4)
}
