//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

// The tests in this file need root, to be another user and to mount a small disk.

// nobody is the id of a user, and of a group, with no rights.
const nobody = 65534

func asNobody() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
}

func TestAnotherUserCannotReachTheTrainer(t *testing.T) {
	sandbox(t)
	here, err := os.Getwd()
	must(t, err)
	for _, dir := range []string{here, filepath.Dir(here)} {
		must(t, os.Chmod(dir, 0o755))
	}
	ppotui(t, endless+" --detach --paused")

	stranger := exec.Command(binary, "ctl", "run", "stop")
	stranger.SysProcAttr = asNobody()
	said, err := stranger.CombinedOutput()
	if err == nil || !strings.Contains(string(said), "belongs to another user") || status(t, "run").State != "paused" {
		t.Errorf("got %v: %s", err, said)
	}
}

// smallDisk mounts a disk, and returns it with a function that fills it.
func smallDisk(t *testing.T) (disk string, fill func() (free func())) {
	t.Helper()
	disk = t.TempDir()
	output(t, "mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", disk)
	t.Cleanup(func() { _ = exec.Command("umount", "--lazy", disk).Run() })
	filler := filepath.Join(disk, "filler")
	return disk, func() func() {
		if os.WriteFile(filler, make([]byte, 8<<20), 0o600) == nil {
			t.Fatal("the disk did not fill")
		}
		return func() { must(t, os.Remove(filler)) }
	}
}

func TestAFullDiskLosesNoEditAndNoWeights(t *testing.T) {
	sandbox(t)
	disk, fill := smallDisk(t)
	run := filepath.Join(disk, "run")
	ppotui(t, "--env Hopper-v5 --total-timesteps 1M --detach --paused --run-dir "+run)
	ctl(t, run, "checkpoint")
	free := fill()
	// The journal's last block has room for only some of these.
	for i := range 30 {
		ctl(t, run, fmt.Sprintf("set gamma=0.%d", 50+i))
	}
	eventually(t, func() string {
		text, _ := os.ReadFile(run + "/journal.jsonl")
		if !strings.HasSuffix(string(text), "}\n") {
			return "the journal ends in a torn line"
		}
		return ""
	})
	free()
	eventually(t, func() string {
		config, _ := os.ReadFile(run + "/config.yaml")
		if edits := strings.Count(string(config), "{step: 0, gamma"); edits != 30 {
			return fmt.Sprint("the config has ", edits, " edits")
		}
		return ""
	})

	ctl(t, run, "step")
	fill()
	said, err := exec.Command(binary, "ctl", run, "stop").CombinedOutput()
	rescued := regexp.MustCompile(`safe in (\S+),`).FindSubmatch(said)
	if err == nil || rescued == nil {
		t.Fatalf("stopping gives %v: %s", err, said)
	}
	if s := status(t, string(rescued[1])); s.Step != 2048 || string(s.Settings["gamma"]) != "0.79" {
		t.Errorf("the rescued run is %+v", s)
	}
}

func TestAFullDisk(t *testing.T) {
	sandbox(t)
	disk, fill := smallDisk(t)
	const flags = "--env Hopper-v5 --total-timesteps 81920 --run-dir "
	run := filepath.Join(disk, "run")
	ppotui(t, flags+run+" --detach --paused")
	runUpdates(t, run, 4)
	ctl(t, run, "eval")
	free := fill()

	runUpdates(t, run, 20)
	if got := attempt("", "ctl "+run+" checkpoint"); got.status == 0 || !strings.Contains(got.stderr, "no space left") {
		t.Errorf("a checkpoint gives %v", got)
	}
	earlier, _ := filepath.Glob(run + "/checkpoints/*.safetensors")
	for _, path := range earlier {
		ppotui(t, "eval --episodes 1 "+path)
	}
	if len(earlier) != 4 {
		t.Errorf("the checkpoints are %v", earlier)
	}

	free()
	ctl(t, run, "continue")
	got := awaitExit(t, run)
	want := train(t, flags+"roomy")
	if got.Metrics[evalReturn] != want.Metrics[evalReturn] {
		t.Errorf("the run ended as %+v, and one with room as %+v", got, want)
	}
	warned := warnings(t, run)
	for _, text := range []string{"could not save a checkpoint", "could not write TensorBoard's event file"} {
		if !strings.Contains(warned, text) {
			t.Errorf("%q is missing from the warnings:\n%s", text, warned)
		}
	}
	watched := attempt("", "watch "+run+" --once")
	if watched.status != 0 || strings.Contains(watched.stdout+watched.stderr, "warning") {
		t.Errorf("the event file is damaged: %v", watched)
	}
}
