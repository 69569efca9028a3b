package cli

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/ppotui/ppotui/internal/rundir"
	"github.com/ppotui/ppotui/internal/testenv"
)

// scripted makes 4 updates of 32 steps. An episode's return is 5 times the reward.
const scripted = "--env " + testenv.ID + " --preset cleanrl --num-envs 2 --num-steps 16 --num-minibatches 2 --update-epochs 1 --hidden 4 --total-timesteps 128 --num-eval-runs 1 "

type sweepResult struct {
	State string
	Table []struct {
		Values       map[string]string
		Command, Dir string
		Mean         *float64
		Failed       []int64 `json:"failed_seeds"`
	}
}

func lastOfSweep(t *testing.T, stdout string) (result sweepResult) {
	t.Helper()
	lines := slices.Collect(strings.Lines(stdout))
	testenv.Must(t, json.Unmarshal([]byte(lines[len(lines)-1]), &result))
	return result
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	testenv.Must(t, err)
	return data
}

func TestSweepRanksOrdinaryRuns(t *testing.T) {
	sandbox(t)
	const command = "sweep " + scripted + "--seeds 4,6 --vary-arg reward=1,3 --run-dir s"
	result := lastOfSweep(t, ppotui(t, command+" --ui json"))
	best := result.Table[0]
	if result.State != "finished" || best.Values["env-arg:reward"] != "3" || *best.Mean != 15 || *result.Table[1].Mean != 5 {
		t.Fatalf("the sweep came to %+v", result)
	}
	if got := string(readFile(t, "s/summary.csv")); !strings.Contains(got, "\nScript-v0,3,1,15,15,0,15,15,2,,,2_reward=3,") {
		t.Errorf("the summary is\n%s", got)
	}
	ppotui(t, strings.TrimPrefix(best.Command, "ppotui")+" --seed 6 --run-dir alone")
	if !slices.Equal(weights(t, "alone"), weights(t, best.Dir+"/seed-6")) {
		t.Error("the best command does not repeat the sweep's run")
	}

	// One run loses its last evaluation, as if it had been killed during it.
	kept, cut := best.Dir+"/seed-4/"+rundir.JournalFile, best.Dir+"/seed-6/"+rundir.JournalFile
	before, journal := readFile(t, kept), readFile(t, cut)
	journal, _, _ = bytes.Cut(journal, []byte(`{"event":"eval","step":128`))
	testenv.Must(t, os.WriteFile(cut, journal, 0o666))
	if got := ppotui(t, command); !strings.Contains(got, "3 already finished\n[4/4] 2_reward=3/seed-6 finished with a return of 15\n") {
		t.Errorf("going on printed\n%s", got)
	}
	if !bytes.Equal(readFile(t, kept), before) {
		t.Error("a finished run was opened again")
	}
}

func TestSweepOutlivesAFailedRunAndRetriesIt(t *testing.T) {
	sandbox(t)
	o := try("sweep " + scripted + "--no-norm-obs --seeds 1 --jobs 1 --vary-arg fail_at=60,0 --run-dir s --ui json")
	result := lastOfSweep(t, o.stdout)
	if failed := result.Table[1]; o.status != 1 || result.State != "failed" || *result.Table[0].Mean != 5 || failed.Mean != nil || !slices.Equal(failed.Failed, []int64{1}) {
		t.Fatalf("the sweep came to %+v", o)
	}
	if !strings.Contains(o.stdout, "the script failed") || !bytes.Contains(readFile(t, "s/1_fail_at=60/seed-1/"+rundir.LogFile), []byte("the script failed")) {
		t.Errorf("the cause is missing from the run's log, or from %s", o.stdout)
	}
	try("sweep s")
	if journal := readFile(t, "s/1_fail_at=60/seed-1/"+rundir.JournalFile); !bytes.Contains(journal, []byte("resumed Script-v0 at step 96")) {
		t.Errorf("the failed run was not tried again:\n%s", journal)
	}
}

func TestSweepLeavesNoTrainerBehind(t *testing.T) {
	sandbox(t)
	const run = "s/1/seed-1"
	// begin starts or resumes a run that would take days, and waits until it trains.
	begin := func() (*process, line) {
		p := start(t, "sweep "+scripted+"--total-timesteps 1e12 --seeds 1 --run-dir s")
		var now line
		eventually(t, "the run trains", func() bool {
			if o := try("ctl " + run + " status"); o.status == 0 {
				now = decode(t, o.stdout)[0]
			}
			return now.State == "training" && now.Step > 0
		})
		return p, now
	}
	var step int64
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		p, live := begin()
		testenv.Must(t, p.Process.Signal(signal))
		if signal == syscall.SIGINT {
			done := p.until("done")
			if held, _ := rundir.Held(run); held || done.State != "stopped" || p.Wait() != nil {
				t.Errorf("the sweep ended as %+v, with its run held: %v", done, held)
			}
		} else {
			_ = p.Wait()
			awaitExit(t, run)
		}
		saved := decode(t, ppotui(t, "ctl "+run+" status"))[0]
		if saved.State != "stopped" || saved.Step < live.Step || live.Step < step {
			t.Errorf("from step %d, and %v at %d, the run is %s at %d", step, signal, live.Step, saved.State, saved.Step)
		}
		step = saved.Step
	}

	p, live := begin()
	testenv.Must(t, syscall.Kill(live.PID, syscall.SIGKILL))
	if ended := p.until("run"); ended.State != "failed" || p.until("done").State != "failed" || p.Wait() == nil {
		t.Errorf("a killed trainer's run is %+v", ended)
	}
}

func TestSweepCreatesNothingUnlessItTrains(t *testing.T) {
	sandbox(t)
	for words, want := range map[string]string{
		"":                                     "no environment",
		"nowhere":                              "no sweep at nowhere",
		"s --lr 0.1":                           "takes only --jobs",
		scripted + "--jobs 0":                  "out of range",
		scripted + "--search-seed 2":           "add --trials",
		scripted + "--ui tui":                  "needs a terminal",
		scripted + "--vary seq-len=4,5":        "with seq-len=5",
		scripted + "--vary-arg length=5,-1":    "with length=-1",
		scripted + "--config missing.yaml":     "reading the config",
		scripted + "--seeds 3 --trials 100000": "out of range",
	} {
		if o := try("sweep " + words); o.status != 2 || !strings.Contains(o.stderr, want) || strings.Count(o.stderr, "\n") != 1 {
			t.Errorf("sweep %s: %+v", words, o)
		}
	}
	draw := func(seed string) string {
		return ppotui(t, "sweep "+scripted+"--vary lr=log:1e-5:1 --trials 2 --dry-run --search-seed "+seed)
	}
	if first := draw("5"); first != draw("5") || first == draw("6") || strings.Count(first, "--lr") != 2 {
		t.Errorf("a dry run printed\n%s", first)
	}
	if left, _ := os.ReadDir("."); len(left) > 0 {
		t.Errorf("%v was created", left)
	}
}
