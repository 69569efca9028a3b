package tui

import (
	"reflect"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/logging/history"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

// hostile is a name that would steer a terminal, and overflow any line.
var hostile = "evil\x1b[2J\r\n" + strings.Repeat("試験", 23)

func sampleRun(tb testing.TB) *history.Run {
	tb.Helper()
	run := &history.Run{Name: hostile}
	tags := []string{
		protocol.TagReturn, protocol.TagKL, protocol.TagClipFraction, protocol.TagExplainedVariance, protocol.TagSPS,
		"env/" + hostile,
	}
	for i := range int64(10) {
		u := &protocol.Update{Step: 64 * (i + 1), Trained: time.Duration(i+1) * time.Second}
		for n, tag := range tags {
			u.Metrics.Add(tag, float64(1000*n)+float64(10*i))
		}
		run.Apply(u)
	}
	evaluation := protocol.Metrics{{Tag: protocol.TagEvalReturn, Value: 77}}
	run.Apply(&protocol.Note{Kind: protocol.NoteEdit, Step: 128, Text: "gamma 0.9 → 0.99"})
	run.Apply(&protocol.Note{Kind: protocol.NoteEval, Step: 256, Text: "evaluated", Metrics: evaluation})
	run.Apply(&protocol.Note{Kind: protocol.NoteCheckpoint, Step: 256, Text: "saved " + hostile})
	run.Apply(&protocol.Status{
		State: protocol.Training, Step: 640, Trained: 10 * time.Second,
		SPS: 64, CollectShare: 0.4, CPU: 1.87, Return: 45, BestEval: 77,
		Timeline: testenv.Timeline(tb).Present(), Edited: []string{"gamma"},
		RunDir: hostile, Device: "cpu avx2", Workers: 2, PID: 1,
	})
	return run
}

// sequenceOf returns the end of the escape sequence that turns a colour on.
func sequenceOf(color screen.Color) string {
	s := screen.New(1, 1, false)
	s.Area().Set(0, 0, "x", color.Normal)
	sequence, _, _ := strings.Cut(s.String(), "x")
	return strings.TrimPrefix(sequence, "\x1b[")
}

// driver presses the screen's keys, and is its link. Replies wait until answer.
type driver struct {
	*model
	t        *testing.T
	commands []protocol.Command
	replies  []tea.Msg
	quit     bool
}

func newDriver(t *testing.T, o Options) *driver {
	t.Helper()
	d := &driver{t: t}
	updates := make(chan Update)
	close(updates)
	d.model = newRunModel(sampleRun(t), updates, d, o)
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
		"space": {Code: tea.KeySpace, Text: " "}, "backspace": {Code: tea.KeyBackspace},
		"enter": {Code: tea.KeyEnter}, "esc": {Code: tea.KeyEscape}, "tab": {Code: tea.KeyTab},
		"up": {Code: tea.KeyUp}, "down": {Code: tea.KeyDown}, "left": {Code: tea.KeyLeft}, "right": {Code: tea.KeyRight},
		"pgdown": {Code: tea.KeyPgDown},
		"home":   {Code: tea.KeyHome}, "end": {Code: tea.KeyEnd}, "shift+left": {Code: tea.KeyLeft, Mod: tea.ModShift},
		"ctrl+c": {Code: 'c', Mod: tea.ModCtrl}, "alt+c": {Code: 'c', Mod: tea.ModAlt},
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

// shows is [expectTexts] for the screen.
func (d *driver) shows(texts ...string) {
	d.t.Helper()
	expectTexts(d.t, ansi.Strip(d.draw()), texts...)
}

// expectTexts expects each text in a frame, or not if it starts with "!".
func expectTexts(t *testing.T, frame string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		text, absent := strings.CutPrefix(text, "!")
		if strings.Contains(frame, text) == absent {
			t.Errorf("%q: absent should be %v in\n%s", text, absent, frame)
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
