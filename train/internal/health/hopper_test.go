package health

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"strconv"
	"testing"

	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/testenv"
)

// readUpdates reads the curves of a real run, which `make e2e-fixtures` stores.
func readUpdates(t *testing.T, path string) (updates []Vitals) {
	t.Helper()
	file, err := os.Open(path)
	testenv.Must(t, err)
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	testenv.Must(t, err)

	tags := rows[0]
	for _, row := range rows[1:] {
		metrics := map[string]float64{}
		for i, tag := range tags {
			metrics[tag], err = strconv.ParseFloat(row[i], 64)
			testenv.Must(t, err)
		}
		updates = append(updates, Vitals{
			KL:                metrics["losses/approx_kl"],
			ClipFraction:      metrics["losses/clipfrac"],
			ExplainedVariance: metrics["losses/explained_variance"],
			Return:            metrics["charts/episodic_return_last100"],
			ActionStd:         metrics["debug/action_std"],
			EntropyShare:      math.NaN(),
			SkippedSteps:      int(metrics["debug/skipped_steps"]),
		})
	}
	return updates
}

func TestHealthyHopperRunsHaveNoFindings(t *testing.T) {
	for seed := 1; seed <= 5; seed++ {
		config := testenv.Config(t, "num-envs=1 num-steps=2048 total-timesteps=1M")
		timeline, err := settings.NewTimeline(config, 0)
		testenv.Must(t, err)
		updates := readUpdates(t, fmt.Sprintf("testdata/hopper-seed-%d.csv", seed))
		if int64(len(updates)) != config.Updates() {
			t.Fatalf("seed %d has %d updates, want %d", seed, len(updates), config.Updates())
		}

		var m Monitor
		for i, update := range updates {
			step := int64(i+1) * config.BatchSize()
			for _, finding := range m.Observe(update, &timeline, step) {
				t.Errorf("seed %d, step %d: %s", seed, step, finding.Problem)
			}
		}
	}
}
