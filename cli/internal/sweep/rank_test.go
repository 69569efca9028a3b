package sweep

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/internal/usage"
)

func mustMeasure(t *testing.T, text string) (m Measure) {
	t.Helper()
	testenv.Must(t, m.UnmarshalText([]byte(text)))
	return m
}

// withPicked gives the runs their final env/picked, apart from those for which it is NaN.
func withPicked(p *Progress, figures ...float64) *Progress {
	for i, figure := range figures {
		if !math.IsNaN(figure) {
			p.Runs[i].evaluation.Add("eval/env/picked", figure)
		}
	}
	return p
}

// winners returns the commands that a report recommends, each after its heading.
func winners(report string) (found []string) {
	for paragraph := range strings.SplitSeq(report, "\n\n") {
		if strings.HasPrefix(paragraph, "best") {
			found = append(found, strings.Join(strings.Fields(paragraph), " "))
		}
	}
	return found
}

func TestOnlyLikeReturnsAreRankedTogether(t *testing.T) {
	for _, test := range []struct {
		axes    string
		returns []float64
		caution string
		want    []string
	}{
		{".reward=1,5", []float64{1, 9}, "across reward", nil},
		{"time-limit=3,4", []float64{1, 9}, "across time-limit", nil},
		{"eval-seed=1,2 num-eval-runs=1,2", []float64{1, 2, 3, 4}, "across eval-seed, num-eval-runs", nil},
		{"env=" + testenv.Nim + " self-play=true,false", []float64{1, 9}, "across self-play", nil},
		{"python=a,b", []float64{1, 9}, "across python", nil},
		{"env=CartPole-v1,Acrobot-v1", []float64{1, 9}, "across environments", nil},
		{"lr=0.1,0.2 .reward=1,5", []float64{2, 8, 1, 9}, "across reward", []string{
			"best on Script-v0 with reward=1: ppotui --lr 0.1 --env-arg reward=1",
			"best on Script-v0 with reward=5: ppotui --lr 0.2 --env-arg reward=5",
		}},
		// These change what is learnt from, and not what is scored.
		{"clip-reward=1,2 .reward=5", []float64{1, 9}, "", []string{
			"best on Script-v0: ppotui --clip-reward 2 --env-arg reward=5",
		}},
		{"gamma=0.5,0.9", []float64{9, 1}, "", []string{"best on Script-v0: ppotui --gamma 0.5"}},
	} {
		plan, err := decodePlan(mustPlan(t, "", test.axes, "1", 0).encode())
		testenv.Must(t, err)
		report := scored(plan, test.returns...).Report(0)
		if !slices.Equal(winners(report), test.want) {
			t.Errorf("%s gave\n%s", test.axes, report)
		}
		if got := plan.Caution(); !strings.HasSuffix(got, test.caution) || (got == "") != (test.caution == "") {
			t.Errorf("%s cautions %q", test.axes, got)
		}
	}
}

func TestLoneVariantsShareATableWithoutRanks(t *testing.T) {
	p := withPicked(scored(mustPlan(t, "", ".reward=1,5", "1", 0), 10, 50), 7, 0.5)
	want := `Script-v0, not ranked
RANK  MEAN  IQM  95% INTERVAL  env/picked  reward  SEEDS
-     10    10   -             7           1       1 of 1
-     50    50   -             0.5         5       1 of 1

Returns do not compare across reward, so there is no winner overall.
For one, add --rank-by with a figure that means the same throughout:
  env/picked, eval/avg_length
  eval/avg_return, only if the task and its reward are the same
`
	if got := p.Table(); got != want {
		t.Errorf("the table is\n%s", got)
	}
	want = "env,env-arg:reward,rank,mean,iqm,std,ci95_low,ci95_high,finished,failed_seeds,missing_seeds," +
		`dir,command,group,ranked_by,unscored_seeds,return,env/picked
Script-v0,1,,10,10,,,,1,,,1_reward=1,ppotui --env-arg reward=1,Script-v0 with reward=1,return,,10,7
Script-v0,5,,50,50,,,,1,,,2_reward=5,ppotui --env-arg reward=5,Script-v0 with reward=5,return,,50,0.5
`
	if got := string(format.CSV(p.summaryRecords())); got != want {
		t.Errorf("the summary is\n%s", got)
	}
}

func TestAMeasureRanksAcrossArguments(t *testing.T) {
	for by, want := range map[string][]string{
		"env/picked":          {"1", "2", "3", "4"},
		"max:picked":          {"1", "2", "3", "4"},
		"min:eval/env/picked": {"2", "1", "3", "4"},
		"eval/avg_return":     {"4", "3", "2", "1"},
		"min:return":          {"1", "2", "3", "4"},
	} {
		plan := mustPlan(t, "", ".reward=1,2,3,4", "2", 0)
		plan.RankBy = mustMeasure(t, by)
		// The third combination has the figure on one seed only, and the fourth on neither.
		nan := math.NaN()
		p := withPicked(scored(plan, 1, 2, 3, 4, 1, 2, 3, 4), 6, 5, 99, nan, 6, 5, nan, nan)
		var got []string
		for _, r := range p.groups()[0].rows {
			got = append(got, r.Values[0])
		}
		report := p.Report(0)
		winner := "best on Script-v0: ppotui --env-arg reward=" + want[0]
		if !slices.Equal(got, want) || !slices.Equal(winners(report), []string{winner}) {
			t.Errorf("%s gave\n%s", by, report)
		}
		if strings.Contains(by, "picked") && !strings.Contains(report, "1 of 2; unscored: 2\n") {
			t.Errorf("%s does not say which seed lacks it:\n%s", by, report)
		}
	}
}

func TestAMeasureMustBeInEveryEvaluation(t *testing.T) {
	for _, test := range []struct{ flags, axes, by, want string }{
		{"", "", "env/picked", ""},
		{"env=" + testenv.Relay, "", "agent_1/env/recalled", ""},
		{"env=" + testenv.Relay, ".agents=2,1", "eval/agent_1/avg_return", "Relay-v0 with agents=1 has no"},
		{"", "env=Hopper-v5,CartPole-v1", "x_position", "CartPole-v1 has no"},
		{"env=ConnectFour-v0 self-play=true", "", "eval/win_rate", ""},
		{"env=CartPole-v1", "", "eval/win_rate", "CartPole-v1 has no"},
		{"", "", "losses/entropy", "choose among env/picked"},
	} {
		err := mustMeasure(t, test.by).check(mustPlan(t, test.flags, test.axes, "1", 0).all())
		refused := usage.Is(err) && test.want != "" && strings.Contains(err.Error(), test.want)
		if accepted := err == nil && test.want == ""; !accepted && !refused {
			t.Errorf("%+v gave %v", test, err)
		}
	}
}

func FuzzMeasure(f *testing.F) {
	for _, text := range []string{
		"return",
		"min:return",
		"max:x",
		"min:eval/env/distance",
		"eval/agent_0/avg_return",
		"a\nb",
	} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var m, again Measure
		if m.UnmarshalText(text) != nil {
			return
		}
		if err := again.UnmarshalText([]byte(m.String())); err != nil || again != m {
			t.Errorf("%q is stored as %q, which is read as %q, %v", text, m, again, err)
		}
	})
}
