package sweep

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/cli/internal/supervisor"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/internal/usage"
)

// credentials returns each combination's. The script takes any text for its
// argument fail, and one of the form token=TEXT is a credential.
func credentials(p *Plan) (values []string) {
	for _, c := range p.Combinations {
		values = append(values, c.config.Secrets()["fail"])
	}
	return values
}

// shown returns all that a plan's results are stored or shown as.
func shown(t *testing.T, p *Plan) string {
	t.Helper()
	progress := scored(p, make([]float64, p.Runs())...)
	var text bytes.Buffer
	console := Console{Printer: supervisor.Printer{Out: &text, JSON: true}}
	testenv.Must(t, console.Done(progress))
	fmt.Fprintln(&text, progress.Report(0), progress.Table())
	fmt.Fprintln(&text, progress.summaryRecords(), progress.runRecords(), string(p.encode()))
	runs, means := new(Curves).Poll(progress)
	for _, curve := range slices.Concat(runs, means) {
		fmt.Fprintln(&text, curve.Name)
	}
	return text.String()
}

func TestVariedCredentialsAreNumbered(t *testing.T) {
	p := mustPlan(t, "", "lr=0.1,0.2 .fail=token=hunter2-a,error,token=hunter2-b", "1", 0)
	if text := shown(t, p); strings.Contains(text, "hunter2") {
		t.Errorf("a credential is in\n%s", text)
	}
	last := p.Combinations[5]
	if last.Name != "6_lr=0.2_fail=hidden-2" || last.Command() != "ppotui --lr 0.2 --env-arg 'fail=<hidden>'" {
		t.Errorf("the last is %s, trained by %s", last.Name, last.Command())
	}
	if groups := scored(p, 1, 2, 3, 4, 5, 6).groups(); len(groups) != 3 {
		t.Errorf("three arguments make %d groups", len(groups))
	}
}

func TestASweepKeepsItsCredentials(t *testing.T) {
	for _, test := range []struct {
		flags, axes string
		// again is the first command once more, with hunter3 for hunter2.
		want, again []string
	}{
		{
			".fail=token=hunter2",
			"lr=0.1,0.2",
			[]string{"token=hunter2", "token=hunter2"},
			[]string{"token=hunter3", "token=hunter3"},
		},
		{"", ".fail=error,token=hunter2,token=other", []string{"", "token=hunter2", "token=other"}, nil},
	} {
		dir := t.TempDir()
		stored := func() []string {
			s, err := Open(dir)
			testenv.Must(t, err)
			defer s.Close()
			return credentials(s.Plan)
		}
		s, err := Create(mustPlan(t, test.flags, test.axes, "1", 0), dir)
		testenv.Must(t, err)
		s.Close()
		if got := stored(); !slices.Equal(got, test.want) {
			t.Errorf("%+v came back with %q", test, got)
		}

		renew := strings.NewReplacer("hunter2", "hunter3").Replace
		s, err = mustSearch(t, renew(test.flags), renew(test.axes), "1").Reopen(dir)
		if test.again == nil {
			if !usage.Is(err) || !slices.Equal(stored(), test.want) {
				t.Errorf("%+v with other credentials gave %v", test, err)
			}
			continue
		}
		testenv.Must(t, err)
		s.Close()
		if got := stored(); !slices.Equal(got, test.again) {
			t.Errorf("%+v was renewed to %q", test, got)
		}
	}
}

func TestFormat1KeepsItsCredentialsAndStopsShowingThem(t *testing.T) {
	dir := t.TempDir()
	typed := strings.NewReplacer(
		`"sutton_barto_reward"`, `"api_token"`, `"true"`, `"hunter2"`,
		`"sutton_barto_reward=true"`, `"api_token=hunter2"`, `sutton_barto_reward: true`, `api_token: hunter2`,
	).Replace(string(fixture(t, 1)))
	testenv.Must(t, os.WriteFile(filepath.Join(dir, planFile), []byte(typed), 0o666))
	for _, by := range []string{"eval/avg_length", "return"} { // The first rewrites the plan.
		s, err := Open(dir)
		testenv.Must(t, err)
		text := shown(t, s.Plan)
		if strings.Contains(text, "hunter2") || s.Plan.Combinations[1].config.Secrets()["api_token"] != "hunter2" {
			t.Errorf("the credential is lost, or is in\n%s", text)
		}
		testenv.Must(t, s.RankBy(mustMeasure(t, by)))
		s.Close()
	}
}

func TestRefusalsQuoteNoCredential(t *testing.T) {
	for _, test := range []struct{ flags, axes string }{
		{"", ".api_token=hunter2,hunter2"},
		{"", ".api_token=hunter2,,b"},
		{"", ".api_token=hunter2,(b"},
		{"", ".api_token=hunter2,b"},
		{"", ".url=plain,db://me:hunter2@host,db://me:hunter2@host"},
		{"", ".length=5,db://me:hunter2@host"},
		{".api_token=hunter2", ".api_token=hunter2"},
	} {
		if _, err := search(test.flags, test.axes, "1", 0); !usage.Is(err) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%+v gave %v", test, err)
		}
	}
}
