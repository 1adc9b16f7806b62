package sbom

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
)

// newJSONDecoder reads text in place, with no copy.
func newJSONDecoder(text []byte) *jsontext.Decoder {
	options := []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
	return jsontext.NewDecoder(bytes.NewBuffer(text), options...)
}

// splitJSON validates text and returns its top-level values. Later steps assume that these are well formed.
func splitJSON(text []byte, tokens *budget) ([][]byte, error) {
	var values [][]byte
	decoder := newJSONDecoder(text)
	for {
		start := decoder.InputOffset()
		// Plain words after the document, such as a page's footer, cannot be a part of it and are ignored.
		if len(values) > 0 && !bytes.ContainsAny(text[start:], `{}[]":<`) {
			return values, nil
		}
		if len(values) == maxDocuments {
			return nil, errTooManyDocuments
		}

		err := checkJSONValue(decoder, tokens)
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			line := 1 + bytes.Count(text[:syntax.ByteOffset], []byte("\n"))
			return nil, fmt.Errorf("is damaged or cut short: on line %d, %.200s", line, syntax.Err.Error())
		}
		if err != nil {
			return nil, err
		}
		values = append(values, bytes.TrimSpace(text[start:decoder.InputOffset()]))
	}
}

func checkJSONValue(decoder *jsontext.Decoder, tokens *budget) error {
	for {
		if err := tokens.spend(1); err != nil {
			return err
		}

		parent, length := decoder.StackIndex(decoder.StackDepth())
		atKey := parent == '{' && length%2 == 0
		if atKey && decoder.PeekKind() == '"' {
			key, err := decoder.ReadValue()
			if err != nil {
				return err
			}
			if len(key) > maxValue {
				return fmt.Errorf("has a key that is longer than the limit of %d KB", maxValue>>10)
			}
		}

		if _, err := decoder.ReadToken(); err != nil {
			return err
		}
		depth := decoder.StackDepth()
		if depth == 0 {
			return nil
		}
		if depth > maxNesting {
			return errTooDeep
		}
	}
}

// eachMember calls visit with each member of a JSON object, or each item of a list. Each value is a slice of text.
func eachMember(text []byte, visit func(key string, value []byte) error) error {
	decoder := newJSONDecoder(text)
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}
	for decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
		var key string
		if text[0] == '{' {
			token, err := decoder.ReadToken()
			if err != nil {
				return err
			}
			key = token.String()
		}
		value, err := decoder.ReadValue()
		if err != nil {
			return err
		}
		end := int(decoder.InputOffset())
		if err := visit(key, text[end-len(value):end]); err != nil {
			return err
		}
	}
	return nil
}
