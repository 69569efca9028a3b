package sweep

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/history"
	"github.com/ppotui/ppotui/internal/protocol"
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
		if !same(s.mean, test.mean) || !same(s.iqm, test.iqm) || !same(s.low, test.mean-test.margin) || !same(s.high, test.mean+test.margin) {
			t.Errorf("%+v gave %+v", test, s)
		}
	}
}

const failure, absence = -1, -2

// scored returns a plan's progress, given its runs' scores in the order of training.
func scored(p *Plan, scores ...float64) *Progress {
	progress := &Progress{Plan: p, Dir: "my sweep"}
	for i, score := range scores {
		r := Run{Combination: &p.Combinations[i%len(p.Combinations)], Seed: p.Seeds[i/len(p.Combinations)], Name: fmt.Sprint("r", i), State: Finished, Score: score}
		switch score {
		case failure:
			r.State, r.Score, r.Error = Failed, math.NaN(), "=1+1\x1b[2J"
		case absence:
			r.State, r.Score = Waiting, math.NaN()
		}
		progress.Runs = append(progress.Runs, r)
	}
	return progress
}

func TestReportRanksWholeCombinationsFirst(t *testing.T) {
	report := scored(mustPlan(t, "", "lr=0.1,0.2,0.3,0.4", "2", 0), failure, 1, 99, 5, absence, 3, failure, 7).Report()
	for _, want := range []string{
		"SEEDS 1 0.4 6 6 -6.71 to 18.7 2 of 2 2 0.2 2 2 -10.7 to 14.7 2 of 2 3 0.3 99 99 - 1 of 2; failed: 2 - 0.1 - - - 0 of 2; failed: 1; missing: 2",
		"Student's t", "r6 failed: =1+1 [2J", "best so far on Script-v0: ppotui --lr 0.4", "ppotui sweep 'my sweep'",
	} {
		if !strings.Contains(strings.Join(strings.Fields(report), " "), want) {
			t.Errorf("%q is not in\n%s", want, report)
		}
	}
}

func TestEnvironmentsAreRankedApart(t *testing.T) {
	report := scored(mustPlan(t, "", "lr=0.1,0.2 env=CartPole-v1,Acrobot-v1", "1", 0), 500, -90, 400, -80).Report()
	for _, want := range []string{"best on CartPole-v1:\n  ppotui --lr 0.1 --env CartPole-v1\n", "best on Acrobot-v1:\n  ppotui --lr 0.2 --env Acrobot-v1\n"} {
		if !strings.Contains(report, want) {
			t.Errorf("%q is not in\n%s", want, report)
		}
	}
}

func TestCSVHoldsNoFormula(t *testing.T) {
	p := scored(mustPlan(t, "", "exp-name==A1,-2+3,@x,-2.5", "1", 0), -7.5, failure, 3, absence)
	want := `env,exp-name,seed,state,return,step,train_seconds,dir,error
Script-v0,'=A1,1,finished,-7.5,0,0.000,r0,
Script-v0,'-2+3,1,failed,,0,0.000,r1,'=1+1 [2J
Script-v0,'@x,1,finished,3,0,0.000,r2,
Script-v0,-2.5,1,waiting,,0,0.000,r3,
`
	if got := string(encodeCSV(p.runRecords())); got != want {
		t.Errorf("the runs are\n%s", got)
	}
	want = `env,exp-name,rank,mean,iqm,std,ci95_low,ci95_high,finished,failed_seeds,missing_seeds,dir,command
Script-v0,'@x,1,3,3,,,,1,,,3_exp-name=-x,ppotui --exp-name @x
Script-v0,'=A1,2,-7.5,-7.5,,,,1,,,1_exp-name==A1,ppotui --exp-name =A1
Script-v0,'-2+3,,,,,,,0,1,,2_exp-name=-2+3,ppotui --exp-name=-2+3
Script-v0,-2.5,,,,,,,0,,1,4_exp-name=-2.5,ppotui --exp-name=-2.5
`
	if got := string(encodeCSV(p.summaryRecords())); got != want {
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
	got := seat([]int{0, 1, 2, 3, 4, 5, 6, 7}, []int{8, 7}, []int{6, 5, 4, 3, 1, 0, 2})
	if !slices.Equal(got, []int{0, 1, 8, 3, 4, 5, 6, 7}) {
		t.Errorf("the seats are %v", got)
	}
}
