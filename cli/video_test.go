package cli

import (
	"image/gif"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/testenv"
)

const painted = "--env Script-v0 --num-envs 1 --num-steps 64 --total-timesteps 64 --num-eval-runs 2 " +
	"--run-dir run --env-arg render=steps"

// expectUntouched expects the files that a test made, and no others.
func expectUntouched(t *testing.T) {
	t.Helper()
	names, _ := filepath.Glob("*")
	if data, _ := os.ReadFile("old.gif"); string(data) != "old" || strings.Join(names, " ") != "old.gif run" {
		t.Errorf("old.gif holds %.10q, among %q", data, names)
	}
}

func TestEvalWritesAVideoBesideItsRecording(t *testing.T) {
	sandbox(t)
	ppotui(t, painted)
	got, want := ppotui(t, "eval run --json --video a.gif --record a.jsonl"), ppotui(t, "eval run --json")
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	file, err := os.Open("a.gif")
	testenv.Must(t, err)
	defer file.Close()
	video, err := gif.DecodeAll(file)
	testenv.Must(t, err)
	steps, _ := os.ReadFile("a.jsonl")
	if len(video.Image) != 12 || video.Config.Width != 720 || strings.Count(string(steps), "\n") != 10 {
		t.Errorf("got %d frames of width %d, and the steps\n%s", len(video.Image), video.Config.Width, steps)
	}
}

func TestAVideoThatFailsLeavesNothing(t *testing.T) {
	sandbox(t)
	ppotui(t, painted)
	testenv.Must(t, os.WriteFile("old.gif", []byte("old"), 0o666))
	for words, want := range map[string]outcome{
		"--video old.avi --record a.jsonl":                       {status: 2, stderr: "end it in .gif or .mp4"},
		"--video old.gif --record a.jsonl --env-arg render=none": {status: 2, stderr: "Script-v0 has no picture"},
		"--video new.gif --record ./new.gif":                     {status: 2, stderr: "both name"},
		"--video old.gif --record no/a.jsonl":                    {status: 2, stderr: "no such file"},
		"--video old.gif --env-arg render=error":                 {status: 1, stderr: "the painter failed"},
		"--video old.gif --env-arg fail_at=7":                    {status: 1, stderr: "the script failed"},
	} {
		if got := try("eval run " + words); got.status != want.status || !strings.Contains(got.stderr, want.stderr) {
			t.Errorf("%s: got %+v, want %+v", words, got, want)
		}
		expectUntouched(t)
	}

	self, err := os.Executable()
	testenv.Must(t, err)
	eval := exec.CommandContext(t.Context(), self, strings.Fields("eval run --video old.gif --episodes 10000")...)
	var stderr strings.Builder
	eval.Stderr = &stderr
	testenv.Must(t, eval.Start())
	eventually(t, "some frames are written", func() bool {
		temps, _ := filepath.Glob(".old.gif*")
		stat, err := os.Stat(strings.Join(temps, ""))
		return err == nil && stat.Size() > 0
	})
	testenv.Must(t, eval.Process.Signal(os.Interrupt))
	if err := eval.Wait(); err == nil || !strings.Contains(stderr.String(), "interrupted") {
		t.Errorf("got %v: %s", err, &stderr)
	}
	expectUntouched(t)
}
