package tui

import (
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/logging/history"
)

func TestSweepScreen(t *testing.T) {
	d := &driver{model: newModel(nil, false), t: t}
	single, mean := sampleRun(t), sampleRun(t)
	single.Name, mean.Name = "lr=0.1 seed 2", "lr=0.1 ×2"
	d.grouped = true
	d.receive(Update{Sweep: &Sweep{
		Command: "sweep", State: protocol.Training, Dir: hostile, Total: 6, Finished: 2, Running: 1, Failed: 1,
		Share: 0.559, Elapsed: time.Minute, Left: 45 * time.Second,
		Runs: []*history.Run{single}, Means: []*history.Run{mean}, Failure: "seed-1 failed",
		Table: "first row" + strings.Repeat(" ", 300) + "far end\n" + strings.Repeat("row\n", 40) + "last row\n",
	}})
	for _, step := range []struct{ keys, shows, hides string }{
		{"", "2 of 6 finished · 1 running · 1 failed", single.Name},
		{"", "55%  1:00  eta 0:45", "\x1b"},
		{"", mean.Name, "first row"},
		{"g", single.Name, mean.Name},
		{"t", "first row", "last row"},
		{strings.Repeat("right ", 50), "far end", "first row"},
		{strings.Repeat("left ", 40), "first row", "far end"},
		{"end", "last row", "first row"},
		{"esc", "! seed-1 failed", "last row"},
		{"q", "detach and leave it training", "last row"},
		{"esc", single.Name, "Stop training?"},
	} {
		text := ansi.Strip(d.keys(step.keys).draw())
		if !strings.Contains(text, step.shows) || strings.Contains(text, step.hides) || d.quit {
			t.Fatalf("%+v gave\n%s", step, text)
		}
	}
	d.keys("ctrl+c ctrl+c")
	if !d.quit || !d.stopping {
		t.Error("Ctrl+C twice did not stop the sweep")
	}
}

func TestLeavingASweepsScreenDoesNotStopIt(t *testing.T) {
	for _, test := range []struct {
		keys     string
		state    protocol.State
		readOnly bool
	}{
		{"d", protocol.Training, false},
		{"q d", protocol.Training, false},
		{"q", protocol.Training, true},
		{"q", protocol.Finished, false},
	} {
		d := &driver{model: newSweepModel(&Sweep{State: test.state}, nil, SweepOptions{ReadOnly: test.readOnly}), t: t}
		d.keys(test.keys)
		if !d.quit || d.stopping {
			t.Errorf("%+v: it has quit: %v, and stopped the sweep: %v", test, d.quit, d.stopping)
		}
	}
}

func TestSweepScreenLeadsWithItsMeasure(t *testing.T) {
	d := &driver{model: newModel(nil, false), t: t}
	run := sampleRun(t)
	run.Add("env/x_position", run.LastStep(), 12.75)
	const caution = "scores do not compare across environments"
	d.receive(Update{Sweep: &Sweep{Runs: []*history.Run{run}, Curve: "env/x_position", Caution: caution}})
	text := ansi.Strip(d.draw())
	measure, returns := strings.Index(text, "x_position"), strings.Index(text, "Return")
	if measure < 0 || returns < measure || !strings.Contains(text, "! "+caution) {
		t.Errorf("the screen is\n%s", text)
	}
}
