package session

import (
	"testing"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/logging/history"
	"github.com/ppotui/ppotui/train/ppo"
	"github.com/ppotui/ppotui/train/remote"
)

// finishedRun trains a run of two updates, and returns its directory.
func finishedRun(t *testing.T) string {
	t.Helper()
	job := Job{Config: testenv.Config(t, "env=CartPole-v1 total-timesteps=128"), RunDir: t.TempDir()}
	r, err := job.Open(nil)
	testenv.Must(t, err)
	defer r.Close()
	_, err = r.Train(t.Context(), job.Mode())
	testenv.Must(t, err)
	return r.Dir()
}

func TestWithoutATrainerAViewerGetsFramesAndEvaluationsFromTheCheckpoints(t *testing.T) {
	events := make(chan protocol.Event, 1000)
	client, first, err := Attach(finishedRun(t), Options{
		Role:     remote.Role{Watch: true},
		OnChange: func(delta history.Delta) { events <- delta.Events[0] },
	})
	testenv.Must(t, err)
	defer client.Close()

	reply := <-client.Send(protocol.Command{Op: protocol.Evaluate})
	testenv.Must(t, reply.Err())
	got := (<-events).(*protocol.Note).Metrics.Get(protocol.TagEvalReturn)
	if want := first.Status.Evaluation.Get(protocol.TagEvalReturn); got != want {
		t.Errorf("the return is %v, and the trainer's was %v", got, want)
	}

	<-client.Send(protocol.Command{Op: protocol.Play})
	frame := (<-events).(*protocol.Frame)
	if frame.Step != 128 || frame.Problem != "" {
		t.Errorf("the first frame is %+v", frame)
	}
}

func TestWithoutATrainerRefusalsAreTheTrainersOwn(t *testing.T) {
	dir := finishedRun(t)
	for _, test := range []struct {
		op       protocol.Op
		readOnly bool
		want     error
	}{
		{protocol.Continue, false, ppo.ErrFinished},
		{protocol.Step, false, ppo.ErrFinished},
		{protocol.Checkpoint, true, protocol.ErrReadOnly},
	} {
		client, _, err := Attach(dir, Options{Role: remote.Role{ReadOnly: test.readOnly}})
		testenv.Must(t, err)
		reply := <-client.Send(protocol.Command{Op: test.op})
		client.Close()
		if !reply.BadInput || reply.Text != test.want.Error() {
			t.Errorf("%s gives %+v", test.op, reply)
		}
	}
}
