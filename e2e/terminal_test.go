//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// terminal is a shell in a tmux server of its own.
type terminal struct {
	t      *testing.T
	socket string
	probes int
}

func newTerminal(t *testing.T, width, height int) *terminal {
	t.Helper()
	dir, err := os.MkdirTemp("", "tmux") //nolint:usetesting // t.TempDir's path is too long for a socket.
	must(t, err)
	s := &terminal{t: t, socket: filepath.Join(dir, "socket")}
	s.tmux("start-server", ";", "set", "-g", "status", "off", ";",
		"new-session", "-d", "-x", strconv.Itoa(width), "-y", strconv.Itoa(height), "PS1='$ ' bash --norc")
	t.Cleanup(func() {
		_ = exec.Command("tmux", "-S", s.socket, "kill-server").Run()
		_ = os.RemoveAll(dir)
	})
	return s
}

func (s *terminal) tmux(args ...string) string {
	s.t.Helper()
	return output(s.t, "tmux", append([]string{"-u", "-f", "/dev/null", "-S", s.socket}, args...)...)
}

func (s *terminal) press(keys ...string) { s.tmux(append([]string{"send-keys"}, keys...)...) }

func (s *terminal) enter(command string) { s.press("clear; "+command, "Enter") }

// shows waits until the screen matches every pattern at once.
func (s *terminal) shows(patterns ...string) {
	s.t.Helper()
	eventually(s.t, func() string {
		frame := expandTabs(s.tmux("capture-pane", "-p", "-J"))
		for _, pattern := range patterns {
			if !regexp.MustCompile(pattern).MatchString(frame) {
				return fmt.Sprintf("%q is missing from\n%s", pattern, frame)
			}
		}
		return ""
	})
}

// expandTabs undoes the tabs by which the screen was drawn, which newer tmux keeps.
func expandTabs(capture string) string {
	var text []rune
	start := 0 // of the line
	for _, r := range capture {
		switch r {
		case '\t':
			column := len(text) - start
			text = append(text, []rune(strings.Repeat(" ", 8-column%8))...)
		case '\n':
			text = append(text, r)
			start = len(text)
		default:
			text = append(text, r)
		}
	}
	return string(text)
}

// isUsable expects a shell on the main screen, with a cursor, that echoes and answers.
func (s *terminal) isUsable() {
	s.t.Helper()
	eventually(s.t, func() string {
		got := s.tmux("display", "-p", "#{alternate_on} #{cursor_flag} #{pane_current_command}")
		if got != "0 1 bash\n" {
			return "the alternate screen, the cursor and the command are " + got
		}
		return ""
	})
	s.probes++
	s.press(fmt.Sprintf("echo status $? probe $((%d*111))", s.probes), "Enter")
	s.shows(fmt.Sprintf(`\$\(\(%d\*111\)\)\nstatus \d+ probe %d`, s.probes, s.probes*111))
}

// foreground returns the process that the shell is running.
func (s *terminal) foreground() int {
	s.t.Helper()
	shell := strings.TrimSpace(s.tmux("display", "-p", "#{pane_pid}"))
	pid, err := strconv.Atoi(strings.TrimSpace(output(s.t, "ps", "-o", "tpgid=", "-p", shell)))
	must(s.t, err)
	return pid
}

const braille = `[\x{2801}-\x{28ff}]`

func TestASweepOutlivesItsTerminal(t *testing.T) {
	sandbox(t)
	t.Cleanup(func() { _ = exec.Command(binary, "ctl", "many", "stop").Run() })
	s := newTerminal(t, 100, 30)
	s.enter("ppotui sweep " + small + "--total-timesteps 1B --vary lr=1e-4,3e-4 --seeds 1 --jobs 1 --run-dir many")
	s.shows("● training", "1 running", "lr=0.0001 ×1", braille)
	viewer := s.foreground()
	s.tmux("kill-server")
	awaitDeath(t, viewer)

	s = newTerminal(t, 100, 30)
	s.enter("ppotui attach")
	s.shows("sweep +● training", braille)
	s.press("d")
	s.shows("detached; it is training", "ppotui ctl many stop")
	s.enter("ppotui attach many")
	s.shows("d detach")
	s.press("q", "y")
	s.shows(`0 of 2 runs finished(?s).*ppotui sweep many +# go on`)
	s.isUsable()
}

func TestTheKeysInARealTerminal(t *testing.T) {
	sandbox(t)
	s := newTerminal(t, 80, 24)
	s.enter("ppotui " + endless)
	s.shows("● training", `Return \d`, `KL \d`, `Clipfrac \d`, `Expl\. var -?\d`, `SPS \d`, `eta \d`, braille)

	for _, step := range []struct{ keys, want string }{
		{"Space", "○ paused"},
		{"c", `saved checkpoints/step-\d+`},
		{"e", `evaluated: return \d`},
		{"n", "ran one update"},
		{"h 2 Enter", "out of range"},
		{"0.0001 Enter", "✓ learning-rate .* → 1e-4"},
		{"Escape", `learning-rate\* +1e-4`},
		{"?", "detach and leave it training"},
		{"Escape 2", "charts/episodic_return_last100"},
		{"3", `episode step [1-9](?s).*` + braille},
		{"5", "started Hopper-v5"},
		{"4", "requested"},
		{"End r", "Go back to step 0"},
		{"y", `0% +0 / 1B(?s).*branch-1/step-`},
		{"1 Space", "● training"},
		{"C-c", "save and stop"},
		{"C-c", `stopped at step(?s).*tensorboard --logdir run\n.*ppotui resume run\n`},
	} {
		s.press(strings.Fields(step.keys)...)
		s.shows(step.want)
	}
	s.isUsable()
	s.shows("status 0")
	if got := status(t, "run"); got.State != "stopped" || got.PID != 0 {
		t.Errorf("the run is %+v", got)
	}
}

func TestPickingFinishingAndExtending(t *testing.T) {
	sandbox(t)
	s := newTerminal(t, 120, 40)
	s.enter("ppotui --total-timesteps 20480 --run-dir run")
	s.shows("Pick an environment", "▸ Acrobot-v1")
	for _, env := range decode[struct{ ID string }](t, ppotui(t, "envs --json")) {
		if env.ID == "Hopper-v5" {
			break
		}
		s.press("Down")
	}
	s.press("Enter")
	s.shows("Hopper-v5", "✓ finished", "the final evaluation's return is")
	if status(t, "run").PID == 0 {
		t.Error("the trainer left its viewer")
	}
	s.press("q")
	s.shows("finished at step 20,480")
	awaitExit(t, "run")

	// Looking at a finished run starts no trainer, and extending it does.
	train(t, "--env Hopper-v5 --total-timesteps 4096 --run-dir earlier")
	s.enter("ppotui attach run --compare earlier")
	s.shows("✓ finished", "2 ━ earlier", braille)
	s.press("3")
	s.shows(`episode step [1-9]`)
	if status(t, "run").PID != 0 {
		t.Error("looking started a trainer")
	}
	s.press("+", "Enter")
	s.shows(`100% +41k / 41k`, "✓ finished", "Policy of step 41k")
	s.press("q")
	s.isUsable()
	awaitExit(t, "run")
}

func TestARunOutlivesItsViewers(t *testing.T) {
	sandbox(t)
	s := newTerminal(t, 120, 40)
	other := newTerminal(t, 80, 24)
	s.enter("ppotui " + endless)
	s.shows("● training")
	trainer := status(t, "run").PID
	other.enter("NO_COLOR=1 ppotui attach --read-only --ascii")
	other.shows(`\* training - read-only`)
	other.press("Space")
	other.shows("this viewer is read-only")
	colorOrUnicode := regexp.MustCompile(`[^\x00-\x7f]|\x1b\[(3[0-8]|9[0-7])`)
	if raw := other.tmux("capture-pane", "-p", "-e"); colorOrUnicode.MatchString(raw) {
		t.Errorf("there is colour, or more than ASCII, in\n%s", raw)
	}

	s.press("d")
	s.shows("detached; the run is training")
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP} {
		s.enter("ppotui attach")
		s.shows("● training")
		must(t, syscall.Kill(s.foreground(), signal))
		s.isUsable()
	}
	s.enter("ppotui attach")
	s.shows("● training")
	viewer := s.foreground()
	s.tmux("kill-server")
	awaitDeath(t, viewer)
	if got := awaitProgress(t, 20_000); got.PID != trainer {
		t.Errorf("the trainer is now %d", got.PID)
	}

	must(t, syscall.Kill(trainer, syscall.SIGKILL))
	other.shows("the trainer has crashed or been killed; `ppotui resume run`")
	other.isUsable()
	other.shows("status 1")
	other.enter("ppotui attach run")
	other.shows("✗ crashed", "it can go on from step")
	other.press("Space")
	other.shows("● training")
}

func awaitDeath(t *testing.T, pid int) {
	t.Helper()
	eventually(t, func() string {
		state, err := exec.Command("ps", "-o", "stat=", "-p", strconv.Itoa(pid)).Output()
		if err == nil && state[0] != 'Z' { // Z is a process that has ended.
			return "the viewer of a dead terminal is still running"
		}
		return ""
	})
}

func TestADamagedEventFileIsNamed(t *testing.T) {
	sandbox(t)
	train(t, "--env CartPole-v1 --total-timesteps 20k --run-dir run")
	path := onlyMatch(t, "run/*tfevents*")
	data := readFile(t, path)
	s := newTerminal(t, 200, 40)
	for want, damaged := range map[string][]byte{
		"ends in the middle of a record": data[:len(data)-5],
		"is corrupt at byte":             slices.Concat(data[:len(data)/2], make([]byte, 4096)),
	} {
		must(t, os.WriteFile(path, damaged, 0o600))
		s.enter("ppotui watch run")
		s.shows(want, braille)
		s.press("q")
		s.isUsable()
	}
}

func TestScreenshotsPlaceTabsAsTmuxDoes(t *testing.T) {
	output(t, "python", "-B", "-m", "doctest", filepath.Join(scripts, "screenshot.py"))
}
