// Package bounded limits how much of a file a parser holds in memory. The
// standard parsers of CSV and XML buffer a whole record or token, however long
// it is.
package bounded

import (
	"errors"
	"io"
)

// ErrTooLong is returned by a [Reader] that has read all the bytes it was allowed.
var ErrTooLong = errors.New("it is too long")

// A Reader gives only as many bytes as it was last allowed. Unlike
// [io.LimitedReader] it then fails, so that the limit does not look like the end of the file.
type Reader struct {
	Source io.Reader
	left   int
}

// Allow sets how many more bytes may be read.
func (r *Reader) Allow(bytes int) { r.left = bytes }

func (r *Reader) Read(p []byte) (int, error) {
	if r.left <= 0 {
		return 0, ErrTooLong
	}
	n, err := r.Source.Read(p[:min(len(p), r.left)])
	r.left -= n
	return n, err
}
