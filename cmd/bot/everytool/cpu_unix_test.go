//go:build unix

package everytool

import (
	"syscall"
	"time"
)

// usedCPU returns the processors' time that this process has used so far.
func usedCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for wrong arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
