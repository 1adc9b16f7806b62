package sbom

import (
	"errors"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// decodeJSON fills v from well-formed text, and spends the memory that it uses.
//
// One value of the wrong type does not fail the file. A number is read as text, and any other value is left
// empty. A list then gets one empty item, so that it never means "there are none".
func decodeJSON(text []byte, v any, memory *budget) error {
	lenient := json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, v any) error {
		return decodeValue(decoder, v, memory)
	})
	decoder := newJSONDecoder(text)
	err := json.UnmarshalDecode(decoder, v, json.WithUnmarshalers(lenient), json.MatchCaseInsensitiveNames(true))
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok && semantic.Err != nil {
		return semantic.Err
	}
	return err
}

// A nameSetter is an object that a file may write as just its name.
type nameSetter interface{ setName(string) }

// decodeValue returns [errors.ErrUnsupported] to leave a value to the library.
func decodeValue(decoder *jsontext.Decoder, v any, memory *budget) error {
	target := reflect.ValueOf(v).Elem()
	size := 2 * int(target.Type().Size()) // a slice is in memory twice while it grows
	if err := memory.spend(size); err != nil {
		return err
	}
	if _, decodesItself := v.(json.UnmarshalerFrom); decodesItself {
		return errors.ErrUnsupported
	}

	kind := decoder.PeekKind()
	wantsList := target.Kind() == reflect.Slice
	wantsObject := target.Kind() == reflect.Struct
	if (wantsList && kind == '[') || (wantsObject && kind == '{') {
		return errors.ErrUnsupported
	}

	value, err := decoder.ReadValue()
	if err != nil {
		return err
	}
	text := scalarText(value)
	object, takesName := v.(nameSetter)
	switch {
	case kind == 'n': // null leaves the target empty
	case takesName:
		object.setName(text)
	case wantsList:
		target.Set(reflect.MakeSlice(target.Type(), 1, 1))
	case target.Kind() == reflect.String:
		target.SetString(text)
	}
	return memory.spend(len(text))
}

// scalarText returns the start of a JSON string or number, and "" for anything else.
func scalarText(value []byte) string {
	switch jsontext.Value(value).Kind() {
	case '"':
		text, _ := jsontext.AppendUnquote(nil, truncate(value)) // a truncated string fails, but its start is kept
		return string(text)
	case '0':
		return string(truncate(value))
	}
	return ""
}

func (s *stream[T]) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	kind := decoder.PeekKind()
	if s.visit == nil || kind == 'n' {
		return decoder.SkipValue()
	}
	if kind != '[' && s.notList != nil {
		s.notList(kindName(kind))
		return decoder.SkipValue()
	}

	decode := func(item any) error { return json.UnmarshalDecode(decoder, item) }
	return eachItem(decoder, func() error { return s.next(decode) })
}

// kindName names the type of a JSON value that is not a list.
func kindName(kind jsontext.Kind) string {
	if kind == '{' {
		return "object"
	}
	return kind.String()
}

// eachItem calls read for each item of the next value. If that value is not a list, it calls read once.
func eachItem(decoder *jsontext.Decoder, read func() error) error {
	if decoder.PeekKind() != '[' {
		return read()
	}
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}
	for decoder.PeekKind() != ']' {
		if err := read(); err != nil {
			return err
		}
	}
	_, err := decoder.ReadToken()
	return err
}
