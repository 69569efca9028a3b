package tui

import (
	"errors"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/protocol"
)

func TestTheHelpKeepsItsColumnsApart(t *testing.T) {
	d := newDriver(t, Options{})
	d.run.Status.Timeline.Now.RewardWeights = []envs.RewardTerm{{Name: "slip"}}
	d.keys("?")
	for _, b := range steeringKeys() {
		d.shows(b.does + "  ")
	}
	d.shows("read values; shift goes faster", "off the scale")
}

func TestAKeyAnswersBeforeTheTrainerDoes(t *testing.T) {
	for key, want := range map[string]struct {
		op    protocol.Op
		doing string
	}{
		"space": {protocol.Pause, "pausing…"},
		"n":     {protocol.Step, "running one"},
		"c":     {protocol.Checkpoint, "saving"},
		"e":     {protocol.Evaluate, "evaluating"},
	} {
		d := newDriver(t, Options{}).keys(key)
		d.sent(protocol.Command{Op: want.op})
		d.shows(want.doing)
		d.answer(protocol.Refusal(errors.New("the disk is full")))
		d.shows("!"+want.doing, "the disk is full")
	}
	d := newDriver(t, Options{}).keys("space space")
	d.sent(protocol.Command{Op: protocol.Pause}, protocol.Command{Op: protocol.Continue})
}

func TestEditing(t *testing.T) {
	d := newDriver(t, Options{}).keys("h")
	d.shows("The optimiser's step size", "Range: 0 to 1")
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

func TestLeaving(t *testing.T) {
	stop := []protocol.Command{{Op: protocol.Stop}}
	for keys, want := range map[string]struct {
		commands []protocol.Command
		quit     bool
	}{
		"q": {}, "q esc": {}, "d": {nil, true}, "q d": {nil, true},
		"q y": {stop, false}, "q enter": {stop, false}, "ctrl+c ctrl+c": {stop, false},
		"h ctrl+c y": {stop, false}, "q y q": {stop, true},
	} {
		d := newDriver(t, Options{}).keys(keys)
		d.sent(want.commands...)
		if d.quit != want.quit {
			t.Errorf("%s: quit is %v", keys, d.quit)
		}
	}

	closesTheScreen := map[protocol.State]bool{protocol.Finished: false, protocol.Stopped: true, protocol.Failed: true}
	for state, want := range closesTheScreen {
		d := newDriver(t, Options{})
		d.events(&protocol.Done{State: state})
		if d.quit != want {
			t.Errorf("when the run has %s, quit is %v", state, d.quit)
		}
		d.keys("q")
		if !d.quit {
			t.Errorf("when the run has %s, q asks", state)
		}
	}
}

func TestAReadOnlyViewerSendsNothing(t *testing.T) {
	d := newDriver(t, Options{ReadOnly: true}).keys("space n h f + c e 4 e r enter y")
	d.sent()
	d.keys("c").shows("read-only")
	d.keys("q")
	if !d.quit {
		t.Error("q asks")
	}
}

func TestTheCursorReadsValuesAcrossCharts(t *testing.T) {
	d := newDriver(t, Options{}).keys("left shift+left shift+left shift+left")
	d.shows("at step 340", "Return 40", "KL 1,040")
	d.keys("x").shows("at 0:04")
	d.keys("esc").shows("!at 0:", "Return 90")
}
