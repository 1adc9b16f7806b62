package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Decode returns a file's text, with \n for every kind of line ending.
func Decode(data []byte, name string) (string, error) {
	var from transform.Transformer = transform.Nop
	if name != "" {
		enc, err := htmlindex.Get(name)
		if err != nil {
			return "", fmt.Errorf("--encoding %q is not known; usual ones are windows-1252, macintosh, shift_jis and utf-16le", name)
		}
		if enc != unicode.UTF8 { // whose decoder would paper over bad bytes
			from = enc.NewDecoder()
		}
	}
	text, _, err := transform.Bytes(transform.Chain(unicode.BOMOverride(from), encoding.UTF8Validator), data)
	if bytes.IndexByte(text, 0) >= 0 {
		return "", errors.New("the file holds NUL bytes, so it is not text, or is UTF-16 with no byte-order mark; save it as CSV UTF-8 or .xlsx, or pass --encoding utf-16le")
	}
	if err != nil {
		return "", errors.New("the file is not UTF-8 text; save it as CSV UTF-8 or .xlsx, or name its encoding, as in --encoding windows-1252")
	}
	return newlines.Replace(string(text)), nil
}
