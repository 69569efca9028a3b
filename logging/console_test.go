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
	var out strings.Builder
	plain := logging.NewPlain(&out, &out, func() {})
	for _, event := range events {
		plain.Handle(event)
	}
	_, err := plain.Flush(false)
	testenv.Must(t, err)
	for text, want := range map[string]int{
		"warming up: 5 of 500 steps": 1, "reward/step 0.25": 1, "return 3       success 0.5": 2,
		"(2 episodes cut short)": 1, "success rate       0.9": 1,
	} {
		if strings.Count(out.String(), text) != want {
			t.Errorf("want %q %d times in\n%s", text, want, &out)
		}
	}
}
