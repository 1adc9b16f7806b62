package sarif

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"compress/gzip"
	"io"
)

// maxArchiveDepth covers a CI system's zip file of a job's own archive.
const maxArchiveDepth = 2

// IsInArchive reports whether content is a zip or tar file that holds a report, by its name or its content.
// It unpacks at most [MaxSize] bytes. After those, and in an encrypted zip file, it can only go by the names.
func IsInArchive(content []byte) bool {
	search := archiveSearch{left: MaxSize}
	return search.inArchive(content, 1)
}

// An archiveSearch looks for a report. What cannot be unpacked is no report to it.
type archiveSearch struct {
	// left is how many more bytes it may unpack.
	left int64
}

func (s *archiveSearch) inArchive(content []byte, depth int) bool {
	if isZip(content) {
		return s.inZip(content, depth)
	}
	if unpacked, err := gzip.NewReader(bytes.NewReader(content)); err == nil {
		return s.inTar(meteredReader{unpacked, &s.left}, depth)
	}
	return s.inTar(bytes.NewReader(content), depth)
}

func (s *archiveSearch) inZip(content []byte, depth int) bool {
	archive, _ := zip.NewReader(bytes.NewReader(content), int64(len(content))) // an unsafe path is an error too
	if archive == nil {
		return false
	}
	for _, file := range archive.File {
		if file.FileInfo().IsDir() {
			continue
		}
		if HasReportName(file.Name) || s.inZipFile(file, depth) {
			return true
		}
	}
	return false
}

func (s *archiveSearch) inZipFile(file *zip.File, depth int) bool {
	member, err := file.Open()
	if err != nil {
		return false
	}
	defer func() { _ = member.Close() }() // it is only read
	return s.inMember(member, depth)
}

func (s *archiveSearch) inTar(file io.Reader, depth int) bool {
	archive := tar.NewReader(file)
	for {
		header, _ := archive.Next() // an unsafe path is an error too
		if header == nil {
			return false
		}
		if header.Typeflag == tar.TypeReg && (HasReportName(header.Name) || s.inMember(archive, depth)) {
			return true
		}
	}
}

func (s *archiveSearch) inMember(member io.Reader, depth int) bool {
	// The most that is held of one member, and the start by which a tar file is known.
	const maxHeld, headerSize = 16 << 20, 512
	buffered := bufio.NewReaderSize(meteredReader{io.LimitReader(member, maxHeld), &s.left}, headerSize)
	start, _ := buffered.Peek(headerSize) // a member may be shorter
	isPacked := isZip(start) || bytes.HasPrefix(start, []byte("\x1f\x8b")) || bytes.Contains(start, []byte("ustar"))
	if !isPacked {
		return bytes.ContainsRune(start, '{') && isReport(buffered)
	}

	content, _ := io.ReadAll(buffered) // a damaged member is searched as far as it goes
	return s.isReportInGzip(content) || depth < maxArchiveDepth && s.inArchive(content, depth+1)
}

func (s *archiveSearch) isReportInGzip(content []byte) bool {
	unpacked, err := gzip.NewReader(bytes.NewReader(content))
	if err != nil {
		return Is(content)
	}
	return isReport(meteredReader{unpacked, &s.left})
}

func isZip(start []byte) bool { return bytes.HasPrefix(start, []byte("PK\x03\x04")) }

// A meteredReader ends when a count that it shares with others is used up.
type meteredReader struct {
	reader io.Reader
	left   *int64
}

func (r meteredReader) Read(p []byte) (int, error) {
	if *r.left <= 0 {
		return 0, io.EOF
	}
	n, err := r.reader.Read(p)
	*r.left -= int64(n)
	return n, err
}
