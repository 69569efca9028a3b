package settings

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/ppotui/ppotui/envs"
)

func TestPathsAreMadeAbsoluteWhenGivenButNotWhenRestored(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	for _, name := range []string{"track.yaml", "mine.py"} {
		if err := os.WriteFile(name, nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	layer := Layer{
		Values:  []Assignment{{Name: Env, Value: "gym:mine:Mine-v0"}, {Name: "python", Value: "venv/python"}},
		EnvArgs: []envs.Arg{{Key: "map", Value: "track.yaml"}, {Key: "xml_file", Value: "track.yaml"}},
	}

	given, err := defaults().override([]Layer{layer})
	given.pinWorkingDir()
	want := "map=track.yaml module_dir=" + dir + " xml_file=" + filepath.Join(dir, "track.yaml")
	if err != nil || given.EnvArgsText() != want || given.Python != filepath.Join(dir, "venv/python") {
		t.Errorf("got %s and %s; %v", given.EnvArgsText(), given.Python, err)
	}
	if _, err := (&Timeline{Start: given, Now: given}).Resume(0, layer); err != nil {
		t.Errorf("the same arguments on resume: %v", err)
	}
	if stored, err := Restore(layer); err != nil || stored.EnvArgsText() != "map=track.yaml xml_file=track.yaml" {
		t.Errorf("restored %s; %v", stored.EnvArgsText(), err)
	}

	t.Setenv("HOME", dir)
	for _, tt := range []struct{ env, given, want string }{
		{"Racing-v0", "track.yaml", filepath.Join(dir, "track.yaml")},
		{"Racing-v0", "~/track.yaml", filepath.Join(dir, "track.yaml")},
		{"Racing-v0", "missing.yaml", "missing.yaml"},
		{"Maze-v0", "track.yaml", "track.yaml"},
	} {
		layers := withAbsolutePaths(tt.env, []Layer{{EnvArgs: []envs.Arg{{Key: "map", Value: tt.given}}}})
		if got := layers[0].EnvArgs[0].Value; got != tt.want {
			t.Errorf("%v: got %s", tt, got)
		}
	}
}
