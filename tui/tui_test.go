package tui

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/logging/history"
)

const hostile = "evil\x1b[2J\r\n試験試験試験試験試験試験試験試験試験試験試験試験試験試験試験試験試験試験試験試験試験試験試験"

func sampleRun(tb testing.TB) *history.Run {
	tb.Helper()
	run := &history.Run{Name: hostile}
	for i := range int64(10) {
		u := &protocol.Update{Step: 64 * (i + 1), Trained: time.Duration(i+1) * time.Second}
		for n, tag := range []string{protocol.TagReturn, protocol.TagKL, protocol.TagClipFraction, protocol.TagExplainedVariance, protocol.TagSPS, "env/" + hostile} {
			u.Metrics.Add(tag, float64(1000*n)+float64(10*i))
		}
		run.Apply(u)
	}
	run.Apply(&protocol.Note{Kind: protocol.NoteEdit, Step: 128, Text: "gamma 0.9 → 0.99"})
	run.Apply(&protocol.Note{Kind: protocol.NoteEval, Step: 256, Text: "evaluated", Metrics: protocol.Metrics{{Tag: protocol.TagEvalReturn, Value: 77}}})
	run.Apply(&protocol.Note{Kind: protocol.NoteCheckpoint, Step: 256, Text: "saved " + hostile})
	run.Apply(&protocol.Status{
		State: protocol.Training, Step: 640, Trained: 10 * time.Second, SPS: 64, CollectShare: 0.4, CPU: 1.87, Return: 45, BestEval: 77,
		Timeline: testenv.Timeline(tb).Present(), Edited: []string{"gamma"}, RunDir: hostile, Device: "cpu avx2", Workers: 2, PID: 1,
	})
	return run
}

// driver presses a cockpit's keys, and is its link. Replies wait until answer.
type driver struct {
	*model
	t        *testing.T
	commands []protocol.Command
	replies  []tea.Msg
	quit     bool
}

func newDriver(t *testing.T, o Options) *driver {
	t.Helper()
	d, updates := &driver{t: t}, make(chan Update)
	close(updates)
	d.model = newCockpit(sampleRun(t), updates, d, o)
	return d
}

func (d *driver) Send(command protocol.Command) <-chan protocol.Reply {
	d.commands = append(d.commands, command)
	reply := make(chan protocol.Reply, 1)
	reply <- protocol.Reply{}
	return reply
}

func (*driver) Checkpoints() []protocol.SavedCheckpoint {
	return []protocol.SavedCheckpoint{
		{Name: "step-512.safetensors", Step: 512, Return: 31}, {Name: "step-256.safetensors", Step: 256, Return: 15},
		{Name: "best.safetensors", Step: -1, Remark: "damaged"}, {Name: "branch-1/" + hostile},
	}
}

func (d *driver) tell(msg tea.Msg) {
	_, cmd := d.Update(msg)
	d.follow(cmd)
}

func (d *driver) follow(cmd tea.Cmd) {
	if cmd == nil {
		return
	}
	switch msg := cmd().(type) {
	case tea.BatchMsg:
		for _, cmd := range msg {
			d.follow(cmd)
		}
	case tea.QuitMsg:
		d.quit = true
	case replyMsg:
		d.replies = append(d.replies, msg)
	case checkpointsMsg:
		d.tell(msg)
	}
}

func (d *driver) answer(reply protocol.Reply) {
	for _, msg := range d.replies {
		d.tell(replyMsg{msg.(replyMsg).command, reply})
	}
	d.replies = nil
}

// keys presses named keys, and types other words.
func (d *driver) keys(words string) *driver {
	named := map[string]tea.KeyPressMsg{
		"space": {Code: tea.KeySpace, Text: " "}, "enter": {Code: tea.KeyEnter}, "esc": {Code: tea.KeyEscape}, "tab": {Code: tea.KeyTab},
		"up": {Code: tea.KeyUp}, "down": {Code: tea.KeyDown}, "left": {Code: tea.KeyLeft}, "right": {Code: tea.KeyRight}, "end": {Code: tea.KeyEnd},
		"backspace": {Code: tea.KeyBackspace}, "ctrl+c": {Code: 'c', Mod: tea.ModCtrl}, "alt+c": {Code: 'c', Mod: tea.ModAlt},
		"shift+left": {Code: tea.KeyLeft, Mod: tea.ModShift},
	}
	for word := range strings.FieldsSeq(words) {
		if key, ok := named[word]; ok {
			d.tell(key)
			continue
		}
		for _, r := range word {
			d.tell(tea.KeyPressMsg{Code: r, Text: string(r)})
		}
	}
	return d
}

func (d *driver) events(events ...protocol.Event) {
	d.tell([]Update{{Delta: history.Delta{Events: events}}})
}

func (d *driver) changeStatus(change func(*protocol.Status)) {
	status := *d.run.Status
	change(&status)
	d.events(&status)
}

// shows expects each text on the screen, or not if it starts with "!".
func (d *driver) shows(texts ...string) {
	d.t.Helper()
	frame := ansi.Strip(d.draw())
	for _, text := range texts {
		if text, absent := strings.CutPrefix(text, "!"); strings.Contains(frame, text) == absent {
			d.t.Errorf("%q: absent should be %v in\n%s", text, absent, frame)
		}
	}
}

func (d *driver) sent(want ...protocol.Command) {
	d.t.Helper()
	if !reflect.DeepEqual(d.commands, want) {
		d.t.Errorf("sent %+v, want %+v", d.commands, want)
	}
	d.commands = nil
}

func set(words string) protocol.Command {
	return protocol.Command{Op: protocol.Set, Assignments: testenv.Layer(words).Values}
}

func TestTheOverviewIsCompleteAt80By24(t *testing.T) {
	d := newDriver(t, Options{})
	d.tell(tea.WindowSizeMsg{}) // as some terminals report themselves
	d.shows("Script-v0", "training", "50%", "640 / 1.28k", "0:10", "eta 0:10", "Return 90", "best eval 77", "KL 1,090", "Clipfrac 2,090",
		"Expl. var", "SPS 4.09k", "learning-rate", "1.5e-4", "gamma*", "nothing to worry about", "collect 40%", "cpu 187%", "◆", "┊", "▴", "? help")
	d.tell(tea.WindowSizeMsg{Width: 40, Height: 10})
	d.shows("too small")
}

func TestTheDeviceIsShownWithItsReasonAndLoad(t *testing.T) {
	d := newDriver(t, Options{})
	d.changeStatus(func(s *protocol.Status) {
		s.Device, s.DeviceReason, s.GPU = "cuda:0 Some GPU", "as asked", &protocol.GPULoad{Busy: 0.42, Used: 3 << 29, Total: 8 << 30}
	})
	d.shows("cuda:0 Some GPU", "gpu 42%  1.5 / 8 GiB")
	d.resize(120, 40)
	d.shows("cuda:0 Some GPU: as asked")
}

func TestTheHelpKeepsItsColumnsApart(t *testing.T) {
	d := newDriver(t, Options{})
	d.keys("?")
	for _, b := range bindings() {
		if b.steers {
			d.shows(b.does + "  ")
		}
	}
}

func TestNoLineOverflows(t *testing.T) {
	sizes := [][2]int{{1, 1}, {63, 30}, {64, 18}, {65, 19}, {79, 23}, {80, 24}, {97, 31}, {120, 40}, {133, 48}, {250, 70}, {400, 18}, {64, 90}}
	views := []string{"", "2", "2 end enter", "3", "4", "4 r", "5", "h", "h 12345678901234567890123456789 enter", "+", "?", "q", "/ zzz", "left x l s s s"}
	for _, size := range sizes {
		for i, keys := range views {
			ascii := (i+size[0])%2 == 0
			d := newDriver(t, Options{Terminal: Terminal{ASCII: ascii}, Compared: []*history.Run{sampleRun(t), {}}[:i%3]})
			d.tell(tea.WindowSizeMsg{Width: size[0], Height: size[1]})
			d.changeStatus(func(s *protocol.Status) {
				s.Health = []protocol.Finding{{Problem: hostile, Fix: settings.Assignment{Name: "lr", Value: "0"}}}[:size[1]%2]
			})
			d.keys(keys).events(&protocol.Frame{Scene: envs.Scene{Max: envs.Point{X: 1, Y: 1}, Shapes: []envs.Shape{{Radius: 9}}}})

			frame := d.draw()
			lines := strings.Split(frame, "\n")
			for _, line := range lines {
				text := ansi.Strip(line)
				if ansi.StringWidth(line) > size[0] || len(lines) != size[1] || strings.Contains(line, "\x1b[2J") || ascii && utf8.RuneCountInString(text) != len(text) {
					t.Fatalf("at %v after %q, this line is wrong:\n%s\nin\n%s", size, keys, text, ansi.Strip(frame))
				}
			}
		}
	}
}

func TestAKeyAnswersBeforeTheTrainerDoes(t *testing.T) {
	for key, want := range map[string]struct {
		op    protocol.Op
		doing string
	}{"space": {protocol.Pause, "pausing…"}, "n": {protocol.Step, "running one"}, "c": {protocol.Checkpoint, "saving"}, "e": {protocol.Evaluate, "evaluating"}} {
		d := newDriver(t, Options{}).keys(key)
		d.sent(protocol.Command{Op: want.op})
		d.shows(want.doing)
		d.answer(protocol.Refusal(errors.New("the disk is full")))
		d.shows("!"+want.doing, "the disk is full")
	}
	newDriver(t, Options{}).keys("space space").sent(protocol.Command{Op: protocol.Pause}, protocol.Command{Op: protocol.Continue})
}

func TestEditing(t *testing.T) {
	d := newDriver(t, Options{}).keys("h")
	d.shows("AdamW's step size", "Range: 0 to 1")
	d.keys("7 enter").shows("refused", "out of range")
	d.keys("abc enter").shows(`"abc" is not a`)
	d.sent()

	d.keys("1e-44 backspace down right right enter").sent(set("learning-rate=1e-4 clip-coef=0.5"))
	d.answer(protocol.Reply{Text: "done"})
	d.shows("✓ done")
	d.tell(tea.PasteMsg{Content: "0.25\n"})
	d.keys("esc").shows("!Edit hyperparameters")
	d.sent()

	// Esc and the next key may arrive as one.
	d.keys("h alt+c").sent(protocol.Command{Op: protocol.Checkpoint})
}

func TestExtendingShowsTheRateThatFollows(t *testing.T) {
	d := newDriver(t, Options{})
	d.changeStatus(func(s *protocol.Status) { s.State, s.Step = protocol.Finished, 1280 })
	d.keys("space").shows("press +")
	d.keys("+").shows("1280 → 2560", "0 → 1.5e-4")
	d.keys("3840").shows("0 → 2e-4")
	d.keys("down 1e-5 enter").sent(set("total-timesteps=3840 learning-rate=1e-5"))
}

func TestOneKeyAppliesHealthsSuggestion(t *testing.T) {
	d := newDriver(t, Options{}).keys("f")
	d.sent()
	d.changeStatus(func(s *protocol.Status) {
		s.Health = []protocol.Finding{{Problem: "KL reached 9", Fix: settings.Assignment{Name: "learning-rate", Value: "0.0001"}}}
	})
	d.shows("KL reached 9", "f  learning-rate → 1e-4")
	d.keys("f").sent(set("learning-rate=0.0001"))
}

func TestLeaving(t *testing.T) {
	stop := []protocol.Command{{Op: protocol.Stop}}
	for keys, want := range map[string]struct {
		commands []protocol.Command
		quit     bool
	}{
		"q": {}, "q esc": {}, "d": {nil, true}, "q d": {nil, true},
		"q y": {stop, false}, "q enter": {stop, false}, "ctrl+c ctrl+c": {stop, false}, "h ctrl+c y": {stop, false}, "q y q": {stop, true},
	} {
		d := newDriver(t, Options{}).keys(keys)
		if d.sent(want.commands...); d.quit != want.quit {
			t.Errorf("%s: quit is %v", keys, d.quit)
		}
	}

	for state, want := range map[protocol.State]bool{protocol.Finished: false, protocol.Stopped: true, protocol.Failed: true} {
		d := newDriver(t, Options{})
		if d.events(&protocol.Done{State: state}); d.quit != want || !d.keys("q").quit {
			t.Errorf("when the run has %s, quit is %v", state, d.quit)
		}
	}
}

func TestAReadOnlyViewerSendsNothing(t *testing.T) {
	d := newDriver(t, Options{ReadOnly: true}).keys("space n h f + c e 4 e r enter y")
	d.sent()
	d.keys("c").shows("read-only")
	if !d.keys("q").quit {
		t.Error("q asks")
	}
}

func TestTheCursorReadsValuesAcrossCharts(t *testing.T) {
	d := newDriver(t, Options{}).keys("left shift+left shift+left shift+left")
	d.shows("at step 340", "Return 40", "KL 1,040")
	d.keys("x").shows("at 0:04")
	d.keys("esc").shows("!at 0:", "Return 90")
}

func TestMetricsFilterAndZoom(t *testing.T) {
	d := newDriver(t, Options{}).keys("/ LOSSES space k enter")
	d.shows("losses/approx_kl", "!charts/SPS", "!clipfrac")
	d.keys("esc down down enter").shows("charts/SPS", "!approx_kl")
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
	d.shows("step-512", fmt.Sprintf("%11d %7d %7d", 256, 15, 77), "damaged")
	d.keys("e r esc r y").sent(
		protocol.Command{Op: protocol.Evaluate, Path: "step-256.safetensors"},
		protocol.Command{Op: protocol.Rollback, Path: "step-256.safetensors", ThenPause: true},
	)
}

func TestAFrameOfWatchedRunsHasALegend(t *testing.T) {
	t.Setenv("COLUMNS", "100")
	a, b := &history.Run{Name: "ours"}, &history.Run{Name: "theirs"}
	a.Add(protocol.TagReturn, 10, 123)
	b.Add(protocol.TagReturn, 20, math.NaN())
	var out strings.Builder
	testenv.Must(t, PrintFrame([]*history.Run{a, b}, Terminal{Out: &out}))
	if text := out.String(); !strings.Contains(text, "1 ━ ours") || !strings.Contains(text, "2 ━ theirs") || !strings.Contains(text, "Return 123 -") || strings.Contains(text, "\x1b") {
		t.Errorf("got\n%s", text)
	}
}

func TestLocales(t *testing.T) {
	for want, all := range map[bool][][3]string{
		true:  {{"", "", "en_GB.UTF-8"}, {"C.utf8", "", "C"}, {"", "UTF-8", ""}},
		false: {{"", "", ""}, {"C", "", "en_GB.UTF-8"}, {"", "", "de_DE.ISO-8859-1"}},
	} {
		for _, v := range all {
			if LocaleIsUTF8(func(name string) string {
				return map[string]string{"LC_ALL": v[0], "LC_CTYPE": v[1], "LANG": v[2]}[name]
			}) != want {
				t.Errorf("%q: want %v", v, want)
			}
		}
	}
}

func BenchmarkFrame(b *testing.B) {
	run := sampleRun(b)
	for step := range int64(100_000) {
		for tag := range looks {
			run.Add(tag, 1000+step, math.Sin(float64(step)))
		}
	}
	m := newCockpit(run, nil, nil, Options{})
	m.resize(120, 40)
	for b.Loop() {
		m.draw()
	}
}
