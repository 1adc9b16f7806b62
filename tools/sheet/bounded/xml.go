package bounded

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
)

const (
	maxToken = 1 << 20
	maxDepth = 100
)

// A LimitError says which limit a file has exceeded. It can be shown to the user.
type LimitError string

func (e LimitError) Error() string { return string(e) }

// XML is an [xml.TokenReader] that limits the size of a token, the depth of
// nesting and the number of elements. Like [xml.Decoder.RawToken], it neither
// resolves namespaces nor compares an end tag's name with its start tag's.
type XML struct {
	source      *Reader
	decoder     *xml.Decoder
	depth       int
	elements    int
	maxElements int
	maxToken    int
}

// NewXML reads text as UTF-8, whatever its declaration says.
func NewXML(text io.Reader, maxElements int) *XML {
	source := &Reader{Source: text}
	decoder := xml.NewDecoder(source)
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	return &XML{source: source, decoder: decoder, maxElements: maxElements, maxToken: maxToken}
}

// AllowTokens sets the size of the largest text or tag, in bytes. It is 1 MB by default.
func (x *XML) AllowTokens(size int) { x.maxToken = size }

// Token returns the next token, whose bytes are valid until the next call.
func (x *XML) Token() (xml.Token, error) {
	x.source.Allow(x.maxToken)
	token, err := x.decoder.RawToken()
	switch {
	case errors.Is(err, io.EOF) && x.depth > 0:
		return nil, io.ErrUnexpectedEOF
	case errors.Is(err, ErrTooLong):
		return nil, LimitError(fmt.Sprintf("its XML has a text or a tag of over %d MB", x.maxToken>>20))
	case err != nil:
		return nil, err
	}

	switch token.(type) {
	case xml.StartElement:
		x.depth++
		x.elements++
	case xml.EndElement:
		x.depth--
	}

	if x.depth > maxDepth {
		return nil, LimitError(fmt.Sprintf("its XML is nested over %d levels deep", maxDepth))
	}
	if x.elements > x.maxElements {
		return nil, LimitError("its XML has too many elements")
	}
	return token, nil
}

// Line returns the number of the line that has been reached.
func (x *XML) Line() int {
	line, _ := x.decoder.InputPos()
	return line
}

// Elements returns how many elements have been read.
func (x *XML) Elements() int { return x.elements }

// Content reads to the end of the element that has just begun, or of the file.
// It calls visit for each child, and skips the part of the child that visit does
// not read. It writes the element's own text to text. Either may be nil.
func (x *XML) Content(text io.Writer, visit func(child xml.StartElement) error) error {
	depth := x.depth
	for x.depth >= depth {
		token, err := x.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}

		switch token := token.(type) {
		case xml.StartElement:
			if visit == nil || x.depth != depth+1 {
				continue
			}
			if err := visit(token); err != nil {
				return err
			}
		case xml.CharData:
			if text == nil || x.depth != depth {
				continue
			}
			if _, err := text.Write(token); err != nil {
				return err
			}
		}
	}
	return nil
}

// Each is [XML.Content] for the children of one name.
func (x *XML) Each(name string, visit func(child xml.StartElement) error) error {
	return x.Content(nil, func(child xml.StartElement) error {
		if child.Name.Local != name {
			return nil
		}
		return visit(child)
	})
}

// Attr returns the value of an element's attribute in any namespace, or "".
func Attr(element xml.StartElement, name string) string {
	for _, attr := range element.Attr {
		if attr.Name.Local == name {
			return attr.Value
		}
	}
	return ""
}
