//go:build !linux

package store

import "os"

// createAtomically makes a private file that gets its name only after write has succeeded.
// It never replaces a file.
func createAtomically(path string, write func(*os.File) error) error {
	return createByRenaming(path, write)
}
