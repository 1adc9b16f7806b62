package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// createAtomically makes a private file that gets its name only after write has succeeded.
// It never replaces a file.
func createAtomically(path string, write func(*os.File) error) (err error) {
	file, err := os.OpenFile(filepath.Dir(path), os.O_RDWR|unix.O_TMPFILE, 0o600)
	if err != nil { // not every file system has unnamed files
		return createByRenaming(path, write)
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	handle := fmt.Sprint("/proc/self/fd/", file.Fd())
	if !exists(handle) { // /proc is not mounted
		return createByRenaming(path, write)
	}

	if err := write(file); err != nil {
		return err
	}
	if err := unix.Linkat(unix.AT_FDCWD, handle, unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW); err != nil {
		return &os.PathError{Op: "create", Path: path, Err: err}
	}
	return file.Sync() // this also commits the new name
}
