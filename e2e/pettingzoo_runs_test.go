//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestTheExampleGameLearnsAndFollowsItsFile(t *testing.T) {
	gameSandbox(t)
	ppotui(t, "--env pettingzoo:nim.py:Nim --total-timesteps 20k --workers 1 --eval-interval off --run-dir run")

	must(t, os.Mkdir("moved", 0o777))
	must(t, os.Rename("nim.py", "moved/nim.py"))
	expectExit(t, "resume run", 2, "nim.py is gone", "--env pettingzoo:NEW/PATH.py:Nim")
	expectExit(t, "resume run --env gym:moved/nim.py:Nim", 2)
	ppotui(t, "resume run --env pettingzoo:moved/nim.py:Nim --total-timesteps 22k")

	t.Chdir("moved")
	scored := decode[line](t, ppotui(t, "eval ../run --episodes 200 --json"))[0]
	if got := scored.Metrics["eval/win_rate"]; got < 0.85 {
		t.Errorf("it wins only %v of its games against random moves", got)
	}
}

func TestARunOfUnlikeAgentsOpensFromElsewhere(t *testing.T) {
	gameSandbox(t)
	must(t, os.Mkdir("games", 0o777))
	must(t, os.Rename("bridge_games.py", "games/relay_v0.py"))
	done := train(t, "--env pettingzoo:games.relay_v0 --env-arg quirk=masks --central-critic "+
		"--num-envs 2 --num-steps 30 --num-minibatches 2 --total-timesteps 120 --workers 1")
	// The returns are 6, 3, 5 and 0, whatever the agents do.
	if done.Metrics[evalReturn] != 3.5 || done.Metrics[recentReturn] != 3.5 || done.Metrics["eval/env/letters"] != 5 {
		t.Errorf("the run ends with %v", done.Metrics)
	}
	runs, err := filepath.Glob("runs/pettingzoo-relay_v0__*")
	if err != nil || len(runs) != 1 || !exists(runs[0]+"/files/python/env/1/relay_v0.py") {
		t.Fatalf("the runs that are named for the game and hold its file are %v: %v", runs, err)
	}

	t.Chdir(runs[0])
	ppotui(t, "eval . --episodes 1 --record steps.jsonl --video game.gif")
	type step struct {
		Agent  int
		Action any
	}
	var actionsOfLate []string
	for _, s := range decode[step](t, string(readFile(t, "steps.jsonl"))) {
		if s.Agent == 2 {
			actionsOfLate = append(actionsOfLate, fmt.Sprint(s.Action))
		}
	}
	// It is paid while it waits, and then its mask leaves the second of the options from 5.
	if want := []string{"<nil>", "6"}; !slices.Equal(actionsOfLate, want) || !exists("game.gif") {
		t.Errorf("late's actions are %v, want %v and a video", actionsOfLate, want)
	}
}
