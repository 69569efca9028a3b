package run

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/testenv"
)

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
	if len(notes) != 1 || notes[0].Kind != protocol.NoteWarning || !strings.Contains(notes[0].Text, "no-such-python is not found") {
		t.Errorf("got %+v", notes)
	}
}

func TestAResumeCanBeginTracking(t *testing.T) {
	python := filepath.Join(t.TempDir(), "python")
	testenv.Must(t, os.WriteFile(python, []byte("#!/bin/sh\ncat >\"$4/input\""), 0o777))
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
