package tui

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/logging/history"
)

func TestTheOverviewIsCompleteAt80By24(t *testing.T) {
	d := newDriver(t, Options{})
	d.tell(tea.WindowSizeMsg{}) // as some terminals report themselves
	d.shows("Script-v0", "training", "50%", "640 / 1.28k", "0:10", "eta 0:10")
	d.shows("Return 90", "best eval 77", "KL 1,090", "Clipfrac 2,090", "Expl. var", "SPS 4.09k")
	d.shows("learning-rate", "1.5e-4", "gamma*", "nothing to worry about")
	d.shows("collect 40%", "cpu 187%", "◆", "┊", "▴", "? help")
	d.tell(tea.WindowSizeMsg{Width: 40, Height: 10})
	d.shows("too small")
}

func TestNoLineOverflows(t *testing.T) {
	sizes := [][2]int{
		{1, 1}, {63, 30}, {64, 18}, {65, 19}, {79, 23}, {80, 24},
		{97, 31}, {120, 40}, {133, 48}, {250, 70}, {400, 18}, {64, 90},
	}
	views := []string{
		"", "2", "2 end enter", "3", "4", "4 r", "5", "5 home", "h", "h 12345678901234567890123456789 enter",
		"+", "?", "q", "/ zzz", "left x l s s s",
	}
	finding := protocol.Finding{Problem: hostile, Fix: settings.Assignment{Name: "lr", Value: "0"}}
	scene := envs.Scene{Max: envs.Point{X: 1, Y: 1}, Shapes: []envs.Shape{{Radius: 9}}}
	for _, size := range sizes {
		for i, keys := range views {
			ascii := (i+size[0])%2 == 0
			compared := []*history.Run{sampleRun(t), {}}[:i%3]
			d := newDriver(t, Options{Terminal: Terminal{ASCII: ascii}, Compared: compared})
			d.tell(tea.WindowSizeMsg{Width: size[0], Height: size[1]})
			if size[1]%2 == 1 {
				d.changeStatus(func(s *protocol.Status) { s.Health = []protocol.Finding{finding} })
			}
			frame := &protocol.Frame{Scene: scene}
			if size[0]%2 == 0 {
				frame.Commands = slices.Repeat([]envs.Command{{Name: hostile, Unit: hostile, Actual: math.Inf(1)}}, 5)
			}
			d.keys(keys).events(frame)

			drawn := d.draw()
			lines := strings.Split(drawn, "\n")
			for _, line := range lines {
				text := ansi.Strip(line)
				overflows := ansi.StringWidth(line) > size[0] || len(lines) != size[1]
				unclean := strings.Contains(line, "\x1b[2J") || ascii && utf8.RuneCountInString(text) != len(text)
				if overflows || unclean {
					t.Fatalf("at %v after %q, this line is wrong:\n%s\nin\n%s", size, keys, text, ansi.Strip(drawn))
				}
			}
		}
	}
}

func TestMetricsFilterAndZoom(t *testing.T) {
	d := newDriver(t, Options{}).keys("/ LOSSES space k enter")
	d.shows("losses/approx_kl", "!charts/SPS", "!clipfrac")
	d.keys("esc down enter").shows("charts/episodic_return", "!approx_kl")
	d.keys("esc").shows("approx_kl")
	d.keys("5 / edit enter").shows("gamma 0.9", "!evaluated")
}

func TestFramesFlowOnlyOnThePolicyPage(t *testing.T) {
	d := newDriver(t, Options{}).keys("tab tab")
	d.sent(protocol.Command{Op: protocol.Play})
	d.events(&protocol.Frame{Step: 640, Length: 12, Return: 3.5})
	d.shows("of step 640", "episode step 12", "return 3.5")
	d.keys("1").sent(protocol.Command{Op: protocol.StopPlaying})
}

func TestCheckpointsAreEvaluatedAndRolledBackTo(t *testing.T) {
	d := newDriver(t, Options{}).keys("4 down")
	d.shows("step-512", fmt.Sprintf("%13d %8d %8d", 256, 15, 77), "damaged")
	d.keys("e r esc r y").sent(
		protocol.Command{Op: protocol.Evaluate, Path: "step-256.safetensors"},
		protocol.Command{Op: protocol.Rollback, Path: "step-256.safetensors", ThenPause: true},
	)
}

func BenchmarkFrame(b *testing.B) {
	run := sampleRun(b)
	for step := range int64(100_000) {
		for tag := range looks {
			run.Add(tag, 1000+step, math.Sin(float64(step)))
		}
	}
	m := newRunModel(run, nil, nil, Options{})
	m.resize(120, 40)
	for b.Loop() {
		m.draw()
	}
}

func TestMetricsComeInTheOrderThatPeopleLookForThem(t *testing.T) {
	want := []string{
		protocol.TagReturn, protocol.TagEvalReturn, protocol.TagReturn100, "charts/episodic_return_max",
		protocol.TagSuccess, "env/lap_time", "env/reward_forward", "eval/env/x_position",
		protocol.TagLength, "mine/something",
		protocol.TagKL, protocol.TagEntropy, valueLossTag, learningRateTag, "losses/old_approx_kl",
		protocol.TagActionStd,
		protocol.TagSPS, "charts/collection_time", "charts/learning_time",
	}
	run := new(history.Run)
	for _, tag := range append([]string{"charts/update", "train/n_updates"}, want...) {
		run.Add(tag, 1, 1)
	}
	m := newModel(nil, false)
	m.others = []*history.Run{run}
	m.turnTo(metricsPage)
	if got := m.tags(); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAKLBurstIsOffTheScaleAndACollapseIsNot(t *testing.T) {
	d := newDriver(t, Options{})
	d.run.Curves = nil
	for step := range int64(640) {
		kl, reward := 0.01+0.001*float64(step%5), -150.0
		if step >= 300 && step < 360 {
			kl, reward = 37, -1500
		}
		d.run.Add(protocol.TagKL, step, kl)
		d.run.Add(protocol.TagEntropy, step, 0.01+0.6*math.Exp(-float64(step)/30))
		d.run.Add(protocol.TagReturn, step, reward)
	}
	d.shows("↑37", "0.01┤", "-1.5k┤", "!↓")
	d.keys("/ entropy enter").shows("0.6┤", "!↑0.6")
}

func TestTheJournalScrollsToItsFirstEntry(t *testing.T) {
	d := newDriver(t, Options{})
	for range 10 {
		d.events(&protocol.Note{Kind: protocol.NoteInfo, Text: strings.Repeat("a long line ", 12)})
	}
	d.keys("5").shows("!gamma 0.9")
	d.keys("home").shows("gamma 0.9")
}
