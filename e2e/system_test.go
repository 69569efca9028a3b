//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// The tests in this file need root, to be another user and to mount a small disk.

func TestAnotherUserCannotReachTheTrainer(t *testing.T) {
	sandbox(t)
	here, err := os.Getwd()
	must(t, err)
	for _, dir := range []string{here, filepath.Dir(here)} {
		must(t, os.Chmod(dir, 0o755))
	}
	ppotui(t, endless+" --detach --paused")

	stranger := exec.Command(binary, "ctl", "run", "stop")
	stranger.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	said, err := stranger.CombinedOutput()
	if err == nil || !strings.Contains(string(said), "belongs to another user") || status(t, "run").State != "paused" {
		t.Errorf("got %v: %s", err, said)
	}
}

func TestAFullDisk(t *testing.T) {
	sandbox(t)
	disk := t.TempDir()
	output(t, "mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", disk)
	t.Cleanup(func() { _ = exec.Command("umount", "--lazy", disk).Run() })
	const flags = "--env Hopper-v5 --total-timesteps 81920 --run-dir "
	run, filler := filepath.Join(disk, "run"), filepath.Join(disk, "filler")
	ppotui(t, flags+run+" --detach --paused")
	steps := func(n int) {
		for range n {
			ppotui(t, "ctl "+run+" step")
		}
	}
	steps(4)
	ppotui(t, "ctl "+run+" eval")
	if os.WriteFile(filler, make([]byte, 8<<20), 0o600) == nil {
		t.Fatal("the disk did not fill")
	}

	steps(20)
	if said, err := exec.Command(binary, "ctl", run, "checkpoint").CombinedOutput(); err == nil || !strings.Contains(string(said), "no space left") {
		t.Errorf("a checkpoint gives %v: %s", err, said)
	}
	earlier, _ := filepath.Glob(run + "/checkpoints/*")
	for _, path := range earlier {
		ppotui(t, "eval --episodes 1 "+path)
	}
	if len(earlier) != 4 {
		t.Errorf("the checkpoints are %v", earlier)
	}

	must(t, os.Remove(filler))
	ppotui(t, "ctl "+run+" continue")
	if got, want := awaitExit(t, run), train(t, flags+"roomy"); got.Metrics["eval/avg_return"] != want.Metrics["eval/avg_return"] {
		t.Errorf("the run ended as %+v, and one with room as %+v", got, want)
	}
	var warnings string
	for _, note := range journal(t, run) {
		if note.Event == "warning" {
			warnings += note.Text + "\n"
		}
	}
	if !strings.Contains(warnings, "could not save a checkpoint") || !strings.Contains(warnings, "could not write TensorBoard's event file") {
		t.Errorf("the warnings are\n%s", warnings)
	}
	if said, err := exec.Command(binary, "watch", run, "--once").CombinedOutput(); err != nil || strings.Contains(string(said), "warning") {
		t.Errorf("the event file is damaged: %v: %s", err, said)
	}
}
