package sarif

import (
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	// maxValue is where a text of the file is cut off, before it is cleaned.
	maxValue = 4 << 10
	// maxItems is how much is read of a short list, such as a rule's tags.
	maxItems = 50
)

// eachMember calls read with the name of each member of the next value, which must be an object or null.
// read must consume the member's value.
func eachMember(decoder *jsontext.Decoder, read func(name string) error) error {
	return eachPart(decoder, '{', '}', func() error {
		name, err := decoder.ReadToken()
		if err != nil {
			return err
		}
		return read(name.String())
	})
}

// eachItem calls read for each item of the next value, which must be a list or null.
func eachItem(decoder *jsontext.Decoder, read func() error) error {
	return eachPart(decoder, '[', ']', read)
}

func eachPart(decoder *jsontext.Decoder, begin, end jsontext.Kind, read func() error) error {
	token, err := decoder.ReadToken()
	if err != nil {
		return err
	}
	if token.Kind() == 'n' {
		return nil
	}
	if token.Kind() != begin {
		return wrongType(decoder.InputOffset())
	}
	for decoder.PeekKind() != end {
		if err := read(); err != nil {
			return err
		}
	}
	_, err = decoder.ReadToken()
	return err
}

// A text is the start of a string or a number. Any other value leaves it empty.
type text string

func (t *text) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if kind := decoder.PeekKind(); kind != '"' && kind != '0' && kind != 't' && kind != 'f' {
		return decoder.SkipValue()
	}
	value, err := decoder.ReadValue()
	if err != nil {
		return err
	}
	value = value[:min(len(value), maxValue)]
	if value[0] == '"' {
		var buffer [256]byte
		unquoted, _ := jsontext.AppendUnquote(
			buffer[:0],
			value,
		) // a string that is cut off fails, but its start is kept
		*t = text(unquoted)
		return nil
	}
	*t = text(value)
	return nil
}

// index returns t as a position in a list of the given length. An absent index is not 0.
func (t text) index(length int) (int, bool) {
	if t == "" {
		return 0, false
	}
	i, err := strconv.Atoi(string(t))
	return i, err == nil && i >= 0 && i < length
}

// first is the first item of a list.
type first[T any] struct{ item T }

func (f *first[T]) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	isRead := false
	return eachItem(decoder, func() error {
		if isRead {
			return decoder.SkipValue()
		}
		isRead = true
		return json.UnmarshalDecode(decoder, &f.item)
	})
}

// few is the first maxItems items of a list.
type few[T any] []T

func (f *few[T]) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	return eachItem(decoder, func() error {
		if len(*f) == maxItems {
			return decoder.SkipValue()
		}
		var item T
		err := json.UnmarshalDecode(decoder, &item)
		*f = append(*f, item)
		return err
	})
}

// named is the first maxItems members of an object.
type named[T any] []member[T]

type member[T any] struct {
	name  string
	value T
}

func (n *named[T]) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	return eachMember(decoder, func(name string) error {
		if len(*n) == maxItems || len(name) > maxValue {
			return decoder.SkipValue()
		}
		*n = append(*n, member[T]{name: name})
		return json.UnmarshalDecode(decoder, &(*n)[len(*n)-1].value)
	})
}

func (n named[T]) get(name text) (value T) {
	for _, m := range n {
		if m.name == string(name) {
			return m.value
		}
	}
	return value
}

// wrongType is the place in the file, in bytes, of a value whose type is not the one that SARIF gives it.
type wrongType int64

func (offset wrongType) Error() string {
	return fmt.Sprintf("is not valid SARIF: the value near byte %d has the wrong type", int64(offset))
}

// explain words an error of the decoder. It quotes nothing from the file, which may hold secrets.
func explain(err error) error {
	if cause := unreadable(err); cause != nil {
		return cause
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("is cut short: it ends in the middle of the report")
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("is damaged: it is not valid JSON at byte %d", syntax.ByteOffset)
	}
	if wrong, ok := errors.AsType[wrongType](err); ok {
		return wrong
	}
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		return wrongType(semantic.ByteOffset)
	}
	return err
}
