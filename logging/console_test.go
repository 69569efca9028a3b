package logging_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/logging"
)

func printPlain(t *testing.T, events ...protocol.Event) string {
	t.Helper()
	var out strings.Builder
	plain := logging.NewPlain(&out, &out, func() {})
	for _, event := range events {
		plain.Handle(event)
	}
	_, err := plain.Flush(false)
	testenv.Must(t, err)
	return out.String()
}

func TestPlainOutputShowsWhatAnEnvironmentHasToShow(t *testing.T) {
	warmingUp := &protocol.Status{
		Timeline: *testenv.Timeline(t), Return: math.NaN(),
		Progress: &protocol.Progress{Activity: protocol.WarmingUp, Done: 5, Total: 500},
	}
	update := func(n int64, metrics ...protocol.Metric) *protocol.Update {
		return &protocol.Update{Step: 64 * n, Trained: time.Duration(n) * time.Minute, Metrics: metrics}
	}
	recent := protocol.Metric{Tag: protocol.TagReturn100, Value: 3}
	events := []protocol.Event{
		warmingUp, warmingUp,
		update(1, protocol.Metric{Tag: protocol.TagStepReward, Value: 0.25}),
		update(2, recent, protocol.Metric{Tag: protocol.TagSuccess, Value: 0.5}),
		update(3, recent),
		&protocol.Done{Metrics: protocol.Metrics{
			{Tag: protocol.TagEvalReturn, Value: 4}, {Tag: protocol.TagEvalCut, Value: 2},
			{Tag: protocol.TagEvalSuccess, Value: 0.9},
		}},
	}
	out := printPlain(t, events...)
	for text, want := range map[string]int{
		"warming up: 5 of 500 steps": 1, "reward/step 0.25": 1, "return 3       success 0.5": 2,
		"(2 episodes cut short)": 1, "success rate       0.9": 1,
	} {
		if strings.Count(out, text) != want {
			t.Errorf("want %q %d times in\n%s", text, want, out)
		}
	}
}

func TestPlainOutputOfSelfPlayHasNoReturn(t *testing.T) {
	var metrics protocol.Metrics
	testenv.Must(t, metrics.UnmarshalJSON([]byte(`{
		"charts/episodic_return_last100": 0, "eval/avg_return": 0.8, "self_play/rating": 411.6,
		"self_play/win_rate": 0.6, "self_play/draw_rate": 0.1, "self_play/loss_rate": 0.3,
		"eval/win_rate": 0.9, "eval/draw_rate": 0, "eval/loss_rate": 0.1}`)))
	out := printPlain(t, &protocol.Update{Metrics: metrics}, &protocol.Done{Metrics: metrics})
	for text, want := range map[string]bool{
		"rating 412   won/drew/lost 60/10/30%":                   true,
		"won 60%, drew 10% and lost 30% against its past selves": true,
		"won 90%, drew 0% and lost 10% against random moves":     true,
		"return": false,
	} {
		if strings.Contains(out, text) != want {
			t.Errorf("%q should be there: %v, in\n%s", text, want, out)
		}
	}
}
