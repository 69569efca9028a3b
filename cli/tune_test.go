package cli

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ppotui/ppotui/cli/internal/sweep"
	"github.com/ppotui/ppotui/cli/internal/tune"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/train/rundir"
)

// spend rewrites a stopped tuning as if all but some of its budget had been spent.
func spend(t *testing.T, dir string, left func(p *tune.Progress) time.Duration) {
	t.Helper()
	p, err := tune.Read(dir)
	testenv.Must(t, err)
	p.Plan.Budget += time.Second // as if it had been raised since the first command
	p.Spent = p.Plan.Budget - left(p)
	data, err := json.Marshal(p)
	testenv.Must(t, err)
	testenv.Must(t, os.WriteFile(dir+"/"+rundir.TuningFile, data, 0o666))
}

func TestTuneOutlivesAKillAndWritesTheBestSettings(t *testing.T) {
	sandbox(t)
	// The task pays for actions near 0.5, which a rate of 0 never learns.
	testenv.Must(t, os.WriteFile("base.yaml", []byte("lr: 0"), 0o666))
	const command = "tune " + scripted + "--config base.yaml --env-arg aim=1 --env-arg api_token=" + testenv.Token +
		" --vary lr=0.03 --only-varied --budget 1h --jobs 2 --run-dir t"
	process := start(t, command)
	for range 3 {
		process.until("trial")
	}
	var before *tune.Progress
	eventually(t, "the trials are stored", func() bool {
		before, _ = tune.Read("t")
		return before != nil && before.Count(sweep.Finished) >= 3
	})
	testenv.Must(t, process.Process.Kill())
	_ = process.Wait()
	if got := decode(t, ppotui(t, "ctl t status"))[0].State; got != "crashed" {
		t.Errorf("after a kill the tuning is %s", got)
	}

	// The search goes on with what is left, which is less than a confirmation needs.
	const left = 2 * time.Minute
	spend(t, "t", func(p *tune.Progress) time.Duration {
		for i := range p.Trials {
			p.Trials[i].Time = left / 4
		}
		return left
	})
	printed := ppotui(t, command)
	after, err := tune.Read("t")
	testenv.Must(t, err)
	if after.Spent < time.Hour-left || !slices.Equal(after.Trials[0].Evaluation, before.Trials[0].Evaluation) {
		t.Errorf("the tuning has spent %v, and its first trial is %+v", after.Spent, after.Trials[0])
	}
	if !strings.Contains(printed, "ppotui --config t/best.yaml") || after.Phase != tune.Done {
		t.Fatalf("going on printed\n%s", printed)
	}

	best := string(readFile(t, "t/best.yaml"))
	if !strings.Contains(best, "\nlearning-rate: 0.03\n") || strings.Contains(best, "\nseed:") {
		t.Errorf("after\n%s\nthe best settings are\n%s", printed, best)
	}
	if leaks := filesThatShow(t, "t", testenv.Token); len(leaks) > 0 || strings.Contains(printed, testenv.Token) {
		t.Errorf("others can read a credential in %q, or in\n%s", leaks, printed)
	}
	ppotui(t, "--config t/best.yaml --seed 2010001 --run-dir alone --env-arg api_token="+testenv.Token)
	winner := strings.ReplaceAll(after.Finalists[1].Name, " ", "-")
	if !slices.Equal(weights(t, "alone"), weights(t, "t/confirm/"+winner+"/seed-2010001")) {
		t.Error("the best settings do not repeat the winner's run")
	}
	if frame := ppotui(t, "watch t --once"); !strings.Contains(frame, "baseline") || !strings.Contains(frame, "Means") {
		t.Errorf("watch drew\n%s", frame)
	}

	for source, want := range map[string]string{"t": after.Finalists[1].Name, "t/trials": "trial 2"} {
		o := try("report " + source + " --out paper")
		runs := string(readFile(t, "paper/runs.csv"))
		hasTrials := strings.Contains(runs, "t/trials/")
		named := strings.Contains(runs, ",baseline,") && strings.Contains(runs, ","+want+",")
		if o.status != 0 || !named || hasTrials != (source == "t/trials") {
			t.Errorf("the report of %s gave %+v, and the runs\n%s", source, o, runs)
		}
	}

	for words, want := range map[string]string{
		"tune t --budget 5m":      "can only grow",
		"tune t --budget 61m":     "leaves too little",
		command + " --gamma 0.5":  "holds another tuning",
		"sweep t":                 "is a tuning",
		"tune t/confirm":          "is a sweep",
		"tune t --rank-by return": "takes only --budget",
	} {
		if o := try(words); o.status != 2 || !strings.Contains(o.stderr, want) {
			t.Errorf("%s gave %+v", words, o)
		}
	}
}

func TestTuneCreatesNothingUnlessItSearches(t *testing.T) {
	sandbox(t)
	for words, want := range map[string]string{
		"":                              "no environment",
		"nowhere":                       "no tuning at nowhere",
		scripted + "--budget 10":        "not a length of time",
		scripted + "--budget 1ms":       "is too small",
		scripted + "--sampler cma":      "choose tpe or random",
		scripted + "--only-varied":      "nothing to search",
		scripted + "--rank-by env/typo": "choose among env/picked",
		scripted + "--total-timesteps 1e12 --budget 1m --jobs 1": "leave out total-timesteps",
	} {
		o := try("tune " + words)
		if o.status != 2 || !strings.Contains(o.stderr, want) || strings.Count(o.stderr, "\n") != 1 {
			t.Errorf("tune %s: %+v", words, o)
		}
	}
	if space := ppotui(t, "tune "+scripted+"--dry-run"); !strings.HasPrefix(space, "learning-rate=log:") {
		t.Errorf("a dry run printed\n%s", space)
	}
	if left, _ := os.ReadDir("."); len(left) > 0 {
		t.Errorf("%v was created", left)
	}
}
