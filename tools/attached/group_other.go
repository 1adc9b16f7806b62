//go:build !unix

package attached

import (
	"os"
	"os/exec"
)

func isolate(*exec.Cmd) {}

func killGroup(child *os.Process) { _ = child.Kill() } // it may have ended already
