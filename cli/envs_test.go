package cli

import (
	"regexp"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/envs"
)

func TestEnvsListsEveryTask(t *testing.T) {
	got := ppotui(t, "envs")
	want := regexp.MustCompile(`(?s)\nAcrobot-v1 +1 +6 +1 of 3 +500\nAnt-v5 +1 +105 +8 continuous +1,000\n` +
		`.*\nSignal-v0 +2 +\d+ or 64x64x3 .*gym:ID`)
	if !want.MatchString(got) {
		t.Errorf("got\n%s", got)
	}
	const humanoid = `{"id":"Humanoid-v5","observations":348,"continuous_actions":17,` +
		`"discrete_actions":[],"time_limit":1000}`
	if got := ppotui(t, "envs --json"); strings.Count(got, "\n") != len(envs.IDs()) || !strings.Contains(got, humanoid) {
		t.Errorf("got\n%s", got)
	}
}

func TestEnvsRefusesBadInput(t *testing.T) {
	sandbox(t)
	for words, want := range map[string]string{
		"check Hopper-v5":                         `unknown action "check"`,
		"--steps 5":                               "--steps is for verify",
		"--json --seed 0":                         "--seed is for verify",
		"--env-arg obs=pixels":                    "--env-arg is for verify",
		"--policy run":                            "--policy is for verify",
		"--python python3":                        "--python is for verify",
		"verify Hopper-v5 --seed -1":              "--seed: -1 is out of range",
		"verify":                                  "needs a task's id",
		"verify Hoper-v5":                         "did you mean Hopper-v5",
		"verify Racing-v0":                        "not one of Gymnasium's tasks",
		"verify gym:Hopper-v5":                    "runs in Python itself",
		"verify Hopper-v5 --steps 0":              "--steps: 0 is out of range",
		"verify Hopper-v5 --env-arg gravty=1":     "gravity",
		"verify Hopper-v5 --policy nowhere":       "nowhere",
		"verify Hopper-v5 --python ./not-present": "not-present",
	} {
		if o := try("envs " + words); o.status != 2 || o.stdout != "" || !strings.Contains(o.stderr, want) {
			t.Errorf("envs %s: %+v", words, o)
		}
	}
}
