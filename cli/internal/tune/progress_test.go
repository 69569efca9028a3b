package tune

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ppotui/ppotui/cli/internal/sweep"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/train/rundir"
)

const failure, absence = -1, -2

func outcomeOf(score float64) Outcome {
	switch score {
	case failure:
		return Outcome{State: sweep.Failed, Error: "it broke"}
	case absence:
		return Outcome{State: sweep.Stopped}
	}
	return Outcome{State: sweep.Finished, Evaluation: protocol.Metrics{{Tag: protocol.TagEvalReturn, Value: score}}}
}

// searchedWith returns a tuning whose trials have had some scores.
func searchedWith(t *testing.T, scores ...float64) *Progress {
	t.Helper()
	p := &Progress{Format: fileFormat, Plan: *mustPlan(t, request(t, "")), Phase: Searching, Round: 1}
	for range scores {
		_, err := p.startTrial()
		testenv.Must(t, err)
	}
	for i, score := range scores {
		p.Trials[i].Outcome = outcomeOf(score)
	}
	return p
}

func TestVerdicts(t *testing.T) {
	for _, test := range []struct {
		baseline, other []float64
		rankBy, want    string
	}{
		{[]float64{5, 6, 7}, []float64{5, 6, 7}, "return", "Nothing beat the baseline on 3 fresh seeds"},
		{[]float64{5, 6, 7}, []float64{99, 99, failure}, "return", "Nothing beat the baseline on 3"},
		{[]float64{5, 6, absence}, []float64{4, 6, 99}, "return", "Nothing beat the baseline on 2"},
		{[]float64{5, 6, 7}, []float64{15, 16, 17}, "min:return", "Nothing beat the baseline"},
		// Welch's interval has 4 degrees of freedom here: 2.776 times the root of 2/3.
		{[]float64{5, 6, 7}, []float64{7, 8, 9}, "return", "ahead of the baseline by 2 +/- 2.27 on 3 fresh seeds. That may"},
		{[]float64{5, 6, 7}, []float64{15, 16, 17}, "return", "trial 2, which beat the baseline by 10 +/- 2.27"},
		{[]float64{15, 16, 17}, []float64{5, 6, 7}, "min:return", "beat the baseline by 10 +/- 2.27"},
		{[]float64{5}, []float64{99}, "return", "by 94 on 1 fresh seed. That may be luck"},
		{[]float64{9, failure}, []float64{5, 5}, "return", "the baseline failed more often"},
		{[]float64{5}, []float64{absence}, "return", "trial 2, which no fresh seed has confirmed"},
	} {
		p := searchedWith(t, 1, 2)
		testenv.Must(t, p.Plan.RankBy.UnmarshalText([]byte(test.rankBy)))
		for i, scores := range [][]float64{test.baseline, test.other} {
			f := Finalist{Name: p.Trials[i].name(), Values: p.Trials[i].Values}
			for _, score := range scores {
				f.Runs = append(f.Runs, outcomeOf(score))
			}
			p.Finalists = append(p.Finalists, f)
		}
		if report := p.Report(80); !strings.Contains(report, test.want) {
			t.Errorf("%+v gave\n%s", test, report)
		}
	}
}

func TestTheFinalistsAreTheBaselineAndTheLeadersOnFreshSeeds(t *testing.T) {
	p := searchedWith(t, 0, 1, 9, failure, 8, 2, 3, 7, 4, 5, 6, 1, 1, 1, 1)
	p.chooseFinalists(1, time.Hour)
	var names []string
	for _, f := range p.Finalists {
		names = append(names, f.Name)
	}
	if !slices.Equal(names, []string{"baseline", "consensus", "trial 3", "trial 5", "trial 8", "trial 11"}) {
		t.Errorf("the finalists are %q", names)
	}
	if seed := p.Finalists[0].Runs[0].Seed; seed <= p.Plan.trialSeed(mostTrials) {
		t.Errorf("a trial may have had seed %d", seed)
	}
}

func TestASearchThatCanGiveNoResultEnds(t *testing.T) {
	failures := slices.Repeat([]float64{failure}, 8)
	if err := searchedWith(t, failures...).checkFirstTrials(0); err == nil || !strings.Contains(err.Error(), "it broke") {
		t.Errorf("failures gave %v", err)
	}
	if err := searchedWith(t, append(failures, 1)...).checkFirstTrials(0); err != nil {
		t.Errorf("failures beside a score gave %v", err)
	}
	p := searchedWith(t, 1, 2, 3)
	testenv.Must(t, p.Plan.RankBy.UnmarshalText([]byte("env/typo")))
	if err := p.checkFirstTrials(0); err == nil || !strings.Contains(err.Error(), "choose among") {
		t.Errorf("a measure that no run has gave %v", err)
	}
}

func TestHowATrialEnds(t *testing.T) {
	broke := errors.New("it broke")
	for _, test := range []struct {
		evaluation protocol.Metrics
		cause, err error
		want       sweep.State
	}{
		{outcomeOf(3).Evaluation, errTooSlow, broke, sweep.Finished},
		{outcomeOf(math.NaN()).Evaluation, nil, nil, sweep.Failed},
		{nil, nil, broke, sweep.Failed},
		{nil, errHopeless, broke, Pruned},
		{nil, context.DeadlineExceeded, nil, TimedOut},
		{nil, context.Canceled, nil, sweep.Stopped},
	} {
		var trial Trial
		trial.end(test.evaluation, test.cause, test.err)
		if trial.State != test.want {
			t.Errorf("%+v gave %s", test, trial.State)
		}
	}
}

func fixture(tb testing.TB) []byte {
	tb.Helper()
	data, err := os.ReadFile("testdata/format1/" + rundir.TuningFile)
	testenv.Must(tb, err)
	return data
}

func TestFormat1StillOpens(t *testing.T) {
	p, err := decode(fixture(t))
	testenv.Must(t, err)
	report := p.Report(0)
	for _, want := range []string{"trial 9, ahead of the baseline by 688", "10 trials: 5 finished, 5 pruned"} {
		if !strings.Contains(report, want) {
			t.Errorf("%q is not in\n%s", want, report)
		}
	}
}

func TestDamagedTuningsAreRefused(t *testing.T) {
	for _, test := range []struct{ old, new, want string }{
		{`"format":1`, `"format":2`, "newer"},
		{`"phase":"done"`, `"phase":""`, "damaged"},
		{`"number":2`, `"number":3`, "trial 2"},
		{`"space":[`, `"space":["vf-coef=1,2",`, "trial 1"},
		{`"sampler":"tpe"`, `"sampler":"x"`, "incomplete"},
	} {
		damaged := bytes.Replace(fixture(t), []byte(test.old), []byte(test.new), 1)
		if _, err := decode(damaged); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%+v gave %v", test, err)
		}
	}
}

func FuzzProgress(f *testing.F) {
	f.Add(fixture(f))
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := decode(data)
		if err != nil {
			return
		}
		again, err := json.Marshal(p)
		testenv.Must(t, err)
		if _, err := decode(again); err != nil || p.Report(80) == "" || p.Table() == "" {
			t.Errorf("a tuning that was read cannot be read again, or shown: %v", err)
		}
	})
}
