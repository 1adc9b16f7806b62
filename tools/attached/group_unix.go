//go:build unix

package attached

import (
	"os"
	"os/exec"
	"syscall"
)

// isolate gives the child a process group, since launchers such as npx leave the real server as a grandchild.
func isolate(child *exec.Cmd) { child.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

func killGroup(child *os.Process) { _ = syscall.Kill(-child.Pid, syscall.SIGKILL) } // it may have gone already
