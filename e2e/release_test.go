//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

// snapshot has goreleaser build for this machine alone, and returns the directory of its files.
func snapshot(t *testing.T) (dist string) {
	t.Helper()
	work := t.TempDir()
	// The pattern for the wheels' checksums cannot lead out of the checkout.
	const relativeDist = "build/e2e-dist"
	t.Cleanup(func() { must(t, os.RemoveAll(inCheckout(relativeDist))) })
	config := string(readFile(t, inCheckout(".goreleaser.yaml")))
	config = regexp.MustCompile(`targets: \[.*\]`).ReplaceAllString(config, "targets: [linux_"+runtime.GOARCH+"]")
	config = strings.ReplaceAll(config, "build/dist", relativeDist)
	must(t, os.WriteFile(work+"/config.yaml", []byte(config), 0o600))

	program := filepath.Join(tools(t, "release"), "goreleaser")
	goreleaser := exec.CommandContext(t.Context(), program, "release", "--snapshot", "--clean", "-f", work+"/config.yaml")
	goreleaser.Dir = inCheckout(".")
	goreleaser.Env = append(os.Environ(), "TRIMPATH=false", "REVISION=7.gabc", "GORELEASER_CURRENT_TAG=v0.0.0")
	if out, err := goreleaser.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return inCheckout(relativeDist)
}

func onlyMatch(t *testing.T, pattern string) string {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	must(t, err)
	if len(paths) != 1 {
		t.Fatalf("%s matches %v", pattern, paths)
	}
	return paths[0]
}

func TestAReleaseInstallsAndTrains(t *testing.T) {
	dist := snapshot(t)
	t.Run("deb", func(t *testing.T) { expectTheDebToTrainHopperForAnOrdinaryUser(t, dist) })
	t.Run("wheel", func(t *testing.T) { expectTheWheelToTrainAndPredict(t, dist) })
}

func expectTheDebToTrainHopperForAnOrdinaryUser(t *testing.T, dist string) {
	deb := onlyMatch(t, dist+"/*.deb")
	root, home := t.TempDir(), t.TempDir()
	output(t, "dpkg-deb", "--extract", deb, root)
	must(t, os.Chmod(filepath.Dir(root), 0o755))
	must(t, os.Chown(home, nobody, nobody))
	asUser := func(program string, args ...string) string {
		t.Helper()
		command := exec.CommandContext(t.Context(), program, args...)
		command.Dir = home
		command.Env = []string{"HOME=" + home}
		command.Stderr = t.Output()
		command.SysProcAttr = asNobody()
		out, err := command.Output()
		must(t, err)
		return string(out)
	}
	installed := func(words string) string { return asUser(root+"/usr/bin/ppotui", strings.Fields(words)...) }

	done := last(decode[line](t, installed("--env Hopper-v5 --total-timesteps 50k --ui json")))
	printed := installed("eval --json " + done.RunDir + "/checkpoints/step-0.safetensors")
	untrained := decode[struct{ Mean float64 }](t, printed)[0].Mean
	if trained := done.Metrics[evalReturn]; done.State != "finished" || !(trained > untrained) {
		t.Errorf("the run has %s, and its return went from %v to %v", done.State, untrained, trained)
	}

	// Debian writes a pre-release with a tilde.
	version := strings.ReplaceAll(strings.TrimSpace(output(t, "dpkg-deb", "--field", deb, "Version")), "~", "-")
	got := installed("--version")
	if !strings.HasPrefix(got, "ppotui "+version+", go") || !strings.HasSuffix(version, "-dev.7.gabc") {
		t.Errorf("the package is %s, and the binary says %s", version, got)
	}

	output(t, "tar", "-xf", onlyMatch(t, dist+"/*.tar.gz"), "-C", root, "--strip-components=1")
	for _, tt := range []struct{ inDeb, inArchive, holds string }{
		{"doc/ppotui/copyright", "LICENSE", "MIT License"},
		{"doc/ppotui/NOTICES", "NOTICES", "==== gorgonia.org/gorgonia ====\n\n"},
		{"doc/ppotui/README.md", "README.md", "(docs/install.md)"},
		{"doc/ppotui/docs/install.md", "docs/install.md", "# Installing"},
		{"doc/ppotui/examples/python/catch.py", "examples/python/catch.py", "gymnasium"},
		{"bash-completion/completions/ppotui", "completions/ppotui.bash", installed("completion bash")},
		{"zsh/vendor-completions/_ppotui", "completions/_ppotui", installed("completion zsh")},
		{"fish/vendor_completions.d/ppotui.fish", "completions/ppotui.fish", installed("completion fish")},
	} {
		for _, path := range []string{"usr/share/" + tt.inDeb, tt.inArchive} {
			if !strings.Contains(asUser("cat", filepath.Join(root, path)), tt.holds) {
				t.Errorf("%s lacks %q", path, tt.holds)
			}
		}
	}
	output(t, "cmp", root+"/ppotui", root+"/usr/bin/ppotui")
}

func TestTabCompletesInRealShells(t *testing.T) {
	sandbox(t)
	train(t, small+"--total-timesteps 256 --run-dir runs/hopper")
	must(t, os.CopyFS("runs/two words", os.DirFS("runs/hopper")))
	must(t, os.CopyFS("grid/1_lr=0.1/seed-1", os.DirFS("runs/hopper")))
	home := t.TempDir()
	for _, variable := range []string{"HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"} {
		t.Setenv(variable, home)
	}
	// Without this directory, fish starts by reading every manual page.
	must(t, os.MkdirAll(home+"/fish/generated_completions", 0o700))
	must(t, os.WriteFile(home+"/_ppotui", []byte(ppotui(t, "completion zsh")), 0o600))

	for _, shell := range []struct{ name, start, load string }{
		{"bash", "bash --norc", `eval "$(ppotui completion bash)"`},
		{"zsh", "zsh -f", `autoload compinit; compinit -u -D; eval "$(ppotui completion zsh)"`},
		{"zsh from fpath", "zsh -f", `fpath+=~; autoload compinit; compinit -u -D`},
		{"fish", "fish --no-config", `ppotui completion fish | source`},
	} {
		t.Run(shell.name, func(t *testing.T) {
			s := newTerminal(t, 160, 24)
			s.enter("exec " + shell.start)
			s.enter(shell.load + "; printf 'lo%s\\n' aded")
			s.shows("loaded")
			for _, tt := range []struct{ typed, want string }{
				{"doc", "doctor "},
				{"--total-t", "--total-timesteps "},
				{"--env Hop", "--env Hopper-v5 "},
				{"--env gym:a:b --preset=cl", "--env gym:a:b --preset=cleanrl "},
				{"--ui j", "--ui json "},
				{"--seed ru", "--seed ru"},
				{"--config runs/hopper/co", "--config runs/hopper/config.yaml "},
				{"--config=runs/hopper/co", "--config=runs/hopper/config.yaml "},
				{"ls runs/hopper/c", "ls runs/hopper/checkpoints/"},
				{"--config grid/1_lr=0.1/seed-1/co", "--config grid/1_lr=0.1/seed-1/config.yaml "},
				{"watch grid/1_lr=0.1/s", "watch grid/1_lr=0.1/seed-1/"},
				{"attach runs/h", "attach runs/hopper "},
				{"attach runs/t", `attach runs/two\ words/`},
				{`ctl runs/two\ words roll`, `ctl runs/two\ words rollback `},
				{`ctl "runs/two words" rollback f`, `ctl "runs/two words" rollback final `},
				{"ctl hopper set lea", "ctl hopper set learning-rate="},
				{"ctl hopper set lr=1e-4 anneal-lr=f", "ctl hopper set lr=1e-4 anneal-lr=false "},
			} {
				s.press("-l", "ppotui "+tt.typed)
				s.press("Tab", "Z") // The letter shows whether a space followed.
				s.shows(regexp.QuoteMeta("ppotui " + tt.want + "Z"))
				s.press("C-u")
			}
		})
	}
}
