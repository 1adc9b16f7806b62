package sbom

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	unpackFirst    = "; unpack it, and give the document itself, plain or in gzip"
	damagedArchive = "is damaged or cut short: its archive or envelope cannot be unpacked (%w)"
)

// unsupportedArchives describes, by their first bytes, the archives that cannot be read.
var unsupportedArchives = map[string]string{
	"PK\x03\x04":       "is a zip archive or a spreadsheet",
	"\xfd7zXZ":         "is compressed with xz",
	"BZh":              "is compressed with bzip2",
	"\x28\xb5\x2f\xfd": "is compressed with zstd",
}

func isGzip(content []byte) bool { return bytes.HasPrefix(content, []byte("\x1f\x8b")) }

// plainText unpacks gzip and decodes UTF-16. It does not copy content that needs neither.
func plainText(content []byte, memory *budget) ([]byte, error) {
	unpacked, err := gunzip(content, memory)
	if err != nil {
		return nil, err
	}
	if err := checkNotArchive(unpacked); err != nil {
		return nil, err
	}
	text, err := toUTF8(unpacked, memory)
	if err != nil {
		return nil, err
	}

	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	return bytes.TrimSpace(text), nil
}

// OpenText streams the text of a file that may be in gzip or UTF-16. The caller limits how much it reads.
func OpenText(file io.Reader) (io.Reader, error) {
	buffered, start := peek(file)
	if isGzip(start) {
		archive, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, fmt.Errorf(damagedArchive, err)
		}
		buffered, start = peek(archive)
	}
	if err := checkNotArchive(start); err != nil {
		return nil, err
	}
	return utf8Reader(buffered), nil
}

// peek returns enough of r's start to tell its format, and a reader of all of it.
func peek(r io.Reader) (whole io.Reader, start []byte) {
	const enough = 512
	buffered := bufio.NewReaderSize(r, 64<<10)
	start, _ = buffered.Peek(enough) // a read that fails here fails again for the caller
	return buffered, start
}

// gunzip returns content unchanged if it is not gzip.
func gunzip(content []byte, memory *budget) ([]byte, error) {
	if !isGzip(content) {
		return content, nil
	}
	return readAllWithin(memory, func() (io.Reader, error) {
		return gzip.NewReader(bytes.NewReader(content))
	})
}

// toUTF8 returns content unchanged unless it begins with a UTF-16 byte order mark.
func toUTF8(content []byte, memory *budget) ([]byte, error) {
	isUTF16 := bytes.HasPrefix(content, []byte("\xff\xfe")) || bytes.HasPrefix(content, []byte("\xfe\xff"))
	if !isUTF16 {
		return content, nil
	}
	return readAllWithin(memory, func() (io.Reader, error) {
		return utf8Reader(bytes.NewReader(content)), nil
	})
}

// utf8Reader decodes r as its byte order mark says, if it has one.
func utf8Reader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

func checkNotArchive(content []byte) error {
	for magic, description := range unsupportedArchives {
		if bytes.HasPrefix(content, []byte(magic)) {
			return errors.New(description + unpackFirst)
		}
	}

	const tarMagicAt = 256
	if len(content) > tarMagicAt && bytes.HasPrefix(content[tarMagicAt:], []byte("\x00ustar")) {
		return errors.New("is a tar archive" + unpackFirst)
	}
	return nil
}

// readAllWithin returns all the output of a decoder. It opens the decoder twice and first only measures
// the output, so that too much is refused before any of it is in memory.
func readAllWithin(memory *budget, open func() (io.Reader, error)) ([]byte, error) {
	r, err := open()
	if err != nil {
		return nil, fmt.Errorf(damagedArchive, err)
	}
	size, err := io.Copy(io.Discard, io.LimitReader(r, MaxSize+1))
	if err != nil {
		return nil, fmt.Errorf(damagedArchive, err)
	}
	if size > MaxSize {
		return nil, errUnpacksTooLarge
	}
	if err := memory.spend(int(size)); err != nil {
		return nil, err
	}

	r, err = open()
	if err != nil {
		return nil, fmt.Errorf(damagedArchive, err)
	}
	text := make([]byte, size)
	if _, err := io.ReadFull(r, text); err != nil {
		return nil, err
	}
	return text, nil
}
