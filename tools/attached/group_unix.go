//go:build unix

package attached

import (
	"os"
	"os/exec"
	"syscall"
)

// isolate gives the child its own process group, because a launcher such as npx runs the real server as its child.
func isolate(child *exec.Cmd) { child.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

func killGroup(child *os.Process) { _ = syscall.Kill(-child.Pid, syscall.SIGKILL) } // it may have ended already
