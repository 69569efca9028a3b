//go:build e2e

package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// startSSHD starts OpenSSH's server on loopback with throwaway keys, and returns
// a function that makes the command line for running ppotui through it, in the test's directory.
func startSSHD(t *testing.T) (ssh func(command string) string) {
	t.Helper()
	keys := t.TempDir()
	for _, name := range []string{"host", "user"} {
		output(t, "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", filepath.Join(keys, name))
	}
	probe, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	address := probe.Addr().(*net.TCPAddr)
	must(t, probe.Close())

	server := exec.CommandContext(t.Context(), "/usr/sbin/sshd", "-D", "-f", "/dev/null", "-h", keys+"/host",
		"-o", "ListenAddress="+address.String(), "-o", "AuthorizedKeysFile="+keys+"/user.pub", "-o", "StrictModes=no",
		"-o", "PidFile=none", "-o", "AuthenticationMethods=publickey", "-o", "UsePAM=yes")
	_ = os.MkdirAll("/run/sshd", 0o755) // sshd needs it as root, and does not otherwise.
	server.Stderr = t.Output()
	must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	eventually(t, func() string {
		conn, err := net.Dial("tcp", address.String())
		if err != nil {
			return "sshd did not start: " + err.Error()
		}
		must(t, conn.Close())
		return ""
	})

	here, err := os.Getwd()
	must(t, err)
	client := fmt.Sprintf("ssh -t -F /dev/null -p %d -i %s/user -o IdentitiesOnly=yes "+
		"-o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null 127.0.0.1", address.Port, keys)
	setUp := fmt.Sprintf("cd %s; export LC_ALL=C.UTF-8 XDG_STATE_HOME=%s", here, os.Getenv("XDG_STATE_HOME"))
	return func(command string) string {
		return fmt.Sprintf("%s '%s; exec %s %s'", client, setUp, binary, command)
	}
}

// parentOf returns a process's parent.
func parentOf(t *testing.T, pid int) int {
	t.Helper()
	parent, err := strconv.Atoi(strings.TrimSpace(output(t, "ps", "-o", "ppid=", "-p", strconv.Itoa(pid))))
	must(t, err)
	return parent
}

func TestARunOutlivesItsSSHConnection(t *testing.T) {
	sandbox(t)
	ssh := startSSHD(t)
	s := newTerminal(t, 120, 40)
	s.enter(ssh(small + "--total-timesteps 1B --log-interval 1 --workers 1 --run-dir run"))
	s.shows("● training", braille)
	trainer := status(t, "run").PID
	viewer := parentOf(t, trainer)

	// A frozen viewer holds nothing up, long after its socket has filled, and it catches up when it wakes.
	const updates, stepsPerUpdate = 1000, 256
	must(t, syscall.Kill(viewer, syscall.SIGSTOP))
	awaitProgress(t, updates*stepsPerUpdate)
	ctl(t, "run", "pause")
	must(t, syscall.Kill(viewer, syscall.SIGCONT))
	s.shows("○ paused", `(\d{3}k|\dM) / 1B`)
	ctl(t, "run", "continue")

	must(t, syscall.Kill(s.foreground(), syscall.SIGKILL))
	awaitDeath(t, viewer)
	awaitProgress(t, 50_000)

	s = newTerminal(t, 120, 40)
	s.enter(ssh("attach"))
	s.shows("● training", braille)
	s.press("h", "0.0002", "Enter")
	s.shows("✓ learning-rate .* → 2e-4")

	if got := status(t, "run"); got.PID != trainer || got.State != "training" {
		t.Errorf("the run is now %+v", got)
	}
	var events []string
	for _, note := range journal(t, "run") {
		// What Health says depends on how far the run has got.
		fromHealth := note.Event == "warning" && strings.Contains(note.Text, "; try ")
		if note.Event != "checkpoint" && !fromHealth {
			events = append(events, note.Event)
		}
	}
	if got := strings.Join(events, " "); got != "start network info edit" {
		t.Errorf("the journal has: %s", got)
	}
}
