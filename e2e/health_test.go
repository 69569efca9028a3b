//go:build e2e

package e2e

import (
	"fmt"
	"maps"
	"os"
	"strconv"
	"strings"
	"testing"
)

// The quick form of this test is in train/internal/health, and replays the curves that this one stores.
func TestLongHealthIsSilentOnHealthyRuns(t *testing.T) {
	sandbox(t)
	for seed := 1; seed <= 5; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			lines := trainLines(t, fmt.Sprint("--env Hopper-v5 --total-timesteps 1M --workers 1 --seed ", seed))
			if got := warnings(t, last(lines).RunDir); got != "" {
				t.Errorf("the warnings are\n%s", got)
			}
			if storing(t) {
				path := fmt.Sprintf("train/internal/health/testdata/hopper-seed-%d.csv", seed)
				storeCurves(t, inCheckout(path), only("update", lines))
			}
		})
	}
}

// storeCurves writes the figures that Health looks at, with a row for each update.
func storeCurves(t *testing.T, path string, updates []line) {
	t.Helper()
	tags := []string{
		approxKL, "losses/clipfrac", "losses/explained_variance", recentReturn, "debug/action_std", "debug/skipped_steps",
	}
	var text strings.Builder
	fmt.Fprintln(&text, strings.Join(tags, ","))
	latest := map[string]float64{} // An update in which no episode ended has no return of its own.
	for _, update := range updates {
		maps.Copy(latest, update.Metrics)
		var row []string
		for _, tag := range tags {
			row = append(row, strconv.FormatFloat(latest[tag], 'g', 4, 64))
		}
		fmt.Fprintln(&text, strings.Join(row, ","))
	}
	must(t, os.WriteFile(path, []byte(text.String()), 0o666))
}
