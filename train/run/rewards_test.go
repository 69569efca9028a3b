package run

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/train/rundir"
)

const rover = "env=" + testenv.Rover + " lr=0.01 "

func TestEditedRewardWeightsSurviveACrashAndReplay(t *testing.T) {
	for _, words := range []string{"", "async=true"} {
		r := fresh(t, rover+words)
		crashed := steer(t, r, updates(4), "set reward_alive=2", "..",
			"set reward-motor-effort=-1", ".", "crash", updates(13))
		expectSameEnd(t, finish(t, resumed(t, crashed, "")), r.Dir())
		expectSameEnd(t, repeated(t, filepath.Join(r.Dir(), rundir.ConfigFile)), r.Dir())

		if text := journal(r.Dir()); !strings.Contains(text, "reward-alive 1 → 2") {
			t.Errorf("the journal is\n%s", text)
		}
		if got := curves(t, r.Dir(), "rust")["hyper/reward_alive"]; !slices.Equal(got, []point{{0, 1}, {257, 2}}) {
			t.Errorf("the weight's curve is %v", got)
		}
	}
}

func TestARollbackUndoesARewardWeight(t *testing.T) {
	for _, words := range []string{"", "async=true"} {
		r := fresh(t, rover+words)
		steer(t, r, updates(9), "set reward-motor-effort=-1", updates(5), "rollback step-512", updates(12))
		expectSameEnd(t, r.Dir(), finish(t, fresh(t, rover+words)))
	}
}

func TestAResumeTakesUpARewardWeightFromTheConfig(t *testing.T) {
	r := fresh(t, rover)
	steer(t, r, updates(6))
	editConfig(t, r.Dir(), "reward-motor-effort: 0", "reward-motor-effort: -1")
	steered := fresh(t, rover)
	steer(t, steered, updates(6), "set reward-motor-effort=-1", updates(14))
	expectSameEnd(t, finish(t, resumed(t, r.Dir(), "")), steered.Dir())
}

func TestAFineTunedRunStartsFromItsSourcesLastRewardWeights(t *testing.T) {
	source := fresh(t, rover)
	steer(t, source, ".", "set reward-alive=2 reward-motor-effort=-1", ".")
	c, err := Resolve(testenv.Layer("init-from=" + source.Dir() + " .reward_motor_effort=-3"))
	testenv.Must(t, err)
	if got := c.RewardWeightsText(); got != "alive=2 motor_effort=-3" {
		t.Errorf("the weights are %s", got)
	}
}
