package python

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
)

func TestAProgramInAnEnvironmentTakesItsPython(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	program := &fstest.MapFile{Mode: 0o755}
	link := func(target string) *fstest.MapFile {
		return &fstest.MapFile{Mode: os.ModeSymlink, Data: []byte(target)}
	}
	err = os.CopyFS(root, fstest.MapFS{
		"usr/bin/ppotui":             program,
		"usr/bin/python3":            program,
		"venv/pyvenv.cfg":            {},
		"venv/bin/ppotui":            program,
		"venv/bin/python3":           link("../../usr/bin/python3"),
		"conda/conda-meta/history":   {},
		"conda/bin/ppotui":           program,
		"conda/bin/python3":          program,
		"conda/bin/linked":           link("../../venv/bin/ppotui"),
		"go-only/conda-meta/history": {},
		"go-only/bin/ppotui":         program,
		"pipx/ppotui":                link("../venv/bin/ppotui"),
	})
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"venv/bin/ppotui":    root + "/venv/bin/python3",
		"pipx/ppotui":        root + "/venv/bin/python3",
		"conda/bin/linked":   root + "/venv/bin/python3",
		"conda/bin/ppotui":   root + "/conda/bin/python3",
		"usr/bin/ppotui":     "",
		"go-only/bin/ppotui": "",
		"venv/bin/gone":      "",
	} {
		if got := installedWith(filepath.Join(root, path)); got != want {
			t.Errorf("%s takes %q, want %q", path, got, want)
		}
	}
}
