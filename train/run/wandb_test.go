package run

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/train/remote"
)

// fakePython returns a shell script, whose $4 will be the run directory.
func fakePython(t *testing.T, script string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "python")
	testenv.Must(t, os.WriteFile(path, []byte("#!/bin/sh\n"+script), 0o777))
	return path
}

func TestARunWithoutPythonWarnsOfWandBAndTrainsTheSame(t *testing.T) {
	untracked, dir := finish(t, fresh(t, "")), finish(t, fresh(t, "track=true python=no-such-python"))
	if !slices.Equal(weights(t, dir), weights(t, untracked)) {
		t.Error("the weights differ")
	}
	notes := readJournal(dir)
	if last := notes[len(notes)-1]; last.State != protocol.Finished {
		t.Errorf("the journal ends with %+v", last)
	}
	notes = slices.DeleteFunc(notes, func(n protocol.Note) bool { return !strings.Contains(n.Text, "Weights & Biases,") })
	if len(notes) != 1 || notes[0].Kind != protocol.NoteWarning ||
		!strings.Contains(notes[0].Text, "no-such-python is not found") {
		t.Errorf("got %+v", notes)
	}
}

func TestAResumeCanBeginTracking(t *testing.T) {
	python := fakePython(t, `cat >"$4/input"`)
	r := fresh(t, "")
	steer(t, r, updates(4))
	finish(t, resumed(t, r.Dir(), "track-wandb=true wandb-project-name=mine python="+python))
	input, err := os.ReadFile(filepath.Join(r.Dir(), "input"))
	testenv.Must(t, err)
	for _, want := range []string{`"project":"mine"`, `"step":320,`, `"step":1280,"metrics":{"eval/`, `{"exit_code":0}`} {
		if !strings.Contains(string(input), want) {
			t.Errorf("wandb did not get %s", want)
		}
	}
}

func TestARunThatWaitsForWandBCanStillBeSeen(t *testing.T) {
	script := `cat >/dev/null; touch "$4/waiting"; until [ -e "$4/go" ]; do sleep 0.05; done`
	r := fresh(t, "track=true python="+fakePython(t, script))
	defer r.Close()
	testenv.Must(t, r.Serve())
	var training sync.WaitGroup
	training.Go(func() {
		if _, err := r.Train(t.Context(), Mode{Linger: true}); err != nil {
			t.Error(err)
		}
	})
	defer training.Wait()
	defer func() { testenv.Must(t, os.WriteFile(filepath.Join(r.Dir(), "go"), nil, 0o666)) }()
	for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(10 * time.Millisecond) {
		if _, err := os.Stat(filepath.Join(r.Dir(), "waiting")); err == nil {
			break
		}
	}
	client, err := remote.Dial(r.Dir(), remote.Role{ReadOnly: true})
	testenv.Must(t, err)
	defer client.Close()
	if state := client.First.Status.State; state != protocol.Finished {
		t.Errorf("the run is %s", state)
	}
}
