package cli

import (
	"bufio"
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/model/device/cpu"
	"github.com/ppotui/ppotui/train/policy"
	"github.com/ppotui/ppotui/train/rundir"
)

// asMain makes the test binary be ppotui, for tests that need a real process.
const asMain = "PPOTUI_TEST_AS_MAIN"

func TestMain(m *testing.M) {
	if os.Getenv(asMain) != "" {
		Main()
	}
	m.Run()
}

// tiny makes 40 updates of 128 steps.
const tiny = "--env Hopper-v5 --num-envs 2 --num-steps 64 --hidden 16 --num-minibatches 2 --update-epochs 2 " +
	"--total-timesteps 5120 --num-eval-runs 2 --time-limit 50 "

// sandbox moves a test to a directory of its own.
func sandbox(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	t.Setenv(asMain, "1")
}

type outcome struct {
	status         int
	stdout, stderr string
}

func try(words string) outcome {
	var stdout, stderr bytes.Buffer
	status := app{strings.NewReader(""), &stdout, &stderr}.main(strings.Fields(words))
	return outcome{status, stdout.String(), stderr.String()}
}

// ppotui runs a command that must succeed, in this process.
func ppotui(t *testing.T, words string) string {
	t.Helper()
	o := try(words)
	if o.status != 0 {
		t.Fatalf("ppotui %s: %+v", words, o)
	}
	return o.stdout
}

// line is what --ui json, ctl status and eval --json print.
type line struct {
	Event, State, Path string
	Step               int64
	RunDir             string `json:"run_dir"`
	PID                int
	Metrics            map[string]*float64
	Settings           map[string]json.RawMessage
	Health             []struct{ Problem string }
	Mean               float64
	Returns            []float64
}

func decode(t *testing.T, text string) (lines []line) {
	t.Helper()
	for text := range strings.Lines(text) {
		var l line
		testenv.Must(t, json.Unmarshal([]byte(text), &l))
		lines = append(lines, l)
	}
	return lines
}

// status describes the run in the directory "run".
func status(t *testing.T) line {
	t.Helper()
	return decode(t, ppotui(t, "ctl run status"))[0]
}

// process is ppotui --ui json in a process of its own.
type process struct {
	*exec.Cmd
	t      *testing.T
	lines  *bufio.Scanner
	stderr bytes.Buffer
}

func start(t *testing.T, words string) *process {
	t.Helper()
	self, err := os.Executable()
	testenv.Must(t, err)
	p := &process{Cmd: exec.CommandContext(t.Context(), self, strings.Fields(words+" --ui json")...), t: t}
	stdout, err := p.StdoutPipe()
	testenv.Must(t, err)
	p.lines = bufio.NewScanner(stdout)
	p.Stderr = &p.stderr
	testenv.Must(t, p.Start())
	return p
}

// until reads up to a line of some kind.
func (p *process) until(event string) line {
	p.t.Helper()
	for p.lines.Scan() {
		if l := decode(p.t, p.lines.Text())[0]; l.Event == event {
			return l
		}
	}
	err := p.Wait()
	p.t.Fatalf("no %s line came; %v: %s", event, err, &p.stderr)
	return line{}
}

// detachRun starts a trainer in the background, in the directory "run", and makes sure that it ends.
func detachRun(t *testing.T, words string) {
	t.Helper()
	t.Cleanup(func() { try("ctl run stop") })
	if got := ppotui(t, words+" --detach --run-dir run"); got != "run\n" {
		t.Errorf("--detach printed %q", got)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatal("it never came about that", what)
		}
	}
}

func awaitExit(t *testing.T, run string) {
	t.Helper()
	eventually(t, "the trainer exits", func() bool {
		held, _ := rundir.Held(run)
		return !held
	})
}

func weights(t *testing.T, run string) []float32 {
	t.Helper()
	found, err := rundir.Load(run + "/checkpoints/final.safetensors")
	testenv.Must(t, err)
	p, err := policy.Load(found.Checkpoint, found.Timeline.Now, cpu.New())
	testenv.Must(t, err)
	return p.Members[0].Net.Params
}
