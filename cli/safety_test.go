package cli

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/logging/history"
	"github.com/ppotui/ppotui/train/remote"
	"github.com/ppotui/ppotui/train/rundir"
	"github.com/ppotui/ppotui/train/session"
)

// failingOutput is a standard output whose every write fails.
type failingOutput struct{ err error }

func (o failingOutput) Write([]byte) (int, error) { return 0, o.err }

func TestOnlyAReaderThatHasGoneStopsARun(t *testing.T) {
	for _, c := range []struct {
		err                error
		words, state, said string
		status             int
	}{
		{syscall.ENOSPC, "--ui plain", "finished", "no space left", 1},
		{syscall.EIO, "--ui json", "finished", "the run has finished", 1},
		{syscall.EPIPE, "--total-timesteps 1B", "stopped", "nothing reads standard output", 0},
	} {
		sandbox(t)
		var stderr bytes.Buffer
		// 200 updates outlast the first write.
		words := strings.Fields(tiny + "--total-timesteps 25600 --run-dir run " + c.words)
		exit := app{strings.NewReader(""), failingOutput{c.err}, &stderr}.main(words)
		if state := status(t).State; exit != c.status || state != c.state || !strings.Contains(stderr.String(), c.said) {
			t.Errorf("after %v it is %s with status %d, and said %q", c.err, state, exit, &stderr)
		}
	}
}

func TestMaxTimeSavesAndStopsOneTrainer(t *testing.T) {
	sandbox(t)
	ppotui(t, tiny+"--total-timesteps 1B --max-time 200ms --run-dir run")
	ppotui(t, "resume run --max-time 200ms --detach")
	awaitExit(t, "run")
	if s := status(t); s.State != "stopped" {
		t.Errorf("the status is %+v", s)
	}
}

func TestATimeIsNeverReadAsACount(t *testing.T) {
	sandbox(t)
	for words, want := range map[string]string{
		"--time-limit 3m":    "write 3M for millions",
		"--time-limit 90s":   "use --max-time 90s",
		"--time-limit 1h30m": "is a time",
		"--keep-interval 5m": "ambiguous", "--log-interval 1m": "ambiguous",
		"--max-time 3M": "such as 45s", "--max-time 180": "such as 45s", "--max-time -3m": "such as 45s",
	} {
		if o := try(tiny + words); o.status != 2 || !strings.Contains(o.stderr, want) {
			t.Errorf("%s gives %+v", words, o)
		}
	}
	ppotui(t, tiny+"--time-limit 3M --total-timesteps 0.001m")
}

func TestCtlKeepsTheCheckpointOfAStoppedRun(t *testing.T) {
	sandbox(t)
	detachRun(t, tiny+"--paused --save-interval 1 --keep-last 2")
	for _, words := range []string{"ctl run step", "ctl run stop", "ctl run checkpoint", "resume run"} {
		ppotui(t, words)
	}
	if _, err := rundir.Find("run", "128"); err != nil {
		t.Error(err)
	}
}

func TestARunOnAnotherHostIsShownAndLeftAlone(t *testing.T) {
	sandbox(t)
	p := start(t, tiny+"--paused --run-dir run")
	p.until("checkpoint")
	ppotui(t, "ctl run step")
	address, err := rundir.ReadAddress("run")
	testenv.Must(t, err)
	address.Host = "node-7"
	data, err := json.Marshal(address)
	testenv.Must(t, err)
	testenv.Must(t, rundir.WriteFile("run/trainer.json", data))
	testenv.Must(t, os.Remove("run/.lock"))

	if listed := ppotui(t, "ls"); !strings.Contains(listed, "live on node-7, paused") {
		t.Errorf("ls shows\n%s", listed)
	}
	for _, words := range []string{
		"resume run",
		"ctl run stop",
		"ctl run set lr=0",
		"ctl run rollback 0",
		"ctl run checkpoint",
	} {
		if o := try(words); o.status == 0 || !strings.Contains(o.stderr, "node-7") {
			t.Errorf("%s gives %+v", words, o)
		}
	}

	// A viewer follows it to its end.
	seen := make(chan *history.Run, 100)
	viewer, run, err := session.Attach("run", session.Options{
		Role:     remote.Role{Watch: true},
		OnChange: func(d history.Delta) { seen <- d.Reset },
		OnLost:   func(err error) { t.Error(err) },
	})
	testenv.Must(t, err)
	defer viewer.Close()
	testenv.Must(t, p.Process.Signal(syscall.SIGTERM))
	for run.Done == nil {
		run = <-seen
	}
	testenv.Must(t, p.Wait())
	if run.Status.State != protocol.Stopped || run.Curves[protocol.TagKL].LastStep() != 128 {
		t.Errorf("it ends as %+v", run.Status)
	}
}

func TestAViewerFollowsARenamedRun(t *testing.T) {
	sandbox(t)
	detachRun(t, tiny+"--paused")
	t.Cleanup(func() { try("ctl moved stop") })
	viewer, _, err := session.Attach("run", session.Options{Role: remote.Role{Watch: true}})
	testenv.Must(t, err)
	defer viewer.Close()
	testenv.Must(t, os.Rename("run", "moved"))
	testenv.Must(t, (<-viewer.Send(protocol.Command{Op: protocol.Checkpoint})).Err())
	if len(viewer.Checkpoints()) == 0 {
		t.Errorf("the viewer looks in %s", viewer.Dir())
	}
}

func TestNoCommandShowsACredential(t *testing.T) {
	sandbox(t)
	shown := ppotui(t, tiny+"--env Script-v0 --env-arg api_token="+testenv.Token+" --run-dir run")
	for _, words := range []string{
		"ctl run status",
		"ls --json",
		"eval run",
		"export run --onnx model.onnx",
		"--config run/config.yaml",
	} {
		shown += ppotui(t, words)
	}
	model, err := os.ReadFile("model.onnx")
	if err != nil || strings.Contains(shown+string(model), testenv.Token) {
		t.Errorf("it is in the model or in\n%s%v", shown, err)
	}

	typed := strings.Fields("--env-arg token=abc --env_arg=password=abc --env-arg map=a --own-token=abc")
	want := strings.Fields("--env-arg token=<hidden> --env_arg=password=<hidden> --env-arg map=a --own-token=abc")
	if got := withoutSecrets(typed); !slices.Equal(got, want) {
		t.Errorf("a detached trainer gets %v", got)
	}
}
