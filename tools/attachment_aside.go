package tools

import (
	"bytes"
	"errors"
	"io"
	"log/slog"
	"os"
	"runtime/debug"
)

// SetAttachmentAside moves a large file that [Settings.AttachedSBOM] has read from memory to the disk, where it waits
// for [Context.KeepAttachment]. Call it at the end of Prepare: nothing can read the file afterwards, and no later call
// gets it. If there is no room on the disk, the file stays in memory.
func (s Settings) SetAttachmentAside() {
	a := s.attachment
	if a == nil || len(a.content) <= largeFile {
		return
	}
	file, err := writeUnlinked(a.content)
	if err != nil {
		slog.Warn("a large upload stays in memory", "error", err)
		return
	}
	a.aside = file
	a.content = nil
	debug.FreeOSMemory() // SQLite needs that memory next, and cannot take it from Go's heap
}

// writeUnlinked returns a temporary file with no name, so that it disappears however the process ends.
func writeUnlinked(content []byte) (*os.File, error) {
	file, err := os.CreateTemp("", "prodsec-upload-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil { // Windows cannot unlink an open file
		return nil, errors.Join(err, file.Close(), os.Remove(file.Name()))
	}
	if _, err := file.Write(content); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// open reads the file from its start, wherever it is.
func (a *attachment) open() *io.SectionReader {
	if a.aside != nil {
		return io.NewSectionReader(a.aside, 0, int64(a.file.Size))
	}
	return io.NewSectionReader(bytes.NewReader(a.content), 0, int64(len(a.content)))
}

// dropAside forgets a file that was set aside, once its call has ended.
func (a *attachment) dropAside() {
	if a == nil || a.aside == nil {
		return
	}
	_ = a.aside.Close() // nothing in it is needed
	*a = attachment{}
}
