package sweep

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/internal/usage"
)

func fixture(tb testing.TB, format int) []byte {
	tb.Helper()
	data, err := os.ReadFile(fmt.Sprintf("testdata/format%d/%s", format, planFile))
	testenv.Must(tb, err)
	return data
}

func TestFormat1StillOpens(t *testing.T) {
	p, err := decodePlan(fixture(t, 1))
	testenv.Must(t, err)
	c := p.Combinations[0]
	wantLabels := []string{"hidden=[8,8] sutton_barto_reward=true", "hidden=none sutton_barto_reward=true"}
	if !slices.Equal(p.Seeds, []int64{4, 9}) || !slices.Equal(labels(p), wantLabels) ||
		c.Name != "1_hidden=8,8_sutton_barto_reward=true" ||
		!strings.HasSuffix(c.Command(), "--hidden '[8,8]' --env-arg sutton_barto_reward=true") {
		t.Errorf("the plan is %+v", p)
	}
	s := c.config
	if s.Env != "CartPole-v1" || s.TotalTimesteps != 256 || !slices.Equal(s.Hidden, []int{8, 8}) ||
		s.EnvArgsText() != "sutton_barto_reward=true" {
		t.Errorf("the settings are\n%s", s.YAML())
	}
}

func TestFormat2StillOpens(t *testing.T) {
	p, err := ReadPlan("testdata/format2")
	testenv.Must(t, err)
	if p.RankBy.String() != "min:env/picked" || !slices.Equal(labels(p), []string{"fail=<hidden-1>", "fail=<hidden-2>"}) {
		t.Errorf("the plan is %+v", p)
	}
	if got := credentials(p); !slices.Equal(got, []string{"token=example-a", "token=example-b"}) {
		t.Errorf("the credentials are %q", got)
	}
}

func TestFormat3StillOpens(t *testing.T) {
	p, err := decodePlan(fixture(t, 3))
	testenv.Must(t, err)
	c := p.Combinations[0]
	if !slices.Equal(p.Seeds, []int64{1, 2}) || p.AddedSeeds != 1 || !slices.Equal(c.totals(), []int64{64, 128}) {
		t.Errorf("the plan is %+v", p)
	}
}

func TestDamagedPlansAreRefused(t *testing.T) {
	for _, test := range []struct{ old, new, want string }{
		{`"format": 1`, `"format": 4`, "newer"},
		{`"format": 1,`, ``, "damaged"},
		{`"seeds": [`, `"seeds": [4,`, "damaged"},
		{`"1_hidden`, `"../1_hidden`, "bad name"},
		{`"[8,8]",`, ``, "number of values"},
		{`total-timesteps: 256`, `total-timesteps: x`, "not a number"},
		{`env: CartPole-v1`, ``, "damaged"},
		{`"settings": "`, `"settings": "seed: 1", "old": "`, "no environment"},
		{`"seeds": [`, `"added_seeds": 2, "seeds": [`, "added seeds"},
		{`"settings": "`, `"extensions": [100], "settings": "`, "shorten"},
		{`}`, ``, "damaged"},
	} {
		damaged := bytes.Replace(fixture(t, 1), []byte(test.old), []byte(test.new), 1)
		if _, err := decodePlan(damaged); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%+v gave %v", test, err)
		}
	}
}

func TestADirectoryHoldsOneSweep(t *testing.T) {
	dir := t.TempDir()
	p := mustPlan(t, "exp-name=a\"b", "lr=0.1,0.2", "", 0)
	refused := func(s *Sweep, err error) string {
		t.Helper()
		if !usage.Is(err) {
			t.Fatalf("got %v, %v", s, err)
		}
		return err.Error()
	}
	s, err := Create(p, dir)
	testenv.Must(t, err)
	if text := refused(Open(dir)); !strings.Contains(text, "in use") {
		t.Error(text)
	}
	s.Close()
	if text := refused(mustSearch(t, "", "lr=0.1,0.3", "").Reopen(dir)); !strings.Contains(text, "another sweep") {
		t.Error(text)
	}
	// An earlier release knew one setting fewer.
	path := filepath.Join(dir, planFile)
	older := bytes.ReplaceAll(p.encode(), []byte(`async: false\n`), nil)
	testenv.Must(t, os.WriteFile(path, older, 0o666))
	if len(older) == len(p.encode()) {
		t.Fatal("the plan has no such line")
	}
	s, err = mustSearch(t, "exp-name=a\"b", "lr=0.1,0.2", "").Reopen(dir)
	testenv.Must(t, err)
	defer s.Close()
	if got := s.Plan.Combinations[1].config; !bytes.Equal(got.YAML(), p.Combinations[1].config.YAML()) {
		t.Errorf("the stored settings came back as\n%s", got.YAML())
	}

	taken := t.TempDir()
	testenv.Must(t, os.WriteFile(filepath.Join(taken, runsFile), nil, 0o666))
	if text := refused(Create(p, taken)); !strings.Contains(text, runsFile) {
		t.Error(text)
	}
}

func FuzzPlan(f *testing.F) {
	f.Add(fixture(f, 1))
	f.Add(fixture(f, 2))
	f.Add(fixture(f, 3))
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := decodePlan(data)
		if err != nil {
			return
		}
		if _, err := decodePlan(p.encode()); err != nil || len(labels(p)) == 0 {
			t.Errorf("a plan that was read cannot be read again: %v", err)
		}
	})
}
