//go:build !unix

package store

import "io/fs"

// copyOwner does nothing where a file inherits its rights from its folder.
func copyOwner(fs.FileInfo, string) {}
