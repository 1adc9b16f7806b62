package httpapi

// A JSON decoder holds a whole string in memory, more than once. So the SBOM's string is taken out of the request
// as it arrives, and only what is left goes to the decoder.

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

var errNoBOM = errors.New("the request has no bom")

// readJSON reads a body of at most size bytes.
func (b *bomRequest) readJSON(body io.Reader, size int) error {
	before, after, err := cutAtBOM(body)
	if err != nil {
		return err
	}
	rest := bufio.NewReaderSize(after, 64<<10)
	b.BOM, err = readBOM(base64.NewDecoder(base64.StdEncoding, jsonString{rest}), size/4*3)
	if err != nil {
		return err
	}

	var others bomRequest
	withoutBOM := io.MultiReader(bytes.NewReader(before), io.LimitReader(rest, maxBOMFields))
	if err := json.NewDecoder(withoutBOM).Decode(&others); err != nil {
		return err
	}
	if len(others.BOM) > 0 {
		return errors.New("the request has more than one bom")
	}
	b.ProjectName = others.ProjectName
	b.ProjectVersion = others.ProjectVersion
	return nil
}

// cutAtBOM splits a JSON object just after the quotation mark that opens the value of its member bom.
func cutAtBOM(body io.Reader) (before []byte, after io.Reader, _ error) {
	var seen bytes.Buffer
	start := io.TeeReader(io.LimitReader(body, maxBOMFields), &seen)
	decoder := jsontext.NewDecoder(start, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return nil, nil, errNoBOM
	}

	for decoder.PeekKind() == '"' {
		key, err := decoder.ReadToken()
		if err != nil {
			return nil, nil, err
		}
		if strings.EqualFold(key.String(), "bom") && decoder.PeekKind() == '"' {
			text := seen.Bytes()
			keyEnd := int(decoder.InputOffset())
			cut := keyEnd + bytes.IndexByte(text[keyEnd:], '"') + 1
			return text[:cut], io.MultiReader(bytes.NewReader(text[cut:]), body), nil
		}
		if err := decoder.SkipValue(); err != nil {
			return nil, nil, err
		}
	}
	return nil, nil, errNoBOM
}

// A jsonString reads the ASCII text of a JSON string that has been opened. It leaves the closing quotation mark unread.
type jsonString struct{ json *bufio.Reader }

func (s jsonString) Read(p []byte) (int, error) {
	next, err := s.json.Peek(1)
	switch {
	case errors.Is(err, io.EOF):
		return 0, io.ErrUnexpectedEOF
	case err != nil:
		return 0, err
	case next[0] == '"':
		return 0, io.EOF
	case next[0] == '\\':
		return s.readEscape(p)
	}

	plain, _ := s.json.Peek(min(len(p), s.json.Buffered())) // that much is there
	plain, _, _ = bytes.Cut(plain, []byte(`"`))
	plain, _, _ = bytes.Cut(plain, []byte(`\`))
	return s.json.Read(p[:len(plain)])
}

// readEscape reads one character. Some encoders escape base64's slash or plus sign, and some wrap its lines.
func (s jsonString) readEscape(p []byte) (int, error) {
	length := len(`\n`)
	if start, _ := s.json.Peek(length); string(start) == `\u` { // a failure comes again below
		length = len(`\u002B`)
	}
	escape := make([]byte, length)
	if _, err := io.ReadFull(s.json, escape); err != nil {
		return 0, err
	}
	character, err := jsontext.AppendUnquote(nil, `"`+string(escape)+`"`)
	if err != nil {
		return 0, err
	}
	return copy(p, character), nil // any other than ASCII is not base64, even when cut short
}
