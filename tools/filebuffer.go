package tools

import (
	"bytes"
	"io"
	"runtime/debug"
)

// largeFile is the size from which a second copy of a file would matter to the process's memory.
const largeFile = 16 << 20

// NewFileBuffer returns a buffer that takes size bytes without growing, which would need twice the memory.
func NewFileBuffer(size int) *bytes.Buffer {
	if size > largeFile {
		debug.FreeOSMemory() // the last large file may not have been collected yet
	}
	return bytes.NewBuffer(make([]byte, 0, max(size, 0)+bytes.MinRead))
}

// ReadFile reads all of a file that is expected to have at most maxSize bytes, and holds a large one only once.
// It does not enforce that size.
func ReadFile(file io.Reader, maxSize int) ([]byte, error) {
	var start []byte
	if maxSize > largeFile { // that may be only a limit, for a file that is small
		var err error
		start, err = io.ReadAll(io.LimitReader(file, largeFile))
		if err != nil || len(start) < largeFile {
			return start, err
		}
	}

	buffer := NewFileBuffer(maxSize)
	buffer.Write(start)
	if _, err := buffer.ReadFrom(file); err != nil {
		return nil, err
	}
	return buffer.Bytes(), nil
}
