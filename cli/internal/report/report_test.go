package report

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/logging/tfevents"
)

// ramp returns the values 1 to n.
func ramp(n int) (values []float64) {
	for i := range n {
		values = append(values, float64(i+1))
	}
	return values
}

func wantRows(t *testing.T, r *Report, rows ...string) {
	t.Helper()
	for _, row := range rows {
		if page := string(r.markdown()); !strings.Contains(page, row) {
			t.Errorf("%q is missing from\n%s", row, page)
		}
	}
}

func TestAllRunsGetOneKindOfScore(t *testing.T) {
	t.Chdir(t.TempDir())
	logOwnRun(t, "ours/1", "seed=1", 100)
	logOwnRun(t, "ours/2", "seed=2", 300)
	logOwnRun(t, "ours/3", "seed=3")
	logCurve(t, "sb3", "rollout/ep_rew_mean", 2, 2)
	logCurve(t, "sb3", "eval/mean_reward", 50, 60)
	logCurve(t, "early", "rollout/ep_rew_mean", 3, 3)
	logCurve(t, "early", "eval/mean_reward", 50)

	r := newReport(t, Options{Sources: []string{"ours", "sb3"}})
	wantRows(t, r, "in the final evaluation",
		"| ppotui | 2 of 3 | 1.28k | 200.0 [100.0, 300.0] |", "| sb3 | 1 | 20 | 60.0 |")
	wantNotes(t, r.Notes(), "Taken for runs of", "has not finished: ours/3", "unequal numbers of steps")

	r = newReport(t, Options{Sources: []string{"ours", "sb3", "early"}})
	wantRows(t, r, "over the last tenth of training", "| ppotui | 3 | 20 | 1.00 [1.00, 1.00] |", "| sb3 | 1 | 20 | 2.00 |")
	wantNotes(t, r.Notes(), "Taken for runs of", "have no final evaluation: early.", "before it has finished: ours/3")

	r = newReport(t, Options{Sources: []string{"sb3", "early"}, Score: Evaluation})
	wantRows(t, r, "| sb3 | 1 | 20 | 60.0 |", "| early | 0 of 1 |  |  |")
}

func TestTrainingScoresCoverTheSameSteps(t *testing.T) {
	t.Chdir(t.TempDir())
	diverged := append(ramp(50), slices.Repeat([]float64{math.NaN()}, 50)...)
	for i, values := range [][]float64{ramp(100), ramp(200), ramp(120), ramp(20), diverged} {
		logCurve(t, fmt.Sprint("a/", i), protocol.TagReturn, values...)
	}
	r := newReport(t, Options{Sources: []string{"a"}})
	wantRows(t, r, "| a | 3 of 5 | 1k | 95.5 [95.5, 95.5] |") // the mean of 91 to 100
	wantNotes(t, r.Notes(), "passed over: a/4", "half as long as the others: a/3", "at the end: a/4")

	sparse := []tfevents.Point{{Step: 0, Value: 0}, {Step: 200, Value: 8}}
	if got := meanOfLastTenth(sparse, 150); got != 6 {
		t.Errorf("between two points, the score is %v", got)
	}
}

func TestCurvesOfUnequalStepsAndLengthsAreAveraged(t *testing.T) {
	line := func(interval, end int64, offset float64) (points []tfevents.Point) {
		for step := interval; step <= end; step += interval {
			points = append(points, tfevents.Point{Step: step, Value: float64(step) + offset})
		}
		return points
	}
	curve := meanCurve([][]tfevents.Point{line(7, 10_000, 0), line(250, 10_000, 30), line(100, 6000, 90)})
	if first, last := curve[0].step, curve[len(curve)-1].step; first != 300 || last != 10_000 {
		t.Errorf("the curve goes from %v to %v", first, last)
	}
	for _, p := range curve[:len(curve)-1] {
		runs, offset, highest := 3, 40.0, 90.0
		if p.step > 6000 {
			runs, offset, highest = 2, 15, 30
		}
		got := []float64{p.Value - offset, p.Low, p.High - highest}
		isOff := func(value float64) bool { return math.Abs(value-p.step) > 1e-6 }
		if p.runs != runs || slices.ContainsFunc(got, isOff) {
			t.Errorf("%+v", p)
		}
	}
	if curve := meanCurve([][]tfevents.Point{{{Step: 0, Value: 4}}}); len(curve) != 1 || curve[0].Value != 4 {
		t.Errorf("a single point gives %+v", curve)
	}
}

func TestVariantsAreComparedOnEachTaskAndOverAll(t *testing.T) {
	t.Chdir(t.TempDir())
	for dir, scores := range map[string][]float64{
		"Aa-v0/x": {10, 30}, "Aa-v0/y": {0, 20}, "Bb-v0/x": {-4, -3}, "Bb-v0/y": {-5, -5}, "Bb-v0/z": {-4},
	} {
		for seed, score := range scores {
			logCurve(t, fmt.Sprint(dir, "/", seed), "Episode Reward", score)
		}
	}
	var published Reference
	testenv.Must(t, published.UnmarshalText([]byte("Paper@Aa-v0=25")))
	r := newReport(t, Options{Sources: []string{"."}, References: []Reference{published}})
	wantRows(t, r,
		"| Aa-v0 | Paper |  |  | 25.0 |",
		"| x | 4 | 0.71 [", "| y | 4 | 0.17 [", // (1/3 + 1 + 1/2 + 1) / 4, and (2/3) / 4
		"| Aa-v0 | x | y | 0.75 [", "| Bb-v0 | x | z | 0.75 |", "| Mean of 2 tasks | x | y | 0.88 [")
	wantNotes(t, r.Notes(), "lack of a score on some: z.")

	r = newReport(t, Options{Sources: []string{"."}, Metrics: []Metric{metric(t, "min:absent,Episode Reward")}})
	wantRows(t, r, "less is better", "| 20.0 [10.0, 30.0] | 30.0 |", "| x | 4 | 0.29 [", "| Aa-v0 | x | y | 0.25 [")
}

func TestManyVariantsKeepTheReportSmall(t *testing.T) {
	t.Chdir(t.TempDir())
	for i := range 12 {
		logCurve(t, fmt.Sprint("v", i), protocol.TagReturn, float64(i))
	}
	r := newReport(t, Options{Sources: []string{"."}})
	curves, comparisons := r.figures()[0].Panels[0].Curves, r.analyses[0].comparisons
	if len(curves) != mostCurves || curves[0].Name != "v11" || len(comparisons) != 11 || comparisons[10].x != "v11" {
		t.Errorf("the curves are %v, and the comparisons %v", curves, comparisons)
	}
	wantNotes(t, r.Notes(), "only the best is compared", "only the best 10 variants")
}

func TestBadInputIsRefusedWithAWayOut(t *testing.T) {
	t.Chdir(t.TempDir())
	logCurve(t, "Aa-v0", "score/total", 1)
	writeFile(t, "junk/events.out.tfevents.1", []byte("this is not an event file"))
	writeFile(t, "empty/notes.txt", nil)
	total := []Metric{metric(t, "score/total")}
	logs := []string{"Aa-v0"}
	for want, o := range map[string]Options{
		"nor NAME=DIR":                           {Sources: []string{"a=absent"}},
		"holds no runs":                          {Sources: []string{"Aa-v0", "empty"}},
		"too long for a name":                    {Sources: []string{strings.Repeat("n", 201) + "=Aa-v0"}},
		"is corrupt":                             {Sources: []string{"junk"}},
		"choose with --metric among score/total": {Sources: logs},
		"did you mean score/total?":              {Sources: logs, Metrics: []Metric{metric(t, "score/totl")}},
		"use --score training":                   {Sources: logs, Metrics: total, Score: Evaluation},
		"did you mean Aa-v0?":                    {Sources: logs, Metrics: total, References: []Reference{{task: "Aa-v1"}}},
	} {
		if _, err := New(o); !usage.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%v lacks %q", err, want)
		}
	}
	for _, text := range []string{"", "5", "=5", "SAC@Hopper-v5", "SAC=high", "SAC=1e300", "SAC=nan"} {
		if err := new(Reference).UnmarshalText([]byte(text)); err == nil {
			t.Errorf("%q passed as a reference", text)
		}
	}
}
