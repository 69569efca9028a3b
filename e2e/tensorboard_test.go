//go:build e2e

package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// board is a real TensorBoard that serves runs/.
type board struct {
	t            *testing.T
	loader, root string
}

// boards starts TensorBoard with each of its loaders.
func boards(t *testing.T) []board {
	t.Helper()
	// Both are started before either is awaited, since each takes seconds.
	slow := startTensorBoard(t, "false")
	fast := startTensorBoard(t, "true")
	return []board{{t, "Python", awaitAddress(t, slow)}, {t, "Rust", awaitAddress(t, fast)}}
}

func startTensorBoard(t *testing.T, loadFast string) (stderr io.Reader) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "tensorboard", "--logdir", "runs", "--host", "127.0.0.1", "--port", "0",
		"--load_fast", loadFast, "--reload_interval", "1", "--samples_per_plugin", "scalars=100000,text=1000")
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	stderr, err := command.StderrPipe()
	must(t, err)
	must(t, command.Start())
	t.Cleanup(func() { _ = command.Wait() })
	return stderr
}

// awaitAddress returns the address that TensorBoard prints, and discards what it prints afterwards.
func awaitAddress(t *testing.T, stderr io.Reader) string {
	t.Helper()
	pattern := regexp.MustCompile(`http://127\.0\.0\.1:\d+/`)
	said := ""
	lines := bufio.NewScanner(stderr)
	for lines.Scan() {
		if address := pattern.FindString(lines.Text()); address != "" {
			go func() { _, _ = io.Copy(io.Discard, stderr) }()
			return address
		}
		said += lines.Text() + "\n"
	}
	t.Fatalf("TensorBoard did not start:\n%s", said)
	return ""
}

// get returns a plugin's answer, or "" while it has none.
func (b board) get(route, tag string) string {
	b.t.Helper()
	address := b.root + "data/plugin/" + route
	query := "?run=run&tag=" + url.QueryEscape(tag)
	request, err := http.NewRequestWithContext(b.t.Context(), http.MethodGet, address+query, nil)
	if route == "hparams/session_groups" {
		request, err = http.NewRequestWithContext(b.t.Context(), http.MethodPost, address,
			strings.NewReader(`{"sliceSize": 10, "allowedStatuses": ["STATUS_UNKNOWN", "STATUS_SUCCESS"]}`))
	}
	must(b.t, err)
	response, err := http.DefaultClient.Do(request)
	must(b.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(b.t, err)
	if response.StatusCode != http.StatusOK {
		return ""
	}
	return string(body)
}

func (b board) shows(route, tag string, texts ...string) {
	b.t.Helper()
	eventually(b.t, func() string {
		got := b.get(route, tag)
		for _, text := range texts {
			if !strings.Contains(got, text) {
				return fmt.Sprintf("the %s loader's %s for %q lacks %q: %.2000s", b.loader, route, tag, text, got)
			}
		}
		return ""
	})
}

// curve waits until a tag's curve ends at a step, and expects its steps to rise.
func (b board) curve(tag string, lastStep int64) (values []float64) {
	b.t.Helper()
	const step, value = 1, 2 // places in a point, after its time
	var points [][3]float64
	eventually(b.t, func() string {
		err := json.Unmarshal([]byte(b.get("scalars/scalars", tag)), &points)
		if err != nil || len(points) == 0 || int64(last(points)[step]) != lastStep {
			return fmt.Sprintf("the %s loader's %s does not end at %d: %v", b.loader, tag, lastStep, points)
		}
		return ""
	})
	for i, p := range points {
		values = append(values, p[value])
		if i > 0 && p[step] <= points[i-1][step] {
			b.t.Errorf("the %s loader's %s goes from step %v to %v", b.loader, tag, points[i-1][step], p[step])
		}
	}
	return values
}

const everyTag = `
charts/episodic_return charts/episodic_return_min charts/episodic_return_max charts/episodic_return_last100
charts/episodic_length charts/episodic_length_min charts/episodic_length_max
charts/SPS charts/learning_rate charts/update charts/collection_time charts/learning_time
losses/loss losses/policy_loss losses/value_loss losses/entropy losses/approx_kl losses/old_approx_kl
losses/clipfrac losses/explained_variance losses/unclipped_grad_norm
debug/kl_early_stopped debug/skipped_steps debug/abs_advantage debug/abs_td_target debug/action_std
eval/avg_return eval/std_return eval/avg_length env/x_position`

func TestTensorBoardShowsALiveRunAndOneCurveAfterACrash(t *testing.T) {
	sandbox(t)
	const flags = "--env Hopper-v5 --total-timesteps 40960 --gamma 0.99 --save-interval 8 --eval-interval off " +
		"--exp-name <b>|*x* "
	ppotui(t, flags+"--run-dir runs/run --detach --paused")
	both := boards(t)
	runUpdates(t, "runs/run", 3)
	ctl(t, "runs/run", "eval")
	runUpdates(t, "runs/run", 5)
	ctl(t, "runs/run", "set gamma=0.98")
	runUpdates(t, "runs/run", 3)
	for _, b := range both {
		b.curve(approxKL, 11*2048)
		b.shows("text/text", "hyperparameters", "<table>", "<td>learning_rate</td>",
			"<td>&#60;b&#62;&#124;&#42;x&#42;</td>")
		b.shows("histograms/histograms", "debug/advantages", ", 2048, [[")
	}

	must(t, syscall.Kill(status(t, "runs/run").PID, syscall.SIGKILL))
	awaitExit(t, "runs/run")
	var want []float64 // from the checkpoint on
	for _, update := range only("update", trainLines(t, "resume runs/run")) {
		want = append(want, float64(float32(update.Metrics[approxKL])))
	}

	// These have followed the run, and the others read it afresh.
	for _, b := range append(both, boards(t)...) {
		for tag := range strings.FieldsSeq(everyTag) {
			b.curve(tag, 40960)
		}
		if got := b.curve(approxKL, 40960); len(got) != 20 || !slices.Equal(got[8:], want) {
			t.Errorf("the %s loader has %v, want it to end in %v", b.loader, got, want)
		}
		if got := b.curve("hyper/gamma", 8*2048+1); float32(got[0]) != 0.99 || float32(last(got)) != 0.98 {
			t.Errorf("the %s loader has the gammas %v", b.loader, got)
		}
		b.shows("text/text", "journal", "gamma 0.99", "resumed")
		b.shows("histograms/tags", "", "debug/returns", "eval/episodic_return")
		b.shows("hparams/session_groups", "",
			`"gamma": 0.99`, `"anneal_lr": true`, `"env": "Hopper-v5"`, "STATUS_SUCCESS", "eval/avg_return")
	}
}

func TestRollingBackFromACollapse(t *testing.T) {
	sandbox(t)
	const run, lastStep = "runs/run", 200 * 2048
	ppotui(t, "--env Hopper-v5 --total-timesteps 409600 --detach --paused --run-dir "+run)
	runUpdates(t, run, 100)
	before := status(t, run).Metrics[recentReturn]
	if got := warnings(t, run); got != "" {
		t.Errorf("a healthy run has the warnings\n%s", got)
	}
	ctl(t, run, "set learning-rate=0.05")
	runUpdates(t, run, 3)
	if len(status(t, run).Health) == 0 {
		t.Error("Health says nothing three updates after the edit")
	}
	runUpdates(t, run, 27)
	collapsed := status(t, run).Metrics[recentReturn]
	both := boards(t)
	for _, b := range both {
		b.curve(approxKL, 130*2048)
	}

	ctl(t, run, "rollback 204800", "continue")
	after := awaitExit(t, run).Metrics[recentReturn]
	t.Logf("the return was %.0f, fell to %.0f, and ended at %.0f", before, collapsed, after)
	if collapsed > before/2 || after < before {
		t.Error("the run did not collapse, or did not recover")
	}
	for _, b := range append(both, boards(t)...) {
		kl := b.curve(approxKL, lastStep)
		evals := b.curve(evalReturn, lastStep)
		rates := b.curve("hyper/learning_rate", 204801)
		if len(kl) != 200 || slices.Max(kl) > 0.1 || slices.Min(evals[4:]) < before/2 || slices.Max(rates) > 0.01 {
			t.Errorf("the %s loader still shows the collapse: %d points of KL up to %v, evaluations %v, rates %v",
				b.loader, len(kl), slices.Max(kl), evals, rates)
		}
	}
}

func TestWatchAndReportReadOtherTrainersLogs(t *testing.T) {
	sandbox(t)
	python(t, "write_peer_logs.py", "logs")
	train(t, "--env CartPole-v1 --total-timesteps 2048 --run-dir logs/ours")
	frame := ppotui(t, "watch logs --once")
	wants := []string{`1 ━ cleanrl`, `2 ━ ours`, `3 ━ sb3/PPO_1`, `Return 4,321 \d\S* \d\S* `, `KL 0\.125 \d`}
	for _, want := range wants {
		if !regexp.MustCompile(want).MatchString(frame) {
			t.Errorf("%q is missing from\n%s", want, frame)
		}
	}

	tables := ppotui(t, "report logs --out paper")
	for _, want := range []string{`last tenth of training`, `cleanrl +1 +1k +4321\b`, `sb3/PPO +1 +1\.02k +\d`} {
		if !regexp.MustCompile(want).MatchString(tables) {
			t.Errorf("%q is missing from\n%s", want, tables)
		}
	}

	screen := newTerminal(t, 120, 40)
	screen.enter("ppotui watch logs")
	screen.shows("3 ━ sb3/PPO_1")
	train(t, "--env CartPole-v1 --total-timesteps 2048 --run-dir logs/late")
	screen.shows("4 ━ late")
	screen.press("q")
	screen.isUsable()
}
