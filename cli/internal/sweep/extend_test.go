package sweep

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/internal/usage"
)

func TestAReleasedSweepOnlyGrows(t *testing.T) {
	// The plan has the seeds 4 and 9, and 256 steps.
	for _, test := range []struct {
		seeds     string
		total     int64
		wantSeeds []int64
		wantTotal int64
		refusal   string
	}{
		{seeds: "4", wantSeeds: []int64{4, 9, 10, 11}, wantTotal: 256},
		{seeds: "1,4-5,9", total: 1000, wantSeeds: []int64{4, 9, 1, 5}, wantTotal: 1000},
		{seeds: "2", total: 256, wantSeeds: []int64{4, 9}, wantTotal: 256},
		{seeds: "1", total: 1000, refusal: "has 2 seeds, and can only grow"},
		{seeds: "101-105", refusal: "leaves out the sweep's seed 4"},
		{seeds: "3", total: 255, refusal: "runs of 256 steps, and can only grow"},
		{seeds: "5001", refusal: "10,000 runs at most"},
	} {
		dir := t.TempDir()
		testenv.Must(t, os.WriteFile(filepath.Join(dir, planFile), fixture(t, 1), 0o666))
		s, err := Open(dir)
		testenv.Must(t, err)
		var seeds Seeds
		testenv.Must(t, seeds.UnmarshalText([]byte(test.seeds)))
		extendErr := s.Extend(seeds, test.total)
		s.Close()

		if test.refusal != "" {
			test.wantSeeds, test.wantTotal = []int64{4, 9}, 256
		}
		refused := usage.Is(extendErr) && strings.Contains(extendErr.Error(), test.refusal)
		p, err := ReadPlan(dir)
		testenv.Must(t, err)
		total := p.Combinations[1].TotalTimesteps()
		if refused != (test.refusal != "") || !slices.Equal(p.Seeds, test.wantSeeds) || total != test.wantTotal {
			t.Errorf("%+v gave the seeds %v, %d steps and the error %v", test, p.Seeds, total, extendErr)
		}
	}
}

func TestOneTotalCannotExtendSeveral(t *testing.T) {
	if _, err := mustPlan(t, "", "total-timesteps=64,128", "1", 0).shorterThan(256); !usage.Is(err) {
		t.Errorf("got %v", err)
	}
}

func TestATableTellsOfUnequalLengths(t *testing.T) {
	p := scored(mustPlan(t, "", "lr=0.1,0.2", "1", 0), 1, 2)
	if strings.Contains(p.Table(), "STEPS") || p.Warnings() != nil {
		t.Errorf("equal lengths gave %q and\n%s", p.Warnings(), p.Table())
	}
	p.Plan.Combinations[1].config.TotalTimesteps = 2000 // as another preset may have
	table := strings.Join(strings.Fields(p.Table()), " ")
	if !strings.Contains(table, "0.2 2k 1 of 1") || !strings.Contains(strings.Join(p.Warnings(), ""), "(64, 2k)") {
		t.Errorf("unequal lengths gave %q and\n%s", p.Warnings(), table)
	}
}
