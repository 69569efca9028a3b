package gym_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/rundir"
)

func TestAWrongPathIsRefusedWithoutPython(t *testing.T) {
	sandbox(t)
	testenv.Must(t, os.WriteFile("jobs.py", nil, 0o666))
	testenv.Must(t, os.MkdirAll("a/dir.py", 0o777))
	for id, want := range map[string]string{
		"gym:job.py:Jobs":        "there is no such file; did you mean jobs.py?",
		"gym:elsewhere.py:Jobs":  "there is no such file; its directory has jobs.py",
		"gym:b/jobs.py:Jobs":     "no other Python file in b",
		"gym:a/dir.py:Jobs":      "a/dir.py is a directory",
		"gym:a/jobs:Jobs":        "a path must end in .py",
		"gym:jobs.py:Jobs:v0":    "write gym:ID, gym:MODULE:NAME or gym:FILE.py:NAME",
		"pettingzoo:job.py:Jobs": "there is no such file; did you mean jobs.py?",
		"pettingzoo:a/jobs:Jobs": "as in pettingzoo:FILE.py:NAME",
		"pettingzoo:":            "write pettingzoo:MODULE, pettingzoo:MODULE:NAME or",
		"PettingZoo:nim_v0":      "write pettingzoo: in lower case",
		"tictactoe_v3":           "name its module, as in pettingzoo:pettingzoo.classic.tictactoe_v3",
		"classic/rps-v2":         "use pettingzoo:classic/rps-v2",
		"mpe2.simple_tag_v3":     "use pettingzoo:mpe2.simple_tag_v3",
		"jobs.py:Jobs":           "for a Python file, write gym:FILE.py:NAME",
	} {
		if _, err := envs.Make(id); !usage.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", id, err, want)
		}
	}
	if len(started(t)) > 0 {
		t.Error("Python was started")
	}
}

func TestAGamesIDIsTakenApart(t *testing.T) {
	for _, c := range []struct {
		id, abbreviated string
		reference       gym.Reference
	}{
		{"pettingzoo:pettingzoo.classic.go_v5", "pettingzoo:go_v5", gym.Reference{Module: "pettingzoo.classic.go_v5"}},
		{"pettingzoo:games.nim:env", "pettingzoo:nim:env", gym.Reference{Module: "games.nim", Name: "env"}},
		{"pettingzoo:nim.py", "pettingzoo:nim.py", gym.Reference{File: "nim.py"}},
		{"pettingzoo:classic/rps-v2", "pettingzoo:classic/rps-v2", gym.Reference{Name: "classic/rps-v2"}},
		{"gym:games.jobs:Jobs", "gym:games.jobs:Jobs", gym.Reference{Module: "games.jobs", Name: "Jobs"}},
	} {
		reference, abbreviated := gym.ReferenceOf(c.id), gym.Abbreviate(c.id)
		if reference != c.reference || abbreviated != c.abbreviated || gym.MayNameGame(c.id) {
			t.Errorf("%s is %+v, and %s for short", c.id, reference, abbreviated)
		}
	}
}

func TestARunKnowsItsFileByAnyPath(t *testing.T) {
	sandbox(t)
	home, err := os.Getwd()
	testenv.Must(t, err)
	t.Setenv("HOME", home)
	testenv.Must(t, os.WriteFile("jobs.py", nil, 0o666))
	start(t, tiny+"--env gym:jobs.py:Jobs --env-arg count=1").ends(0)

	t.Chdir("run")
	start(t, "resume . --env gym:~/jobs.py:Jobs --total-timesteps 320").ends(0)
	start(t, "--init-from . --env gym:../jobs.py:Jobs --total-timesteps 64 --num-envs 1 --num-steps 64 "+
		"--run-dir ../tuned").ends(0)
	tuned, err := rundir.Newest("../tuned")
	testenv.Must(t, err)
	c := tuned.Timeline.Now
	if c.Env != "gym:"+filepath.Join(home, "jobs.py")+":Jobs" || c.EnvArg("count") != "1" {
		t.Errorf("the fine-tuned run is of %s with %s", c.Env, c.EnvArgsText())
	}

	testenv.Must(t, os.Remove("../jobs.py"))
	start(t, "eval .").ends(2, filepath.Join(home, "jobs.py"), "is gone")
}
