package sheet

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var (
	errNULBytes = errors.New("the file holds NUL bytes, so it is not text, or is UTF-16 with no byte-order mark; " +
		"save it as CSV UTF-8 or .xlsx, or pass --encoding utf-16le")
	errNotUTF8 = errors.New("the file is not UTF-8 text; " +
		"save it as CSV UTF-8 or .xlsx, or name its encoding, as in --encoding windows-1252")
)

// newDecoder returns a reader of a file's text. It fails at a byte that is not valid in the named encoding.
func newDecoder(data, name string) (io.Reader, error) {
	var from transform.Transformer = transform.Nop
	if name != "" {
		enc, err := htmlindex.Get(name)
		if err != nil {
			return nil, fmt.Errorf("--encoding %q is not known; "+
				"usual ones are windows-1252, macintosh, shift_jis and utf-16le", name)
		}
		if enc != unicode.UTF8 { // its decoder would replace bad bytes instead of failing
			from = enc.NewDecoder()
		}
	}

	toUTF8 := transform.Chain(unicode.BOMOverride(from), encoding.UTF8Validator)
	return transform.NewReader(strings.NewReader(data), toUTF8), nil
}

// Head returns the first 64 KB of a file's text, so that the caller can detect the format.
// It returns less if it cannot decode the text; [Decode] reports why.
func Head(data, name string) string {
	decoded, err := newDecoder(data, name)
	if err != nil {
		return ""
	}

	var text strings.Builder
	_, _ = io.CopyN(&lineWriter{to: &text}, decoded, 64<<10)
	return text.String()
}

// Decode returns a file's text, with \n for every kind of line ending.
func Decode(data, name string) (string, error) {
	decoded, err := newDecoder(data, name)
	if err != nil {
		return "", err
	}

	var text strings.Builder
	text.Grow(len(data))
	size, err := io.Copy(&lineWriter{to: &text}, io.LimitReader(decoded, MaxSize+1))
	switch {
	case size > MaxSize:
		return "", errTooLarge
	case strings.Contains(text.String(), "\x00"): // before err, because UTF-16 is often invalid UTF-8 too
		return "", errNULBytes
	case err != nil:
		return "", errNotUTF8
	}
	return text.String(), nil
}

// A lineWriter turns \r\n and \r into \n while it writes, which saves a copy of the whole.
type lineWriter struct {
	to      *strings.Builder
	afterCR bool
}

func (w *lineWriter) Write(text []byte) (int, error) {
	for _, b := range text {
		switch {
		case b == '\r':
			w.to.WriteByte('\n')
		case b != '\n' || !w.afterCR:
			w.to.WriteByte(b)
		}
		w.afterCR = b == '\r'
	}
	return len(text), nil
}
