//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// installWheel makes a virtual environment with a release's wheel in it, and returns its bin.
// With no index to ask, it finds the other packages in the Python that it is made from.
func installWheel(t *testing.T, dist string) (bin string) {
	t.Helper()
	wheel := onlyMatch(t, dist+"/*.whl")
	checksum, _, _ := strings.Cut(output(t, "sha256sum", wheel), " ")
	awaitText(t, onlyMatch(t, dist+"/*checksums.txt"), checksum+"  "+filepath.Base(wheel))

	venv := filepath.Join(t.TempDir(), "my venv")
	output(t, "python", "-m", "venv", "--system-site-packages", "--without-pip", venv)
	output(t, venv+"/bin/python", "-m", "pip", "install", "--no-index", wheel)
	return venv + "/bin"
}

// expectTheWheelToTrainAndPredict uses a wheel with nothing on the path: no Go, and no Python.
func expectTheWheelToTrainAndPredict(t *testing.T, dist string) {
	bin := installWheel(t, dist)
	bridgeSandbox(t)
	for _, script := range []string{"predicted.py", "score_with_sb3.py"} {
		must(t, os.WriteFile(script, readFile(t, filepath.Join(scripts, script)), 0o666))
	}
	must(t, os.Symlink(bin+"/ppotui", "linked"))
	emptyPath := "PATH=" + t.TempDir() + " "
	run := func(variables, program, words string) string {
		t.Helper()
		got := resultOf(exec.Command(program, strings.Fields(words)...), emptyPath+variables)
		if got.status != 0 {
			t.Fatalf("%s %s: %v", program, words, got)
		}
		return got.stdout
	}

	// So short a run leaves the returns uneven.
	run("", "./linked", "--env gym:catch.py:Catch --wrapper predicted.py:Recorder --time-limit 70 "+
		"--total-timesteps 4096 --workers 1 --eval-interval off --num-eval-runs 1 --run-dir run --ui json")
	awaitText(t, "run/config.yaml", bin+"/python3")

	printed := run("RECORDING=steps", bin+"/python", "-m ppotui eval run --episodes 20 --json")
	want := slices.Sorted(slices.Values(decode[scores](t, printed)[0].Returns))
	got := decode[struct {
		Returns []float64
		Package string
	}](t, run("", bin+"/python", "score_with_sb3.py run steps 70"))[0]
	slices.Sort(got.Returns)
	t.Logf("eval gives %s, and evaluate_policy %s", summary(want), summary(got.Returns))
	if !slices.Equal(got.Returns, want) || want[0] == last(want) {
		t.Errorf("evaluate_policy gives %v, and eval %v; they should be equal, and vary", got.Returns, want)
	}
	if !strings.HasPrefix(got.Package, filepath.Dir(bin)) {
		t.Errorf("the package came from %s", got.Package)
	}
}

func TestPredictTakesTheActionsThatEvalDoes(t *testing.T) {
	sandbox(t)
	t.Setenv("PYTHONPATH", scripts+":"+inCheckout("python"))
	t.Setenv("PYTHONDONTWRITEBYTECODE", "1")
	python(t, "check_predict.py")

	page := string(readFile(t, inCheckout("docs/python.md")))
	output(t, "sh", "-ec", fenced(page, "sh")[0])
	printed := output(t, "python", "-c", fenced(page, "python")[0])
	if total := decode[float64](t, printed)[0]; total < 100 { // Random actions last about 22 steps.
		t.Errorf("the page's script scores %v", total)
	}
}
