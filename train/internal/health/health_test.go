package health

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/testenv"
)

func healthy(update int) Vitals {
	return Vitals{
		KL: 0.01, ClipFraction: 0.1, ExplainedVariance: 0.9,
		Return: float64(10 * update), ActionStd: 0.5, EntropyShare: math.NaN(),
	}
}

func TestEachProblemIsNamedOnceWithItsEdit(t *testing.T) {
	for _, tt := range []struct {
		problem, fix string
		spoil        func(v *Vitals, update int)
	}{
		{"", "", func(*Vitals, int) {}},
		{"", "", func(v *Vitals, update int) { v.KL = float64(update % 2) }},
		{"", "", func(v *Vitals, _ int) { v.Return, v.ExplainedVariance = min(500, v.Return), 0 }},
		{"", "", func(v *Vitals, update int) { v.Return = -300 + 40*math.Sin(float64(update)/9) }},
		{"KL reached 2", "learning-rate", func(v *Vitals, _ int) { v.KL, v.ClipFraction = 2, 0.9 }},
		{"70% of the samples", "learning-rate", func(v *Vitals, _ int) { v.ClipFraction = 0.7 }},
		{"skipped", "learning-rate", func(v *Vitals, _ int) { v.SkippedSteps = 1 }},
		{"entropy", "ent-coef", func(v *Vitals, _ int) { v.ActionStd = 0.001 }},
		{"entropy", "ent-coef", func(v *Vitals, _ int) { v.ActionStd, v.EntropyShare = math.NaN(), 0.001 }},
		{"explained variance", "vf-coef", func(v *Vitals, _ int) { v.Return, v.ExplainedVariance = 20, 0.01 }},
	} {
		var m Monitor
		var found []protocol.Finding
		timeline := testenv.Timeline(t)
		timeline.Now.TotalTimesteps = 1e6
		for update := range 200 {
			v := healthy(update)
			tt.spoil(&v, update)
			found = append(found, m.Observe(v, timeline, 64*int64(update))...)
		}
		if tt.problem == "" && len(found) == 0 {
			continue
		}
		if len(found) != 1 || !strings.Contains(found[0].Problem, tt.problem) || found[0].Fix.Name != tt.fix {
			t.Errorf("got %v, want %q", found, tt.problem)
			continue
		}
		changes, err := timeline.Edit(64, found[0].Fix)
		m.Treat(changes)
		if err != nil || len(m.Findings()) != 0 {
			t.Errorf("after its fix, %v is left; %v", m.Findings(), err)
		}
	}
}

func TestACollapseStandsUntilTheReturnRecovers(t *testing.T) {
	var m Monitor
	var warnings []protocol.Finding
	var step int64
	timeline := testenv.Timeline(t)
	timeline.Now.TotalTimesteps = 1e6
	holdReturn := func(value float64, updates int) {
		for range updates {
			v := healthy(0)
			v.Return = value
			step += 64
			warnings = append(warnings, m.Observe(v, timeline, step)...)
		}
	}
	expect := func(problem string) {
		t.Helper()
		f := m.Findings()
		if len(f) != 1 || !strings.HasPrefix(f[0].Problem, problem) {
			t.Fatalf("got %v, want %q", f, problem)
		}
		if rate, err := strconv.ParseFloat(f[0].Fix.Value, 64); err != nil || rate > timeline.Rate(step) {
			t.Errorf("at a rate of %v, it suggests %v", timeline.Rate(step), f[0].Fix)
		}
	}

	holdReturn(13, 1)
	holdReturn(2849, 30)
	holdReturn(715, 3)
	expect("the return fell from 2,849 to 715")
	holdReturn(1012, 4*recovery)
	expect("the return fell from 2,849 to 715, and is now 1,012")

	changes, err := timeline.Edit(step, testenv.Layer("lr=1e-6").Values...)
	testenv.Must(t, err)
	m.Treat(changes)
	expect("the return fell from 2,849 to 715, and is now 1,012")

	holdReturn(2500, 1)
	if len(m.Findings()) != 0 || len(warnings) != 1 {
		t.Errorf("after the recovery %v stands, and the warnings were %v", m.Findings(), warnings)
	}
	holdReturn(100, 3)
	expect("the return fell from 2,849 to 100")
}

func TestAWaveOfTimeLimitsIsNoCollapse(t *testing.T) {
	var m Monitor
	timeline := testenv.Timeline(t)
	timeline.Now.NumEnvs, timeline.Now.NumSteps = 256, 32
	var step int64
	holdReturn := func(value float64, updates int) {
		for range updates {
			v := healthy(0)
			v.Return, v.TimeLimit = value, 1000
			step += 256 * 32
			m.Observe(v, timeline, step)
		}
	}
	for range 3 {
		holdReturn(5, 30)
		if f := m.Findings(); len(f) != 0 {
			t.Fatalf("got %v", f)
		}
		holdReturn(40, 1)
	}
	holdReturn(5, 40)
	if f := m.Findings(); len(f) != 1 {
		t.Errorf("a lasting fall gives %v", f)
	}
}

func TestACollapseRightAfterAResumeIsNoticed(t *testing.T) {
	var m Monitor
	m.Begin(2000)
	for update := range int64(3) {
		m.Observe(healthy(0), testenv.Timeline(t), 64*(100+update))
	}
	if f := m.Findings(); len(f) != 1 || !strings.Contains(f[0].Problem, "fell from 2,000") {
		t.Errorf("got %v", f)
	}
}

func TestAFindingClearsAfterRecovery(t *testing.T) {
	var m Monitor
	timeline := testenv.Timeline(t)
	_, err := timeline.Edit(0, testenv.Layer("lr=0.05").Values...)
	testenv.Must(t, err)
	for update := range 2 + recovery {
		v := healthy(update)
		if update < 2 {
			v.KL = 9
		} else if f := m.Findings(); len(f) != 1 || f[0].Fix.Value != "0.0003" {
			t.Fatalf("update %d has %v, want the rate from before the edit", update, f)
		}
		m.Observe(v, timeline, 0)
	}
	if len(m.Findings()) != 0 {
		t.Error("the finding stays")
	}
}
