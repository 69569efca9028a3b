package python

import (
	"os/exec"
	"syscall"
)

// guardScript kills its process group when its input ends, as it does however
// ppotui ends. Python could not be left to notice: it may be stuck in C.
const guardScript = "trap '' HUP INT TERM; read _; kill -s KILL 0"

// guard is a shell that leads a process group, and kills the group if ppotui dies.
type guard struct{ cmd *exec.Cmd }

func startGuard() (guard, error) {
	cmd := exec.Command("/bin/sh", "-c", guardScript)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err := cmd.StdinPipe(); err != nil { // The pipe stays open until Wait.
		return guard{}, err
	}
	return guard{cmd}, cmd.Start()
}

// group returns the id of the process group. No other can get it before killGroup.
func (g guard) group() int { return g.cmd.Process.Pid }

func (g guard) killGroup() {
	_ = syscall.Kill(-g.group(), syscall.SIGKILL) // The group exists until the guard is waited for.
	_ = g.cmd.Wait()                              // It reports the kill.
}
