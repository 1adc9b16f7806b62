//go:build unix

package store

import (
	"io/fs"
	"os"
	"syscall"
)

// copyOwner gives path the owner and the group of another file, as far as this process may.
func copyOwner(from fs.FileInfo, path string) {
	stat, ok := from.Sys().(*syscall.Stat_t)
	if !ok {
		return
	}
	const unchanged = -1
	_ = os.Chown(path, unchanged, int(stat.Gid)) // a member of the group may
	_ = os.Chown(path, int(stat.Uid), unchanged) // only root may
}
