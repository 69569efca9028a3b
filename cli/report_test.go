package cli

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/testenv"
)

// csvColumn returns the fields under a heading, sorted.
func csvColumn(t *testing.T, path, heading string) (fields []string) {
	t.Helper()
	file, err := os.Open(path)
	testenv.Must(t, err)
	defer file.Close()
	records, err := csv.NewReader(file).ReadAll()
	testenv.Must(t, err)
	for _, record := range records[1:] {
		fields = append(fields, record[slices.Index(records[0], heading)])
	}
	slices.Sort(fields)
	return fields
}

func TestAReportAgreesWithItsSweepAndRepeatsItself(t *testing.T) {
	sandbox(t)
	ppotui(t, "sweep "+tiny+"--total-timesteps 256 --vary lr=0.001,0.01 --seeds 2 --ui plain --run-dir s")
	printed := ppotui(t, "report s --out paper")
	for _, want := range []string{"in the final evaluation", "Hopper-v5  learning-rate=0.01 ", "wrote 10 files in paper"} {
		if !strings.Contains(printed, want) {
			t.Errorf("%q is missing from\n%s", want, printed)
		}
	}
	got, want := csvColumn(t, "paper/scores.csv", "mean"), csvColumn(t, "s/summary.csv", "mean")
	if !slices.Equal(got, want) {
		t.Errorf("the report's means are %v, and the sweep's %v", got, want)
	}

	// With no list of the report's files, only the same bytes may take their place.
	testenv.Must(t, os.Remove(filepath.Join("paper", ".ppotui-report")))
	ppotui(t, "report s --out paper")
	if o := try("report s --out s"); o.status != 2 || !strings.Contains(o.stderr, "s holds runs.csv") {
		t.Errorf("a report over the sweep's own files: %+v", o)
	}
}

func TestAReportReadsAReleasedRun(t *testing.T) {
	released, err := filepath.Abs("../train/run/testdata/format1")
	testenv.Must(t, err)
	sandbox(t)
	testenv.Must(t, os.CopyFS("old", os.DirFS(released)))
	ppotui(t, "report old --metric losses/value_loss --out paper")
	if got := csvColumn(t, "paper/runs.csv", "variant"); !slices.Equal(got, []string{"ppotui"}) {
		t.Errorf("its variants are %q", got)
	}
}
