//go:build !unix

package everytool

import "time"

// usedCPU is always zero, since only Unix is asked.
func usedCPU() time.Duration { return 0 }
