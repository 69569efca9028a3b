//go:build e2e

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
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
	scripts, err = os.Getwd()
	if err != nil {
		log.Fatal(err)
	}
	// .ci/e2e installs it once for all of its processes.
	binary = os.Getenv("PPOTUI_E2E_BINARY")
	if binary == "" {
		binary = install()
		defer os.RemoveAll(filepath.Dir(binary))
	}
	m.Run()
}

func install() string {
	dir, err := os.MkdirTemp("", "ppotui-e2e")
	if err != nil {
		log.Fatal(err)
	}
	if err := os.Chmod(dir, 0o755); err != nil { // Another user runs it too.
		log.Fatal(err)
	}
	command := exec.Command("go", "install", "..")
	command.Env = append(os.Environ(), "GOBIN="+dir, "CGO_ENABLED=0")
	if out, err := command.CombinedOutput(); err != nil {
		log.Fatalf("go install: %v\n%s", err, out)
	}
	return filepath.Join(dir, "ppotui")
}

// inCheckout returns the absolute form of a path from the repository's root.
func inCheckout(path string) string { return filepath.Join(scripts, "..", path) }

// tools returns the programs' directory of one of .ci/tools' sets.
func tools(t *testing.T, set string) string {
	t.Helper()
	return strings.TrimSpace(output(t, "bash", inCheckout(".ci/tools"), set))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// sandbox moves a test out of the checkout, with ppotui on its path. It stops the runs that are left.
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

// output returns the standard output of a program that must succeed.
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

// result is how a command ended.
type result struct {
	status         int
	stdout, stderr string
}

func (r result) String() string { return fmt.Sprintf("status %d\n%s%s", r.status, r.stdout, r.stderr) }

// endedWith reports whether the command had an exit status, and some text on standard error.
func (r result) endedWith(status int, text string) bool {
	return r.status == status && strings.Contains(r.stderr, text)
}

// resultOf runs a command that may fail, with more variables in its environment.
func resultOf(command *exec.Cmd, variables string) result {
	var stdout, stderr strings.Builder
	command.Env = append(os.Environ(), strings.Fields(variables)...)
	command.Stdout = &stdout
	command.Stderr = &stderr
	_ = command.Run() // The status tells.
	return result{command.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// attempt runs ppotui, which may fail, with more variables in its environment.
func attempt(variables, words string) result {
	return resultOf(exec.Command(binary, strings.Fields(words)...), variables)
}

// expectExit runs ppotui, and expects an exit status and some texts on standard error.
func expectExit(t *testing.T, words string, status int, texts ...string) (stdout string) {
	t.Helper()
	got := attempt("", words)
	missing := func(text string) bool { return !strings.Contains(got.stderr, text) }
	if got.status != status || slices.ContainsFunc(texts, missing) {
		t.Errorf("ppotui %s: status %d, want %d and %q in\n%s", words, got.status, status, texts, got.stderr)
	}
	return got.stdout
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// decode reads a sequence of JSON values.
func decode[T any](t *testing.T, text string) (all []T) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	for decoder.More() {
		var value T
		must(t, decoder.Decode(&value))
		all = append(all, value)
	}
	return all
}

func last[T any](all []T) T { return all[len(all)-1] }

// near reports whether got is within a share of want. A NaN is near nothing.
func near(got, want, share float64) bool { return math.Abs(got-want) < share*math.Abs(want) }

// eventually waits until check finds nothing wrong, which it says with "".
func eventually(t *testing.T, check func() (wrong string)) {
	t.Helper()
	deadline := time.Now().Add(patience)
	// A check often starts a process, so a long wait checks less often.
	pause := 20 * time.Millisecond
	for {
		wrong := check()
		if wrong == "" {
			return
		}
		if time.Now().After(deadline) {
			t.Fatal(wrong)
		}
		time.Sleep(pause)
		pause = min(pause+10*time.Millisecond, 150*time.Millisecond)
	}
}

// awaitText waits until a file holds some text.
func awaitText(t *testing.T, path, text string) {
	t.Helper()
	eventually(t, func() string {
		data, _ := os.ReadFile(path) // It may not be there yet.
		if !strings.Contains(string(data), text) {
			return fmt.Sprintf("%s lacks %q:\n%s", path, text, data)
		}
		return ""
	})
}
