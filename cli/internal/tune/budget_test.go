package tune

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ppotui/ppotui/cli/internal/tune/strategy"
	"github.com/ppotui/ppotui/internal/usage"
)

func TestRunsAreSizedByTheirSpeed(t *testing.T) {
	// The batch has 2,048 steps, and the run 1M. Each case has 8 minutes.
	for _, test := range []struct {
		sps     float64
		jobs    int
		fixed   bool
		steps   int64
		refusal string
	}{
		{sps: 100_000, jobs: 2, steps: 1_000_000},
		{sps: 4096, jobs: 2, steps: 36 * 4096},  // 40 s, less the overhead
		{sps: 4096, jobs: 64, steps: 56 * 4096}, // an eighth of the budget
		{sps: 300, jobs: 2, steps: 8 * 2048},
		{sps: 100, jobs: 2, refusal: "give --budget 21m or more, or a smaller batch"},
		{sps: 20_000, jobs: 2, fixed: true, steps: 1_000_000},
		{sps: 4096, jobs: 2, fixed: true, refusal: "leave out total-timesteps"},
	} {
		p := mustPlan(t, request(t, "preset=cleanrl"))
		p.FixedLength = test.fixed
		err := p.fitTo(speed{stepsPerSecond: test.sps, overhead: 3900 * time.Millisecond}, test.jobs, 0)
		refused := usage.Is(err) && strings.Contains(err.Error(), test.refusal)
		if refused != (test.refusal != "") || err == nil && p.Steps != test.steps {
			t.Errorf("%+v gave %d steps, and %v", test, p.Steps, err)
		}
	}
}

func TestTheConfirmationFitsWhatIsLeft(t *testing.T) {
	runs := slices.Repeat([]time.Duration{10 * time.Second}, 6)
	for left, want := range map[time.Duration][2]int{
		time.Second:       {2, 2},
		50 * time.Second:  {2, 4},
		60 * time.Second:  {3, 3},
		100 * time.Second: {4, 4},
		time.Hour:         {6, 10},
	} {
		if finalists, seeds := confirmationSize(runs, 2, left); [2]int{finalists, seeds} != want {
			t.Errorf("%v has room for %d finalists on %d seeds", left, finalists, seeds)
		}
	}
}

func TestStagesAverageTheirOwnUpdates(t *testing.T) {
	meter := stageMeter{steps: 10 * strategy.Stages}
	curve := []float64{7} // from before a resume
	nan := math.NaN()
	for _, point := range [][2]float64{{5, 100}, {10, 100}, {15, 1}, {17, nan}, {20, 3}, {41, 5}, {50, nan}} {
		curve = append(curve, meter.add(int64(point[0]), point[1], len(curve))...)
	}
	if len(curve) != 5 || !slices.Equal(curve[:4], []float64{7, 2, 5, 5}) || !math.IsNaN(curve[4]) {
		t.Errorf("the curve is %v", curve)
	}
}
