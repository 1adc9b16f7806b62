package sarif

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"prodsec/rules/lazyregexp"
)

const (
	// maxArchiveDepth covers a CI system's zip file of a job's own archive, of documents that embed others.
	maxArchiveDepth = 6
	// maxInnerZip is the largest zip file within another archive, since it must be held whole.
	maxInnerZip = 32 << 20
	// headerSize is the start by which a tar file is known.
	headerSize = 512
)

// closedFormats are the archives that are known by their start, and cannot be unpacked here.
var closedFormats = []struct{ start, name string }{
	{"7z\xbc\xaf\x27\x1c", "7z"},
	{"Rar!\x1a\x07", "RAR"},
	{"\x28\xb5\x2f\xfd", "zstd"},
	{"\x50\x2a\x4d\x18", "zstd"}, // a frame to be skipped, as pzstd begins
	{"\xfd7zXZ\x00", "xz"},
	{"\x5d\x00\x00", "LZMA"},
	{"LZIP\x01", "lzip"},
	{"\x89LZO\x00", "lzop"},
	{"\x04\x22\x4d\x18", "LZ4"},
	{"\x02\x21\x4c\x18", "LZ4"},
	{"\x1f\x9d", "compress"},
	{"\xff\x06\x00\x00sNaPpY", "Snappy"},
	{"MSCF\x00\x00\x00\x00", "CAB"},
	{"xar!\x00", "xar"},
	{"!<arch>\n", "ar"},
	{"PK\x07\x08", "split zip"},
}

var (
	bzip2Start = lazyregexp.New(`^BZh[1-9]1AY&SY`)
	cpioStart  = lazyregexp.New(`^07070[127][0-9A-Fa-f]{70}`)

	errHoldsReport = errors.New("it holds a report")
	errDamaged     = errors.New("it is damaged")
	errEncrypted   = errors.New("it has a password")
	errZipMethod   = errors.New("it is a zip file that is packed by an unusual method")
	errTooDeep     = fmt.Errorf("it has archives more than %d deep", maxArchiveDepth)
	errTooMuch     = fmt.Errorf("it unpacks to more than %d MB", MaxSize>>20)
	errInnerZip    = fmt.Errorf("it holds a zip file of more than %d MB", maxInnerZip>>20)
)

// IsInArchive reports whether content is a zip, tar or gzip file that holds a report, by its name or its content.
// The error says why it cannot tell, such as "it has a password". It unpacks at most [MaxSize] bytes.
func IsInArchive(content []byte) (bool, error) {
	search := archiveSearch{left: MaxSize}
	var err error
	if isZip(content) {
		err = search.inZip(content, 0)
	} else {
		err = search.inFile(bytes.NewReader(content), 0)
	}
	switch {
	case errors.Is(err, errHoldsReport):
		return true, nil
	case search.left <= 0:
		return false, errTooMuch
	default:
		return false, err
	}
}

// An archiveSearch looks for a report. Its methods return nil only if they have seen that there is none.
type archiveSearch struct {
	// left is how many more bytes it may unpack.
	left int64
}

func (s *archiveSearch) inFile(file io.Reader, depth int) error {
	if depth > maxArchiveDepth {
		return errTooDeep
	}
	buffered := bufio.NewReaderSize(file, headerSize)
	start, _ := buffered.Peek(headerSize) // a file may be shorter
	if name := closedFormat(start); name != "" {
		return fmt.Errorf("it is packed with %s, or holds a file that is", name)
	}

	switch {
	case isZip(start):
		return s.inInnerZip(buffered, depth)
	case bytes.HasPrefix(start, []byte("\x1f\x8b")):
		unpacked, err := gzip.NewReader(buffered)
		if err != nil {
			return errDamaged
		}
		return s.inFile(meteredReader{unpacked, &s.left}, depth+1)
	case isTar(start):
		return s.inTar(buffered, depth)
	case depth > 0 && bytes.ContainsRune(start, '{') && isReport(buffered):
		return errHoldsReport
	default:
		return nil
	}
}

func (s *archiveSearch) inInnerZip(file io.Reader, depth int) error {
	content, err := io.ReadAll(io.LimitReader(file, maxInnerZip+1))
	if err != nil {
		return errDamaged
	}
	if len(content) > maxInnerZip {
		return errInnerZip
	}
	return s.inZip(content, depth)
}

func (s *archiveSearch) inZip(content []byte, depth int) error {
	archive, _ := zip.NewReader(bytes.NewReader(content), int64(len(content))) // an unsafe path is an error too
	if archive == nil {
		return errDamaged
	}
	for _, file := range archive.File {
		if file.FileInfo().IsDir() {
			continue
		}
		if err := s.inZipFile(file, depth); err != nil {
			return err
		}
	}
	return nil
}

func (s *archiveSearch) inZipFile(file *zip.File, depth int) error {
	const encryptedFlag = 1
	if HasReportName(file.Name) {
		return errHoldsReport
	}
	if file.Flags&encryptedFlag != 0 {
		return errEncrypted
	}
	member, err := file.Open()
	if errors.Is(err, zip.ErrAlgorithm) {
		return errZipMethod
	}
	if err != nil {
		return errDamaged
	}
	defer func() { _ = member.Close() }() // it is only read
	return s.inFile(meteredReader{member, &s.left}, depth+1)
}

func (s *archiveSearch) inTar(file io.Reader, depth int) error {
	archive := tar.NewReader(file)
	for {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case header == nil: // an unsafe path is an error too, but comes with its header
			return errDamaged
		case header.FileInfo().IsDir():
			continue
		case HasReportName(header.Name):
			return errHoldsReport
		}
		if err := s.inFile(meteredReader{archive, &s.left}, depth+1); err != nil {
			return err
		}
	}
}

func closedFormat(start []byte) string {
	for _, format := range closedFormats {
		if bytes.HasPrefix(start, []byte(format.start)) {
			return format.name
		}
	}
	switch {
	case bzip2Start.Match(start):
		return "bzip2"
	case cpioStart.Match(start):
		return "cpio"
	default:
		return ""
	}
}

func isZip(start []byte) bool { return bytes.HasPrefix(start, []byte("PK\x03\x04")) }

// isTar checks the first header's sum, since the oldest format has no mark. A long header may be cut short here.
func isTar(start []byte) bool {
	if len(start) < headerSize {
		return false
	}
	header, err := tar.NewReader(bytes.NewReader(start)).Next()
	return header != nil || errors.Is(err, io.ErrUnexpectedEOF)
}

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
