package sweep

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/logging/history"
	"github.com/ppotui/ppotui/train/rundir"
)

func TestSummary(t *testing.T) {
	nan := math.NaN()
	for _, test := range []struct {
		scores            []float64
		mean, iqm, margin float64
	}{
		{nil, nan, nan, nan},
		{[]float64{3}, 3, 3, nan},
		// The margins are a printed table's t, times the sample's deviation, over the root of n.
		{[]float64{1, 3}, 2, 2, 12.7062},
		{[]float64{20, 1, 4, 2, 3}, 6, 3, 2.77645 * math.Sqrt(250.0/4/5)},
		{[]float64{9, 0, 0, 1, 1, 2, 2, 9}, 3, 1.5, 2.36462 * math.Sqrt(100.0/7/8)},
	} {
		s := summarize(test.scores)
		same := func(a, b float64) bool { return math.Abs(a-b) < 1e-4 || math.IsNaN(a) && math.IsNaN(b) }
		sameInterval := same(s.low, test.mean-test.margin) && same(s.high, test.mean+test.margin)
		if !same(s.mean, test.mean) || !same(s.iqm, test.iqm) || !sameInterval {
			t.Errorf("%+v gave %+v", test, s)
		}
	}
}

const failure, absence = -1, -2

// scored returns a plan's progress, given its runs' returns in the order of training.
func scored(p *Plan, scores ...float64) *Progress {
	progress := &Progress{Plan: p, Dir: "my sweep"}
	for i, score := range scores {
		seed, combination := i/len(p.Combinations), i%len(p.Combinations)
		r := Run{Combination: &p.Combinations[combination], Seed: p.Seeds[seed], Name: fmt.Sprint("r", i)}
		switch score {
		case failure:
			r.State = Failed
			r.Error = "=1+1\x1b[2J"
		case absence:
			r.State = Waiting
		default:
			r.State = Finished
			r.evaluation = protocol.Metrics{{Tag: protocol.TagEvalReturn, Value: score}}
		}
		progress.Runs = append(progress.Runs, r)
	}
	return progress
}

func TestReportRanksWholeCombinationsFirst(t *testing.T) {
	report := scored(mustPlan(t, "", "lr=0.1,0.2,0.3,0.4", "2", 0), failure, 1, 99, 5, absence, 3, failure, 7).Report(0)
	for _, want := range []string{
		"SEEDS 1 0.4 6 6 -6.71 to 18.7 2 of 2 2 0.2 2 2 -10.7 to 14.7 2 of 2 " +
			"3 0.3 99 99 - 1 of 2; failed: 2 - 0.1 - - - 0 of 2; failed: 1; missing: 2",
		"Student's t", "r6 failed: =1+1 [2J", "best so far on Script-v0: ppotui --lr 0.4", "ppotui sweep 'my sweep'",
	} {
		if !strings.Contains(strings.Join(strings.Fields(report), " "), want) {
			t.Errorf("%q is not in\n%s", want, report)
		}
	}
}

func TestEnvironmentsAreRankedApart(t *testing.T) {
	report := scored(mustPlan(t, "", "lr=0.1,0.2 env=CartPole-v1,Acrobot-v1", "1", 0), 500, -90, 400, -80).Report(0)
	for _, want := range []string{
		"best on CartPole-v1:\n  ppotui --lr 0.1 --env CartPole-v1\n",
		"best on Acrobot-v1:\n  ppotui --lr 0.2 --env Acrobot-v1\n",
	} {
		if !strings.Contains(report, want) {
			t.Errorf("%q is not in\n%s", want, report)
		}
	}
}

func TestTableForAScreen(t *testing.T) {
	p := scored(mustPlan(t, "", "exp-name=a,広い名前です,c", "1", 0), absence, 5, absence)
	want := `Script-v0
RANK  MEAN  IQM  95% INTERVAL  exp-name      SEEDS
1     5     5    -             広い名前です  1 of 1
no result yet for 2 combinations
`
	if got := p.Table(); got != want {
		t.Errorf("the table is\n%s", got)
	}
}

func TestANarrowReportKeepsTheRankTheValuesAndTheMean(t *testing.T) {
	p := scored(mustPlan(t, "", "lr=0.1,0.2 gamma=0.9", "2", 0), 1, failure, 3, 4)
	want := `Script-v0
RANK  lr   gamma  MEAN  SEEDS
1     0.1  0.9    2     2 of 2
2     0.2  0.9    4     1 of 2;
                        failed: 1
(no room for IQM, 95% INTERVAL)
`
	if got := p.Report(38); !strings.HasPrefix(got, want) {
		t.Errorf("the report is\n%s", got)
	}
}

func TestLegendsHaveRoomForTheValues(t *testing.T) {
	for axes, want := range map[string]string{
		"lr=0.1 gamma=0.9":             "lr=0.1 gamma=0.9 ×0",
		"lr=0.1 gamma=0.9 hidden=none": "0.1 0.9 none ×0",
	} {
		p := scored(mustPlan(t, "", axes, "1", 0), 5)
		p.Runs[0].Dir = t.TempDir()
		if _, means := new(Curves).Poll(p); means[0].Name != want {
			t.Errorf("%s is called %s", axes, means[0].Name)
		}
	}
}

func TestAStoppedRunIsNotDone(t *testing.T) {
	p := mustPlan(t, "", "", "4", 0)
	s := Sweep{Plan: p, dir: new(rundir.Dir), runs: scored(p, 5, failure, absence, absence).Runs}
	s.runs[2].State, s.runs[2].Step = Stopped, 32 // of 64
	if got := s.Progress().Share; got != 2.5/4 {
		t.Errorf("the share is %v", got)
	}
}

func TestWarningsAreTheCommonestFew(t *testing.T) {
	p := scored(mustPlan(t, "", "", "3", 0), 1, 2, 3)
	for i, text := range []string{"a b", "c d", "c e"} {
		p.Runs[i].warnings = strings.Fields(text)
	}
	want := []string{"r1 and 1 other run: c", "r0: a", "r0: b", "and 2 more, which the runs' journals have"}
	if got := p.Warnings(); !slices.Equal(got, want) {
		t.Errorf("the warnings are %q", got)
	}
}

func TestCSVHoldsNoFormula(t *testing.T) {
	p := scored(mustPlan(t, "", "exp-name==A1,-2+3,@x,-2.5", "1", 0), -7.5, failure, 3, absence)
	want := `env,exp-name,seed,state,return,step,train_seconds,dir,error,score
Script-v0,'=A1,1,finished,-7.5,0,0.000,r0,,-7.5
Script-v0,'-2+3,1,failed,,0,0.000,r1,'=1+1 [2J,
Script-v0,'@x,1,finished,3,0,0.000,r2,,3
Script-v0,-2.5,1,waiting,,0,0.000,r3,,
`
	if got := string(format.CSV(p.runRecords())); got != want {
		t.Errorf("the runs are\n%s", got)
	}
	want = "env,exp-name,rank,mean,iqm,std,ci95_low,ci95_high,finished,failed_seeds,missing_seeds," +
		`dir,command,group,ranked_by,unscored_seeds,return
Script-v0,'@x,1,3,3,,,,1,,,3_exp-name=-x,ppotui --exp-name @x,Script-v0,return,,3
Script-v0,'=A1,2,-7.5,-7.5,,,,1,,,1_exp-name==A1,ppotui --exp-name =A1,Script-v0,return,,-7.5
Script-v0,'-2+3,,,,,,,0,1,,2_exp-name=-2+3,ppotui --exp-name=-2+3,Script-v0,return,,
Script-v0,-2.5,,,,,,,0,,1,4_exp-name=-2.5,ppotui --exp-name=-2.5,Script-v0,return,,
`
	if got := string(format.CSV(p.summaryRecords())); got != want {
		t.Errorf("the summary is\n%s", got)
	}
}

func TestAverageCountsEachRunOnce(t *testing.T) {
	var dense, short history.Run
	for step := range int64(4) {
		dense.Add(protocol.TagReturn, 10+step, float64(step)) // Their mean is 1.5.
	}
	dense.Add(protocol.TagReturn, 9000, 8)
	short.Add(protocol.TagReturn, 12, 4.5)
	past := newAverage(10_000)
	past.add(&dense)
	all := past.clone()
	all.add(&short)
	means := func(a *average) (values []float64) {
		for _, b := range a.run("").Curves[protocol.TagReturn].Buckets {
			values = append(values, b.Mean())
		}
		return values
	}
	if !slices.Equal(means(all), []float64{3, 8}) || !slices.Equal(means(past), []float64{1.5, 8}) {
		t.Errorf("both runs give %v, and the first %v", means(all), means(past))
	}
}

func TestCurvesKeepTheirPlaces(t *testing.T) {
	got := AssignSlots([]int{0, 1, 2, 3, 4, 5, 6, 7}, []int{8, 7}, []int{6, 5, 4, 3, 1, 0, 2})
	if !slices.Equal(got, []int{0, 1, 8, 3, 4, 5, 6, 7}) {
		t.Errorf("the slots are %v", got)
	}
}
