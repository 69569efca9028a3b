package run

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/train/rundir"
)

func TestARenamedRunGoesOnUnderItsNewName(t *testing.T) {
	unbroken := finish(t, fresh(t, ""))
	l := startPaused(t, fresh(t, ""))
	l.do(updates(3))
	first := l.Dir()
	testenv.Must(t, os.Rename(first, first+"-renamed"))
	l.do(updates(6), "set gamma=0.5", "rollback 512")
	parent := filepath.Join(t.TempDir(), "parent")
	testenv.Must(t, os.Rename(filepath.Dir(first), parent))
	l.do(updates(12))
	testenv.Must(t, l.stop())

	moved := filepath.Join(parent, "run-renamed")
	expectSameEnd(t, moved, unbroken)
	known := slices.ContainsFunc(rundir.Known(), func(run string) bool { return sameFile(run, moved) })
	if !sameFile(l.done.RunDir, moved) || !known {
		t.Errorf("it ends in %s, and ls knows %v", l.done.RunDir, rundir.Known())
	}
}

func TestARunThatLosesItsDirectoryStopsAndSavesElsewhere(t *testing.T) {
	unbroken := finish(t, fresh(t, ""))
	for name, c := range map[string]struct {
		lose func(dir string) error
		want error
	}{
		"deleted": {os.RemoveAll, rundir.ErrDeleted},
		"taken over": {
			func(dir string) error { return os.WriteFile(filepath.Join(dir, ".lock"), []byte("another"), 0o600) },
			rundir.ErrTaken,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := startPaused(t, fresh(t, ""))
			l.do(updates(8)) // It has just saved, and that checkpoint goes too.
			l.settle()
			testenv.Must(t, c.lose(l.Dir()))
			<-l.ended
			known := slices.Contains(rundir.Known(), l.done.Rescued)
			if !errors.Is(l.err, c.want) || !strings.Contains(l.err.Error(), l.done.Rescued) || !known {
				t.Fatalf("it ends with %v, and ls knows %v", l.err, rundir.Known())
			}
			run, err := Inspect(l.done.Rescued, false)
			if err != nil || run.Status.State != protocol.Stopped || run.Status.Step != 512 {
				t.Errorf("the rescued run is %+v; %v", run, err)
			}
			bestStep := best(t, l.done.Rescued).Step
			finished := finish(t, resumed(t, l.done.Rescued, ""))
			if bestStep != 320 || !slices.Equal(weights(t, finished), weights(t, unbroken)) {
				t.Error("the rescued run is another")
			}
		})
	}
}

func TestALastSaveThatFailsGoesElsewhere(t *testing.T) {
	l := startPaused(t, fresh(t, ""))
	checkpointPath := func(name string) string { return filepath.Join(l.Dir(), "checkpoints", name+".safetensors") }
	toCome := []string{checkpointPath("best"), checkpointPath("final")}
	for update := 1; update <= 20; update++ {
		toCome = append(toCome, checkpointPath(fmt.Sprint("step-", 64*update)))
	}
	unblock := blockWrites(t, toCome...)
	l.do(updates(20))
	err := l.stop()
	unbroken := finish(t, fresh(t, ""))
	if err == nil || l.done.State != protocol.Failed || !slices.Equal(weights(t, l.done.Rescued), weights(t, unbroken)) {
		t.Errorf("it ends with %+v", l.done)
	}

	// Once there is room, a resume takes it back.
	unblock()
	r := resumed(t, l.Dir(), "")
	complete := r.trainer.Complete()
	finish(t, r)
	if !slices.Equal(weights(t, r.Dir()), weights(t, l.done.Rescued)) || !complete {
		t.Errorf("the run has trained again:\n%s", journal(l.Dir()))
	}
}

func TestAStopSavesAgainIfTheCheckpointsHaveBeenDeleted(t *testing.T) {
	l := startPaused(t, fresh(t, ""))
	l.do(updates(4))
	testenv.Must(t, os.RemoveAll(filepath.Join(l.Dir(), "checkpoints")))
	testenv.Must(t, l.stop())
	if names := checkpointNames(l.Dir()); !slices.Equal(names, []string{"step-256"}) {
		t.Errorf("the checkpoints are %v", names)
	}
}

func TestADeadlineSavesAndStops(t *testing.T) {
	r := fresh(t, "total-timesteps=1e12 save-interval=off")
	done, err := r.Train(t.Context(), Mode{Deadline: time.Now().Add(50 * time.Millisecond)})
	r.Close()
	testenv.Must(t, err)
	found, err := rundir.Newest(r.Dir())
	if err != nil || done.State != protocol.Stopped || found.Step != done.Step ||
		!strings.Contains(journal(r.Dir()), "--max-time") {
		t.Errorf("got %+v, %v and the journal\n%s", done, err, journal(r.Dir()))
	}
}

// moveToAnotherHost makes a run look as it does from a host that its lock does not bind.
func moveToAnotherHost(t *testing.T, dir string) {
	t.Helper()
	address, err := rundir.ReadAddress(dir)
	testenv.Must(t, err)
	address.Host = "node-7"
	data, err := json.Marshal(address)
	testenv.Must(t, err)
	testenv.Must(t, rundir.WriteFile(filepath.Join(dir, rundir.AddressFile), data))
	testenv.Must(t, os.Remove(filepath.Join(dir, ".lock")))
}

func age(t *testing.T, dir string) {
	t.Helper()
	old := time.Now().Add(-time.Hour)
	testenv.Must(t, os.Chtimes(filepath.Join(dir, rundir.AddressFile), old, old))
}

func TestARunOnAnotherHostIsLiveWhileItsHeartBeats(t *testing.T) {
	t.Parallel()
	l := startPaused(t, fresh(t, ""))
	l.do(updates(7))
	l.settle()
	moveToAnotherHost(t, l.Dir())
	crashed := crashCopy(t, l.Run)

	run, err := NewObserver(l.Dir()).Poll()
	testenv.Must(t, err)
	s := run.Status
	curveEnd := run.Curves[protocol.TagKL].LastStep()
	if s.State != protocol.Paused || s.Host != "node-7" || s.Step != 448 || curveEnd != 448 || run.Done != nil {
		t.Errorf("from another host it is %+v", s)
	}
	// The second time its heartbeat looks old, as it does where the clocks differ.
	for range 2 {
		_, err := Resume(l.Dir(), settings.Layer{}, "", nil)
		if !errors.Is(err, rundir.ErrInUse) || !strings.Contains(err.Error(), "node-7") {
			t.Fatalf("a second trainer gets %v", err)
		}
		age(t, l.Dir())
	}
	l.do("checkpoint")

	age(t, crashed)
	if run, err := NewObserver(crashed).Poll(); err != nil || run.Status.State != protocol.Crashed {
		t.Errorf("without a heartbeat it is %+v; %v", run, err)
	}
	finish(t, resumed(t, crashed, ""))
}
