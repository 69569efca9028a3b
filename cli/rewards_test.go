package cli

import (
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/testenv"
)

const tinyRover = "--env " + testenv.Rover + " --num-envs 2 --num-steps 20 --hidden 4 --num-minibatches 2 " +
	"--total-timesteps 80 --num-eval-runs 1 "

func TestRewardWeightsOnTheCommandLine(t *testing.T) {
	sandbox(t)
	output := ppotui(t, tinyRover+"--reward-alive -2 --run-dir run --ui json")
	if strings.Count(output, `"text":"the rover has no wheels"`) != 1 {
		t.Errorf("the environment's note is not given once in\n%s", output)
	}
	for flags, want := range map[string]float64{"": -20, "--env-arg reward_alive=3": 30} {
		if got := decode(t, ppotui(t, "eval run --json "+flags))[0].Mean; got != want {
			t.Errorf("eval %s gives %v, want %v", flags, got, want)
		}
	}
	if got := offered(t, "ctl run set reward-m"); got != "stems reward-motor-effort=" {
		t.Errorf("the completion is %q", got)
	}
	for words, want := range map[string]string{
		"ctl run set reward_alife=1":         "did you mean reward-alive?",
		"ctl run set reward_alive=much":      `reward-alive: "much"`,
		"ctl run set --env-arg usual=1":      "only reward weights can",
		"ctl run stop --env-arg reward_x=1":  "stop does not take --env-arg",
		"eval run --env-arg reward_alive=no": `reward-alive: "no"`,
	} {
		if o := try(words); o.status != 2 || !strings.Contains(o.stderr, want) {
			t.Errorf("%s gives %+v", words, o)
		}
	}

	ppotui(t, "ctl run set --env-arg reward_alive=4 reward_motor_effort=-1")
	now := status(t).Settings
	if string(now["reward-alive"]) != "4" || string(now["reward-motor-effort"]) != "-1" {
		t.Errorf("the settings are %s", now)
	}
	ppotui(t, "ctl run stop")
}

func TestASweepSaysThatReturnsDoNotCompareAcrossRewardWeights(t *testing.T) {
	sandbox(t)
	for i, axis := range []string{"--vary reward-alive=1,2", "--vary-arg reward_alive=1,2"} {
		o := try("sweep " + tinyRover + "--seeds 1 " + axis + " --run-dir " + []string{"a", "b"}[i])
		if o.status != 0 || !strings.Contains(o.stdout+o.stderr, "do not compare across reward-alive") {
			t.Errorf("%s gives %+v", axis, o)
		}
	}
}
