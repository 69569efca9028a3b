package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/ppotui/ppotui/internal/secret"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/train/run"
	"github.com/ppotui/ppotui/train/rundir"
)

// scripted makes 4 updates of 32 steps. An episode's return is 5 times the reward.
const scripted = "--env " + testenv.ID + " --preset cleanrl --num-envs 2 --num-steps 16 --num-minibatches 2 " +
	"--update-epochs 1 --hidden 4 --total-timesteps 128 --num-eval-runs 1 "

type sweepResult struct {
	State string
	Table []struct {
		Rank         *int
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
	const command = "sweep " + scripted + "--seeds 4,6 --vary-arg reward=1,3 --rank-by eval/avg_return --run-dir s"
	result := lastOfSweep(t, ppotui(t, command+" --ui json"))
	best := result.Table[0]
	if result.State != "finished" || best.Values["env-arg:reward"] != "3" || *best.Mean != 15 ||
		*result.Table[1].Mean != 5 {
		t.Fatalf("the sweep came to %+v", result)
	}
	got := string(readFile(t, "s/summary.csv"))
	if !strings.Contains(got, "\nScript-v0,3,1,15,15,0,15,15,2,,,2_reward=3,") {
		t.Errorf("the summary is\n%s", got)
	}
	ppotui(t, strings.TrimPrefix(best.Command, "ppotui")+" --seed 6 --run-dir alone")
	if !slices.Equal(weights(t, "alone"), weights(t, best.Dir+"/seed-6")) {
		t.Error("the best command does not repeat the sweep's run")
	}
	if o := try("resume s"); o.status != 2 || !strings.Contains(o.stderr, "ppotui sweep s\n") {
		t.Errorf("resuming the sweep as a run: got %+v", o)
	}

	// One run loses its last evaluation, as if it had been killed during it.
	kept, cut := best.Dir+"/seed-4/"+rundir.JournalFile, best.Dir+"/seed-6/"+rundir.JournalFile
	before, journal := readFile(t, kept), readFile(t, cut)
	journal, _, _ = bytes.Cut(journal, []byte(`{"event":"eval","step":128`))
	testenv.Must(t, os.WriteFile(cut, journal, 0o666))
	got = ppotui(t, command)
	if !strings.Contains(got, "3 already finished\n[4/4] 2_reward=3/seed-6 finished with a return of 15\n") {
		t.Errorf("going on printed\n%s", got)
	}
	if !bytes.Equal(readFile(t, kept), before) {
		t.Error("a finished run was opened again")
	}
}

func TestSweepNamesNoWinnerAcrossArgumentsWithoutAMeasure(t *testing.T) {
	sandbox(t)
	// The returns are 15 and 12, and the lengths 5 and 6.
	report := ppotui(t, "sweep "+scripted+"--seeds 1 --env-arg reward=-3 --env-arg last_reward=30 "+
		"--vary-arg length=5,6 --run-dir s")
	if strings.Contains(report, "best") || !strings.Contains(report, "do not compare across length") {
		t.Errorf("the sweep printed\n%s", report)
	}
	for _, row := range lastOfSweep(t, ppotui(t, "sweep s --ui json")).Table {
		if row.Rank != nil {
			t.Errorf("%v has rank %d", row.Values, *row.Rank)
		}
	}
	picked := run.EvaluationAt("s/1_length=5/seed-1", 128).Get("eval/env/picked")
	got := string(readFile(t, "s/runs.csv"))
	if !strings.Contains(got, ",env/picked\n") || !strings.Contains(got, fmt.Sprintf("seed-1,,15,%v\n", picked)) {
		t.Errorf("the runs are\n%s", got)
	}

	if o := try("sweep s --rank-by env/pickd"); o.status != 2 || !strings.Contains(o.stderr, "env/picked") {
		t.Errorf("an unknown tag gave %+v", o)
	}
	for _, words := range []string{"sweep s --rank-by eval/avg_length", "sweep s"} { // The sweep keeps its measure.
		report := ppotui(t, words)
		if !strings.Contains(report, "best on Script-v0:") || !strings.Contains(report, "--env-arg length=6\n") {
			t.Errorf("%s printed\n%s", words, report)
		}
	}
	if report := ppotui(t, "sweep s --rank-by return"); strings.Contains(report, "best") {
		t.Errorf("going back to the return printed\n%s", report)
	}
}

func TestSweepOutlivesAFailedRunAndRetriesIt(t *testing.T) {
	sandbox(t)
	o := try("sweep " + scripted + "--no-norm-obs --seeds 1 --jobs 1 --vary-arg fail_at=60,0 --run-dir s --ui json")
	result := lastOfSweep(t, o.stdout)
	failed := result.Table[0]
	failedAlone := failed.Mean == nil && slices.Equal(failed.Failed, []int64{1}) && *result.Table[1].Mean == 5
	if o.status != 1 || result.State != "failed" || !failedAlone {
		t.Fatalf("the sweep came to %+v", o)
	}
	log := readFile(t, "s/1_fail_at=60/seed-1/"+rundir.LogFile)
	if !strings.Contains(o.stdout, "the script failed") || !bytes.Contains(log, []byte("the script failed")) {
		t.Errorf("the cause is missing from the run's log, or from %s", o.stdout)
	}
	try("sweep s")
	journal := readFile(t, "s/1_fail_at=60/seed-1/"+rundir.JournalFile)
	if !bytes.Contains(journal, []byte("resumed Script-v0 at step 96")) {
		t.Errorf("the failed run was not tried again:\n%s", journal)
	}
}

func TestSweepWarnsOfWhatHasLeftThePlan(t *testing.T) {
	sandbox(t)
	const schedule = "schedule: [{step: 32, ent_coef: 0.1}, {step: 64, lr: 0.1}]\n"
	testenv.Must(t, os.WriteFile("base.yaml", []byte(schedule+"gamma: 0.9"), 0o666))
	o := try("sweep " + scripted + "--config base.yaml --seeds 4-4 --vary lr=0.01 --vary-arg reward=2 --run-dir s")
	if o.status != 0 || strings.Count(o.stderr, "\n") != 1 || !strings.Contains(o.stderr, "overrides the edits") {
		t.Fatalf("an untouched sweep gave %+v", o)
	}

	const run = "s/1_lr=0.01_reward=2/seed-4"
	testenv.Must(t, os.WriteFile("base.yaml", []byte(schedule+"gamma: 0.8"), 0o666))
	ppotui(t, "resume "+run+" --total-timesteps 160 --workers 2")
	o = try("sweep s")
	for _, want := range []string{
		"1 of 1; edited: 4",
		"seed-4: not as planned in total-timesteps, yet",
		"base.yaml has changed",
		"--config " + run + "/config.yaml",
	} {
		if !strings.Contains(o.stdout+o.stderr, want) {
			t.Errorf("%q is not in %+v", want, o)
		}
	}
}

func TestSweepNamesItsRunsForWandBAndTellsOfItsFailure(t *testing.T) {
	sandbox(t)
	testenv.Must(t, os.WriteFile("python", []byte("#!/bin/sh\nhead -n 1; exit 1"), 0o777))
	o := try("sweep " + scripted + "--seeds 2 --vary lr=0.01 --track-wandb --python ./python --run-dir s")
	if o.status != 0 || !strings.Contains(o.stderr, "1_lr=0.01/seed-1 and 1 other run: gave up on Weights & Biases") {
		t.Errorf("the sweep gave %+v", o)
	}
	got := string(readFile(t, "s/1_lr=0.01/seed-2/wandb.log"))
	if !strings.Contains(got, `"name":"1_lr=0.01/seed-2","group":"s"`) {
		t.Errorf("wandb was given %q", got)
	}
}

func TestSweepKeepsCredentialsToItsOwner(t *testing.T) {
	// The script takes any text for fail, and a URL with a password is a credential.
	const first, second = "db://me:hunter2-a@host", "db://me:hunter2-b@host"
	for name, given := range map[string]string{
		"argument": "--vary lr=0.01,0.02 --env-arg fail=" + first,
		"config":   "--vary lr=0.01,0.02 --config base.yaml",
		"varied":   "--vary-arg fail=" + first + "," + second,
	} {
		t.Run(name, func(t *testing.T) {
			sandbox(t)
			testenv.Must(t, os.WriteFile("base.yaml", []byte("env-args: {fail: '"+first+"'}"), 0o600))
			// In place of wandb, this logs its input and its trainer's command line.
			testenv.Must(t, os.WriteFile("python", []byte("#!/bin/sh\ncat /proc/$PPID/cmdline; cat"), 0o777))
			command := "sweep " + scripted + "--seeds 1 --track-wandb --python ./python --run-dir s " + given
			printed := ppotui(t, command+" --dry-run") + ppotui(t, command+" --ui json")

			// One run has to begin again, with a credential that only the sweep has.
			runs, _ := filepath.Glob("s/2_*")
			testenv.Must(t, os.RemoveAll(runs[0]))
			o := try("sweep s")
			printed += o.stdout + o.stderr
			wentOn := strings.Contains(printed, "1 already finished")
			if o.status != 0 || o.stderr != "" || strings.Contains(printed, "hunter2") || !wentOn {
				t.Errorf("the sweep printed\n%s", printed)
			}
			if log := readFile(t, runs[0]+"/seed-1/wandb.log"); !bytes.Contains(log, []byte("hidden")) {
				t.Errorf("wandb was given %s", log)
			}
			if leaks := filesThatShow(t, "s", "hunter2"); len(leaks) > 0 {
				t.Errorf("others can read a credential in %q", leaks)
			}

			testenv.Must(t, os.RemoveAll(runs[0]))
			testenv.Must(t, os.Remove("s/"+secret.File))
			if o := try("sweep s"); o.status != 2 || !strings.Contains(o.stderr, "first command with --run-dir s") {
				t.Errorf("without its credentials, the sweep gave %+v", o)
			}
			ppotui(t, command)
		})
	}
}

func TestSweepHidesACredentialThatARunQuotes(t *testing.T) {
	sandbox(t)
	// The error is "the script failed", which makes it quote this token.
	testenv.Must(t, os.WriteFile("base.yaml", []byte(`env-args: {fail_at: 60, fail: "token='script failed'"}`), 0o600))
	o := try("sweep " + scripted + "--no-norm-obs --seeds 1 --config base.yaml --run-dir s")
	const log = "s/1/seed-1/" + rundir.LogFile
	shown := o.stdout + o.stderr + string(readFile(t, "s/runs.csv")) + string(readFile(t, log))
	if o.status != 1 || strings.Contains(shown, "script failed") || !strings.Contains(o.stdout, "the "+secret.Hidden) {
		t.Errorf("the sweep showed\n%s", shown)
	}
	if stat, err := os.Stat(log); err != nil || stat.Mode().Perm() != 0o600 {
		t.Errorf("the log is %+v, %v", stat, err)
	}
}

// filesThatShow returns those under a directory that have a text in their names, or in contents that others may read.
func filesThatShow(t *testing.T, dir, text string) (paths []string) {
	t.Helper()
	testenv.Must(t, filepath.Walk(dir, func(path string, info os.FileInfo, err error) error {
		if err != nil {
			return err
		}
		readable := info.Mode().IsRegular() && info.Mode().Perm()&0o077 != 0
		if strings.Contains(path, text) || readable && bytes.Contains(readFile(t, path), []byte(text)) {
			paths = append(paths, path)
		}
		return nil
	}))
	return paths
}

func TestSweepOutlivesItsProgramsFile(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux can run a program that has been removed")
	}
	sandbox(t)
	self, err := os.Executable()
	testenv.Must(t, err)
	if err := os.Link(self, "copy"); err != nil {
		testenv.Must(t, os.WriteFile("copy", readFile(t, self), 0o777))
	}
	var printed bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "./copy", strings.Fields("sweep "+scripted+"--seeds 2 --jobs 1")...)
	cmd.Stdout = &printed
	testenv.Must(t, cmd.Start())
	testenv.Must(t, os.Remove("copy"))
	if err := cmd.Wait(); err != nil {
		t.Errorf("%v:\n%s", err, &printed)
	}
}

func TestSweepChecksWhatItStartsFrom(t *testing.T) {
	sandbox(t)
	ppotui(t, scripted+"--run-dir source")
	o := try("sweep --init-from source --vary-arg choices=false,true --dry-run")
	if o.status != 2 || !strings.Contains(o.stderr, "with choices=true: init-from: ") {
		t.Errorf("the sweep gave %+v", o)
	}
}

func TestEveryRunOfASweepStartsFromTheSameCheckpoint(t *testing.T) {
	sandbox(t)
	ppotui(t, scripted+"--run-dir source")
	ppotui(t, "sweep --init-from source --total-timesteps 1 --num-steps 16 --seeds 1 --run-dir s")
	const run = "s/1/seed-1"
	want := weights(t, run)

	// Without its directory, the run is one that has yet to begin.
	testenv.Must(t, os.RemoveAll(run))
	ppotui(t, "resume source --total-timesteps 4k --lr 0.01")
	ppotui(t, "sweep s")
	if !slices.Equal(weights(t, run), want) {
		t.Error("it has started from what the source has since become")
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
			held, _ := rundir.Held(run)
			if err := p.Wait(); err != nil || held || done.State != "stopped" {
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
	ended := p.until("run")
	done := p.until("done")
	if err := p.Wait(); err == nil || ended.State != "failed" || done.State != "failed" {
		t.Errorf("a killed trainer's run is %+v", ended)
	}
}

func TestAnExtendedSweepGivesEveryRunTheSameRates(t *testing.T) {
	sandbox(t)
	const first = "sweep " + scripted + "--env-arg aim=1 --seeds 1 --run-dir s"
	ppotui(t, first)
	o := try("sweep s --seeds 2 --total-timesteps 192")
	if o.status != 0 || strings.Contains(o.stdout, "edited") || !strings.Contains(o.stderr, "(at 128, 192 steps)") {
		t.Fatalf("extending gave %+v", o)
	}
	if journal := readFile(t, "s/1/seed-1/"+rundir.JournalFile); bytes.Count(journal, []byte("started Script-v0")) != 1 {
		t.Errorf("the finished run was not kept:\n%s", journal)
	}
	// The seed that came later has trained as the first did, and not in one go.
	ppotui(t, "--config s/1/seed-1/config.yaml --seed 2 --run-dir alike")
	if !slices.Equal(weights(t, "alike"), weights(t, "s/1/seed-2")) {
		t.Error("the two seeds have had different settings")
	}

	result := lastOfSweep(t, ppotui(t, first+" --ui json")) // as a requeued job does
	if result.State != "finished" || !strings.HasSuffix(result.Table[0].Command, "--total-timesteps 192") {
		t.Errorf("the first command came to %+v", result)
	}
	frame := ppotui(t, "watch s --once")
	if !strings.Contains(frame, "2 of 2 finished") || !strings.Contains(frame, "Means over seeds") {
		t.Errorf("watch drew\n%s", frame)
	}
}

func TestADetachedSweepIsListedAndStopped(t *testing.T) {
	sandbox(t)
	t.Cleanup(func() { try("ctl s stop") })
	if got := ppotui(t, "sweep "+scripted+"--total-timesteps 1e12 --seeds 2 --jobs 1 --detach --run-dir s"); got != "s\n" {
		t.Fatalf("--detach printed %q", got)
	}
	eventually(t, "ls lists the sweep", func() bool { return strings.Contains(ppotui(t, "ls"), "0% of 2 runs") })
	if live := decode(t, ppotui(t, "ctl s status"))[0]; live.State != "training" || live.PID == 0 {
		t.Errorf("the status is %+v", live)
	}
	for words, want := range map[string]string{
		"sweep s --seeds 3": "ppotui ctl s stop",
		"ctl s pause":       "only status and stop",
	} {
		if o := try(words); o.status != 2 || !strings.Contains(o.stderr, want) {
			t.Errorf("%s gave %+v", words, o)
		}
	}

	for _, want := range []string{"stopped, at 0% of 2 runs\n", "already stopped, at 0% of 2 runs\n"} {
		if got := ppotui(t, "ctl s stop"); got != want {
			t.Errorf("stop printed %q", got)
		}
	}
	held, _ := rundir.Held("s/1/seed-1")
	if runs := string(readFile(t, "s/runs.csv")); held || !strings.Contains(runs, ",1,stopped,") {
		t.Errorf("the run is held: %v, and the runs are\n%s", held, runs)
	}
	if got := ppotui(t, "ls s"); !strings.Contains(got, "s/1/seed-1 ") {
		t.Errorf("ls of the sweep printed\n%s", got)
	}
}

func TestSweepStopsAtItsMaxTime(t *testing.T) {
	sandbox(t)
	for _, words := range []string{scripted + "--total-timesteps 1e12 --run-dir s", "s"} {
		if result := lastOfSweep(t, ppotui(t, "sweep "+words+" --max-time 50ms --ui json")); result.State != "stopped" {
			t.Errorf("sweep %s came to %+v", words, result)
		}
	}
}

func TestSweepCreatesNothingUnlessItTrains(t *testing.T) {
	sandbox(t)
	for words, want := range map[string]string{
		"":                                     "no environment",
		"nowhere":                              "no sweep at nowhere",
		"s --lr 0.1":                           "takes only --jobs",
		scripted + "--rank-by charts/SPS":      "choose among env/picked, return, eval/",
		scripted + "--rank-by min:":            "name a tag",
		scripted + "--jobs 0":                  "out of range",
		scripted + "--search-seed 2":           "add --trials",
		scripted + "--ui tui":                  "needs a terminal",
		scripted + "--vary seq-len=4,5":        "with seq-len=5",
		scripted + "--vary-arg length=5,-1":    "with length=-1",
		scripted + "--config missing.yaml":     "reading the config",
		scripted + "--seeds 3 --trials 100000": "out of range",
	} {
		o := try("sweep " + words)
		if o.status != 2 || !strings.Contains(o.stderr, want) || strings.Count(o.stderr, "\n") != 1 {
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
