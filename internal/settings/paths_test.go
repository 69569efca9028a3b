package settings

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/ppotui/ppotui/envs"
)

func TestPathsAreAnchoredWhenGivenButNotWhenRestored(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	for _, name := range []string{"track.yaml", "mine.py"} {
		if err := os.WriteFile(name, nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	layer := Layer{
		Values:  []Assignment{{Name: Env, Value: "gym:mine:Mine-v0"}, {Name: "python", Value: "venv/python"}},
		EnvArgs: []envs.Arg{{Key: "map", Value: "track.yaml"}, {Key: "name", Value: "track.yaml"}, {Key: "xml_file", Value: "ant.xml"}},
	}

	given, err := defaults().override([]Layer{layer})
	given.anchorModule()
	want := "map=" + filepath.Join(dir, "track.yaml") + " module_dir=" + dir + " name=track.yaml xml_file=ant.xml"
	if err != nil || given.EnvArgsText() != want || given.Python != filepath.Join(dir, "venv/python") {
		t.Errorf("got %s and %s; %v", given.EnvArgsText(), given.Python, err)
	}
	if _, err := (&Timeline{Start: given, Now: given}).Resume(0, layer); err != nil {
		t.Errorf("the same arguments on resume: %v", err)
	}
	if stored, err := Restore(layer); err != nil || stored.EnvArgsText() != "map=track.yaml name=track.yaml xml_file=ant.xml" {
		t.Errorf("restored %s; %v", stored.EnvArgsText(), err)
	}
}
