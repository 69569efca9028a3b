package tui

import (
	"math"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/logging/history"
)

func TestAFrameOfWatchedRunsHasALegend(t *testing.T) {
	t.Setenv("COLUMNS", "100")
	a, b := &history.Run{Name: "ours"}, &history.Run{Name: "theirs"}
	a.Add(protocol.TagReturn, 10, 123)
	b.Add(protocol.TagReturn, 20, math.NaN())
	var out strings.Builder
	testenv.Must(t, PrintFrame([]*history.Run{a, b}, Terminal{Out: &out}))
	expectTexts(t, out.String(), "1 ━ ours", "2 ━ theirs", "Return 123 -", "!\x1b")
}

func TestLocales(t *testing.T) {
	for want, all := range map[bool][][3]string{
		true:  {{"", "", "en_GB.UTF-8"}, {"C.utf8", "", "C"}, {"", "UTF-8", ""}},
		false: {{"", "", ""}, {"C", "", "en_GB.UTF-8"}, {"", "", "de_DE.ISO-8859-1"}},
	} {
		for _, v := range all {
			variables := map[string]string{"LC_ALL": v[0], "LC_CTYPE": v[1], "LANG": v[2]}
			if LocaleIsUTF8(func(name string) string { return variables[name] }) != want {
				t.Errorf("%q: want %v", v, want)
			}
		}
	}
}

func TestWatchFillsTheOverviewWithWhatALogHas(t *testing.T) {
	withTags := func(tags ...string) *history.Run {
		run := new(history.Run)
		for _, tag := range tags {
			run.Add(tag, 10, 1)
			run.Add(tag, 20, 42)
		}
		return run
	}
	evaluated := withTags(protocol.TagEvalReturn, protocol.TagEntropy)
	for _, tt := range []struct {
		runs  []*history.Run
		shows []string
	}{
		{[]*history.Run{evaluated}, []string{"╭ Eval return 42", "Entropy 42"}},
		{[]*history.Run{evaluated, withTags(protocol.TagReturn)}, []string{"╭ Return 42 42", "eval 42"}},
		{[]*history.Run{withTags("Loss/value", "Train/mean_reward")}, []string{"\n╭ Train/mean_reward 42", "Loss/value 42"}},
		{[]*history.Run{withTags(protocol.TagSuccess)}, []string{"Success rate 42"}},
	} {
		var out strings.Builder
		testenv.Must(t, PrintFrame(tt.runs, Terminal{Out: &out}))
		expectTexts(t, out.String(), append(tt.shows, "!no data yet")...)
	}
}
