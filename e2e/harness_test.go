//go:build e2e

package e2e

import (
	"bytes"
	"encoding/json"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// binary is ppotui as `go install` makes it, and scripts holds the Python programs.
var binary, scripts string

// patience is how long a test waits for one thing, on a machine that may be slow and busy.
const patience = 3 * time.Minute

func TestMain(m *testing.M) {
	var err error
	if scripts, err = os.Getwd(); err != nil {
		log.Fatal(err)
	}
	// .ci/e2e installs it once for all of its processes.
	if binary = os.Getenv("PPOTUI_E2E_BINARY"); binary == "" {
		binary = install()
		defer os.RemoveAll(filepath.Dir(binary))
	}
	m.Run()
}

func install() string {
	dir, err := os.MkdirTemp("", "ppotui-e2e")
	if err != nil || os.Chmod(dir, 0o755) != nil { // Another user runs it too.
		log.Fatal("the binary has no directory: ", err)
	}
	command := exec.Command("go", "install", "..")
	command.Env = append(os.Environ(), "GOBIN="+dir, "CGO_ENABLED=0")
	if out, err := command.CombinedOutput(); err != nil {
		log.Fatalf("go install: %v\n%s", err, out)
	}
	return filepath.Join(dir, "ppotui")
}

// tools returns the programs' directory of one of .ci/tools' sets.
func tools(t *testing.T, set string) string {
	t.Helper()
	return strings.TrimSpace(output(t, "bash", filepath.Join(scripts, "../.ci/tools"), set))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// sandbox moves a test out of the checkout, with ppotui on its path.
func sandbox(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	t.Setenv("PATH", filepath.Dir(binary)+":"+os.Getenv("PATH"))
	t.Setenv("LC_ALL", "C.UTF-8")
	t.Cleanup(func() {
		for _, run := range decode[line](t, output(t, binary, "ls", "--json")) {
			if run.PID != 0 {
				_ = exec.Command(binary, "ctl", run.RunDir, "stop").Run()
			}
		}
	})
}

func output(t *testing.T, program string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	command := exec.Command(program, args...)
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, &stderr)
	}
	return string(out)
}

func ppotui(t *testing.T, words string) string {
	t.Helper()
	return output(t, binary, strings.Fields(words)...)
}

func python(t *testing.T, script string, args ...string) string {
	t.Helper()
	return output(t, "python", append([]string{filepath.Join(scripts, script)}, args...)...)
}

func decode[T any](t *testing.T, text string) (all []T) {
	t.Helper()
	for decoder := json.NewDecoder(strings.NewReader(text)); decoder.More(); {
		var value T
		must(t, decoder.Decode(&value))
		all = append(all, value)
	}
	return all
}

// line is what --ui json and ctl status print, and a line of the journal.
type line struct {
	Event, State, Text string
	Step               int64
	PID                int
	RunDir             string `json:"run_dir"`
	Metrics            map[string]float64
	Settings           map[string]json.RawMessage
	Health             []struct{ Problem string }
}

func status(t *testing.T, run string) line {
	t.Helper()
	return decode[line](t, ppotui(t, "ctl "+run+" status"))[0]
}

// train returns the last line of a run.
func train(t *testing.T, words string) line {
	t.Helper()
	lines := decode[line](t, ppotui(t, words+" --ui json"))
	return lines[len(lines)-1]
}

func journal(t *testing.T, run string) []line {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(run, "journal.jsonl"))
	must(t, err)
	return decode[line](t, string(data))
}

// eventually waits until check finds nothing wrong, which it says with "".
func eventually(t *testing.T, check func() (wrong string)) {
	t.Helper()
	for start := time.Now(); ; time.Sleep(30 * time.Millisecond) {
		wrong := check()
		if wrong == "" {
			return
		}
		if time.Since(start) > patience {
			t.Fatal(wrong)
		}
	}
}

func awaitStatus(t *testing.T, run, what string, holds func(line) bool) (s line) {
	t.Helper()
	eventually(t, func() string {
		if s = status(t, run); holds(s) {
			return ""
		}
		return "the run is " + s.State + ", and never " + what
	})
	return s
}

func awaitExit(t *testing.T, run string) line {
	t.Helper()
	return awaitStatus(t, run, "without a trainer", func(s line) bool { return s.PID == 0 })
}

// awaitProgress waits until the run in the directory "run" has taken more steps, for as long as it keeps moving.
func awaitProgress(t *testing.T, steps int64) line {
	t.Helper()
	const run = "run"
	now := status(t, run)
	for goal := now.Step + steps; now.Step < goal; {
		time.Sleep(200 * time.Millisecond) // Each look starts a process, which takes time from the run.
		now = awaitStatus(t, run, "further on", func(s line) bool { return s.Step > now.Step })
	}
	return now
}
