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
