package onnx

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/internal/usage"
)

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	testenv.Must(t, err)
	return data
}

func TestSavingReplacesAModelOrAnEmptyFile(t *testing.T) {
	t.Chdir(t.TempDir())
	other := export(t, randomPolicy(t, envs.Box(2, -1, 1), ""))
	testenv.Must(t, other.Save("model"))
	testenv.Must(t, other.Save("linked"))
	testenv.Must(t, os.Symlink("linked", "link"))
	testenv.Must(t, os.WriteFile("empty", nil, 0o600))

	for _, path := range []string{"new", "model", "link", "empty"} {
		testenv.Must(t, export(t, randomPolicy(t, envs.Discrete(2), "")).Save(path))
	}
	for _, path := range []string{"model", "linked", "empty"} {
		if !bytes.Equal(read(t, path), read(t, "new")) {
			t.Errorf("%s differs from the same policy's other export", path)
		}
	}
	if stat, err := os.Stat("empty"); err != nil || stat.Mode() != 0o600 {
		t.Errorf("a private file became %v; %v", stat, err)
	}
	if files, _ := filepath.Glob("*"); !slices.Equal(files, []string{"empty", "link", "linked", "model", "new"}) {
		t.Errorf("the directory holds %v", files)
	}
}

func TestSavingLeavesAllElseAlone(t *testing.T) {
	t.Chdir(t.TempDir())
	m := export(t, randomPolicy(t, envs.Discrete(2), ""))
	refused := func(path, want string) {
		t.Helper()
		if err := m.Save(path); !usage.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
	for path, content := range map[string]string{
		"notes.onnx":    "my notes\n",
		"other-message": "\x08\x06\x12\x02hi",
		// Its header's length starts with the byte that a model does.
		"weights.safetensors": "\x08\x00\x00\x00\x00\x00\x00\x00{}      ",
	} {
		testenv.Must(t, os.WriteFile(path, []byte(content), 0o666))
		refused(path, path+" exists and is not an ONNX model")
		if string(read(t, path)) != content {
			t.Errorf("%s changed", path)
		}
	}

	testenv.Must(t, syscall.Mkfifo("pipe", 0o666))
	testenv.Must(t, os.Symlink("nowhere", "dangling"))
	refused("pipe", "not an ONNX model")
	refused(".", "not an ONNX model")
	refused("dangling", "opening dangling: no such file")
	refused("missing/a.onnx", "creating missing/a.onnx: no such file")
}
