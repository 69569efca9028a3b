package settings

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// places describes where a config finds its code, without a directory that all the paths share.
func places(c *Config, dir string) string {
	return strings.ReplaceAll(c.Env+" "+joinWrappers(c.Wrappers)+" "+c.EnvArgsText(), dir+"/", "")
}

func TestAResumeFollowsCodeThatHasMoved(t *testing.T) {
	dir := inNewDir(t, "new/jobs.py", "new/w.py", "old/helper.py", "here/jobs.py", "edited/jobs.py")
	if err := os.WriteFile("edited/jobs.py", []byte("pass"), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, tt := range []struct{ stored, given, want string }{
		{"env=gym:old/jobs.py:J .n=1", "env=gym:new/jobs.py:J", "gym:new/jobs.py:J none module_dir=old n=1"},
		{"env=gym:here/jobs.py:J", "env=gym:new/jobs.py:J", "gym:new/jobs.py:J none module_dir=here"},
		{
			"env=gym:old/jobs.py:J wrapper=old/jobs.py:A wrapper=old/w.py:B(1) wrapper=m:C .module_dir=here",
			"env=gym:new/jobs.py:J", "gym:new/jobs.py:J [new/jobs.py:A, new/w.py:B(1), m:C] module_dir=here",
		},
		{"env=gym:Taxi-v3 wrapper=old/w.py:B(1)", "wrapper=new/w.py:B(1)", "gym:Taxi-v3 new/w.py:B(1) "},
		{"env=gym:jobs:J .module_dir=old", ".module_dir=new", "gym:jobs:J none module_dir=new"},

		{"env=gym:here/jobs.py:J", "env=gym:edited/jobs.py:J", "another environment"},
		{"env=gym:old/jobs.py:J", "env=gym:new/jobs.py:Other", "another environment"},
		{"env=gym:installed:J", "env=gym:new/jobs.py:J", "another environment"},
		{"env=gym:old/jobs.py:J .n=1", "env=gym:new/jobs.py:J .n=2", "other env-args"},
		{"env=gym:Taxi-v3 wrapper=old/w.py:B(1)", "wrapper=new/w.py:B(2)", "wrapper cannot change"},
	} {
		c, err := defaults().override([]Layer{flags(strings.Fields(tt.stored)...)})
		if err != nil {
			t.Fatal(err)
		}
		resumed, older := Timeline{Start: c, Now: c}, Timeline{Start: c, Now: c}
		if _, err := resumed.Resume(0, flags(strings.Fields(tt.given)...)); err != nil {
			if !strings.Contains(err.Error(), tt.want) {
				t.Errorf("%+v: %v", tt, err)
			}
			continue
		}
		err = older.Inherit(&resumed) // as in a rollback
		if places(&resumed.Start, dir) != tt.want || places(&older.Now, dir) != tt.want || err != nil {
			t.Errorf("%+v: got %s and %s, %v", tt, places(&resumed.Start, dir), places(&older.Now, dir), err)
		}
	}
}

func TestAPolicyTakesItsWrappersToAnotherPythonEnvironment(t *testing.T) {
	dir := inNewDir(t, "new/jobs.py", "lib/m.py")
	for id, want := range map[string]string{
		"gym:new/jobs.py:J": "gym:new/jobs.py:J m:W module_dir=lib n=1",
		"gym:Taxi-v3":       "gym:Taxi-v3 m:W module_dir=lib",
		"CartPole-v1":       "CartPole-v1 none ",
	} {
		c, err := defaults().override([]Layer{flags("env=gym:old/jobs.py:J", "wrapper=m:W", ".n=1", ".module_dir=lib")})
		c.SwitchEnv(id)
		if got := places(&c, dir); got != want || err != nil {
			t.Errorf("%s: got %s, %v", id, got, err)
		}
	}
}

func TestARunRemembersItsPython(t *testing.T) {
	dir := inNewDir(t, "venv/python3", "other/python")
	t.Setenv("PATH", filepath.Join(dir, "venv"))
	for _, tt := range []struct{ env, variable, want string }{
		{"gym:Taxi-v3", "", dir + "/venv/python3"},
		{"gym:Taxi-v3", "other/python", dir + "/other/python"},
		{"CartPole-v1", "other/python", ""},
	} {
		t.Setenv("PPOTUI_PYTHON", tt.variable)
		c := Config{Env: tt.env}
		c.pinPython()
		if c.Python != tt.want {
			t.Errorf("%+v: got %s", tt, c.Python)
		}
	}

	c, err := Restore(flags("env=gym:Taxi-v3", "python=/gone/python"))
	if err != nil || c.Python != dir+"/other/python" || len(c.PythonWarnings()) != 1 {
		t.Fatalf("without its Python, a run has %s and %q, %v", c.Python, c.PythonWarnings(), err)
	}
	timeline := Timeline{Start: c, Now: c}
	_, err = timeline.Resume(0, flags("python=python3"))
	if now := timeline.Now; err != nil || now.Python != dir+"/venv/python3" || now.PythonWarnings() != nil {
		t.Errorf("given a Python, it has %s and %q, %v", now.Python, now.PythonWarnings(), err)
	}
}
