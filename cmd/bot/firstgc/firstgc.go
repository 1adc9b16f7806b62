// Package firstgc puts off the process's first garbage collection until the heap has 16 MB. Most commands end before
// that, and would otherwise collect twice. Later collections come as usual. GOGC overrides it.
//
// It is a package of its own, with few imports, so that its init runs before those of the libraries that fill the heap.
package firstgc

import (
	"os"
	"runtime"
	"runtime/debug"
)

// percent also scales the smallest heap that Go collects, which is 4 MB at the usual 100.
const percent = 400

func init() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(percent)
	garbage := new([64]byte) // a smaller value might share its memory with one that is kept
	runtime.AddCleanup(garbage, func(usual int) { debug.SetGCPercent(usual) }, usual)
}
