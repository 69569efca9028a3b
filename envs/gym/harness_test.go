package gym_test

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ppotui/ppotui/cli"
	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/train/rundir"
)

func TestMain(m *testing.M) {
	switch {
	case os.Getenv("PPOTUI_BOOT") != "":
		fakePython()
	case os.Getenv(pidsVariable) != "":
		cli.Main()
	default:
		m.Run()
	}
}

// tiny makes 4 updates of 16 steps in each of 4 environments.
const tiny = "--env gym:Fake-v0 --num-envs 4 --num-steps 16 --hidden 8 --num-minibatches 2 " +
	"--update-epochs 1 --total-timesteps 256 --num-eval-runs 1 --workers 2 --run-dir run "

// sandbox moves a test to a directory of its own, with the fake for its Python.
// At the end, no process may be left.
func sandbox(t *testing.T) {
	t.Helper()
	self, err := os.Executable()
	testenv.Must(t, err)
	t.Chdir(t.TempDir())
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	t.Setenv("PPOTUI_PYTHON", self)
	t.Setenv(pidsVariable, filepath.Join(t.TempDir(), "pids"))
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	t.Cleanup(func() {
		gym.CloseIdle()
		for _, pid := range started(t) {
			eventually(t, fmt.Sprint("process ", pid, " ends"), func() bool { return !alive(pid) })
		}
	})
}

// started returns the ids of the fakes so far, and of their children.
func started(t *testing.T) (pids []int) {
	t.Helper()
	text, _ := os.ReadFile(os.Getenv(pidsVariable))
	for word := range strings.FieldsSeq(string(text)) {
		pid, err := strconv.Atoi(word)
		testenv.Must(t, err)
		pids = append(pids, pid)
	}
	return pids
}

// alive does not count a zombie, since a container may have no init to reap it.
func alive(pid int) bool {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return syscall.Kill(pid, 0) == nil && !bytes.Contains(stat, []byte(") Z "))
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatal("it never came about that", what)
		}
	}
}

// job is ppotui in a process group of its own, as a shell starts it.
type job struct {
	*exec.Cmd
	t      *testing.T
	stdout bytes.Buffer
	stderr *bufio.Reader
}

func start(t *testing.T, words string) *job {
	t.Helper()
	j := &job{Cmd: exec.CommandContext(t.Context(), os.Getenv("PPOTUI_PYTHON"), strings.Fields(words)...), t: t}
	stderr, err := j.StderrPipe()
	testenv.Must(t, err)
	j.Stdout = &j.stdout
	j.stderr = bufio.NewReader(stderr)
	j.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	testenv.Must(t, j.Start())
	return j
}

// until reads standard error up to a line that has some text.
func (j *job) until(text string) {
	j.t.Helper()
	for {
		line, err := j.stderr.ReadString('\n')
		if strings.Contains(line, text) {
			return
		}
		testenv.Must(j.t, err)
	}
}

// ends expects an exit status, and some texts in the rest of standard error.
func (j *job) ends(status int, texts ...string) (stdout string) {
	j.t.Helper()
	stderr, _ := j.stderr.ReadString(0)
	_ = j.Wait()
	if got := j.ProcessState.ExitCode(); got != status {
		j.t.Errorf("the exit status is %d, want %d, after\n%s", got, status, stderr)
	}
	for _, text := range texts {
		if !strings.Contains(stderr, text) {
			j.t.Errorf("%q is missing from\n%s", text, stderr)
		}
	}
	return j.stdout.String()
}

func savedStep(t *testing.T) int64 {
	t.Helper()
	found, err := rundir.Newest("run")
	testenv.Must(t, err)
	return found.Step
}
