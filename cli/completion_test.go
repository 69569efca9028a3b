package cli

import (
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/internal/usage"
)

// offered returns the kind and the words that complete a line.
func offered(t *testing.T, typed string) string {
	t.Helper()
	var out strings.Builder
	if status := (app{stdout: &out, stderr: &out}).main(strings.Split(completeRequest+" "+typed, " ")); status != 0 {
		t.Fatalf("%q gives status %d: %s", typed, status, &out)
	}
	return strings.Join(strings.Fields(regexp.MustCompile(`\t.*`).ReplaceAllString(out.String(), "")), " ")
}

func TestCompletions(t *testing.T) {
	sandbox(t)
	ppotui(t, tiny+"--total-timesteps 128 --run-dir runs/hopper")
	check := func(cases map[string]string) {
		for typed, want := range cases {
			if got := offered(t, typed); got != want {
				t.Errorf("%q offers %q, want %q", typed, got, want)
			}
		}
	}
	check(map[string]string{
		"e":                             "words eval export envs",
		"help c":                        "words ctl completion",
		"nothing ":                      "words",
		"--vers":                        "words --version",
		"--total-":                      "words --total-timesteps",
		"--total-s":                     "words --total-steps",
		"--no-anneal":                   "words --no-anneal-lr",
		"--env Hop":                     "words Hopper-v5",
		"train --env_id=Hop":            "words --env_id=Hopper-v5",
		"--seed 1 --preset c":           "words cleanrl",
		"--seed ":                       "words",
		"--batch-size ":                 "words",
		"--norm-adv m":                  "words minibatch",
		"--anneal-lr=":                  "words --anneal-lr=true --anneal-lr=false",
		"--ui ":                         "words auto tui plain json",
		"--device c":                    "words cpu cuda",
		"--config ":                     "files",
		"--run-dir=":                    "directories",
		"--init-from r":                 "words runs/hopper",
		"completion ":                   "words bash zsh fish",
		"bench ":                        "words --help --sizes --presets --json",
		"sweep --vary hid":              "stems hidden=",
		"sweep --vary see":              "stems",
		"sweep --vary=activation=r":     "words --vary=activation=relu",
		"sweep --rank-by eval/a":        "words eval/avg_return eval/avg_length",
		"sweep --rank-by en":            "stems env/",
		"ls a b":                        "directories",
		"eval --json ":                  "words runs/hopper",
		"eval --seed 3 h":               "words hopper",
		"eval runs/hopper/":             "files",
		"eval hopper --record ":         "files",
		"attach elsewhere":              "directories",
		"envs ":                         "words verify",
		"envs --json verify Sw":         "words Swimmer-v5",
		"ctl hopper st":                 "words status step stop",
		"ctl hopper set lea":            "stems learning-rate=",
		"ctl hopper set seed":           "stems",
		"ctl hopper set a=1 norm-adv=b": "words norm-adv=batch",
		"ctl hopper rollback f":         "words final",
		"ctl absent eval ":              "files",
	})

	testenv.Must(t, os.CopyFS("runs/h $(x)", os.DirFS("runs/hopper")))
	check(map[string]string{"attach runs/h": "directories", "attach runs/ho": "words runs/hopper"})
}

func TestEachCommandCompletesTheFlagsOfItsHelp(t *testing.T) {
	for _, c := range commands() {
		want := []string{"--help"}
		for _, flag := range regexp.MustCompile(`(?m)^  (--[\w-]+)`).FindAllStringSubmatch(ppotui(t, "help "+c.name), -1) {
			want = append(want, flag[1])
		}
		got := slices.DeleteFunc(strings.Fields(offered(t, c.name+" --"))[1:], func(flag string) bool {
			return flag == "--"+settings.BatchSize || flag == "--"+settings.MinibatchSize
		})
		if !slices.Equal(got, want) {
			t.Errorf("%s offers %v, and its help has %v", c.name, got, want)
		}
	}
}

func TestEachSettingTakesTheWordsThatItOffers(t *testing.T) {
	for _, s := range settings.All() {
		for _, word := range s.Words {
			testenv.Must(t, s.Set(new(settings.Config), word))
		}
	}
}

func TestAScriptIsForTheProgramThatPrintsIt(t *testing.T) {
	var script strings.Builder
	testenv.Must(t, app{stdout: &script}.printScript("bash", "my-puck"))
	if !strings.HasSuffix(script.String(), " -F _my_puck my-puck\n") {
		t.Errorf("got\n%s", &script)
	}
	if err := (app{stdout: io.Discard}).printScript("bash", "a;b"); !usage.Is(err) {
		t.Errorf("a name that needs quoting gives %v", err)
	}
	if o := try("completion tcsh"); o.status != 2 || o.stdout != "" || !strings.Contains(o.stderr, `"tcsh" is not known`) {
		t.Errorf("got %+v", o)
	}
}

func FuzzCompletion(f *testing.F) {
	f.Add("ctl run set --x= -- a=")
	f.Fuzz(func(t *testing.T, typed string) {
		sandbox(t)
		words := strings.Split(typed, " ")
		for _, c := range complete(words).candidates {
			if !strings.HasPrefix(c.word, words[len(words)-1]) {
				t.Errorf("%q offers %q", typed, c.word)
			}
		}
	})
}
