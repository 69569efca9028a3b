package cli

import (
	"regexp"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/testenv"
)

func TestATeamsLogAndEvaluation(t *testing.T) {
	sandbox(t)
	log := ppotui(t, "--env "+testenv.Relay+" --num-envs 1 --num-steps 16 --num-minibatches 1 "+
		"--total-timesteps 16 --hidden 8 --run-dir run")
	if !strings.Contains(log, "network: 2 inputs -> heads 8 tanh; 85 parameters for each of 2 agents\n") {
		t.Errorf("got\n%s", log)
	}
	// Agent 0 is paid 1 for 3 steps, and agent 1 is paid 2 for 5.
	got := ppotui(t, "eval run")
	want := regexp.MustCompile(`\n\n +TEAM +AGENT 0 +AGENT 1\nreturn +6.5 +3 +10\nrecalled( +[\d.]+){3}\n$`)
	if !want.MatchString(got) {
		t.Errorf("got\n%s", got)
	}
}

func TestEvalLeavesTheOneInstanceToItsTrainer(t *testing.T) {
	sandbox(t)
	detachRun(t, tiny+"--num-envs 1 --one-instance --total-timesteps 1000M")
	ppotui(t, "ctl run checkpoint")
	if o := try("eval run"); o.status != 2 || !strings.Contains(o.stderr, "holds the environment's one instance") {
		t.Errorf("got %+v", o)
	}
	ppotui(t, "ctl run stop")
	awaitExit(t, "run")
	ppotui(t, "eval run")
}

func TestEvalPlaysAnOpponentFromEachSeat(t *testing.T) {
	sandbox(t)
	// With one stone a move, whoever starts wins.
	const nim = "--env " + testenv.Nim + " --env-arg most=1 --num-envs 4 --num-steps 16 --total-timesteps 16 "
	ppotui(t, nim+"--run-dir run")
	ppotui(t, nim+"--hidden 5 --lstm-hidden-size 3 --use-last-action-reward --no-share-policy --run-dir other")
	for _, opponent := range []string{"random", "other", "other/checkpoints/final.safetensors"} {
		got := decode(t, ppotui(t, "eval run --json --episodes 5 --opponent "+opponent))[0].Metrics
		for tag, want := range map[string]float64{
			"eval/win_rate": 0.6, "eval/draw_rate": 0, "eval/loss_rate": 0.4,
			"eval/agent_0/win_rate": 1, "eval/agent_1/loss_rate": 1,
		} {
			if value := got[tag]; value == nil || *value != want {
				t.Errorf("against %s, %s is not %v", opponent, tag, want)
			}
		}
	}

	ppotui(t, nim+"--env-arg pile=7 --run-dir larger")
	ppotui(t, tiny+"--run-dir alone")
	for words, want := range map[string]string{
		"run --opponent larger":   "observations or actions differ",
		"run --opponent nobody":   "nobody",
		"alone --opponent random": "not a competitive game",
	} {
		if o := try("eval " + words); o.status != 2 || !strings.Contains(o.stderr, want) {
			t.Errorf("eval %s: got %+v", words, o)
		}
	}
}
