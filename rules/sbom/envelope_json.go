package sbom

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// wrapperKeys are the keys under which an envelope has its content, in lower case.
var wrapperKeys = []string{
	// GitHub's export
	"sbom",
	// in-toto
	"predicate", "statement",
	// cosign's predicate before version 2
	"data",
	// DSSE
	"payload",
	// Sigstore's bundle, and lists of bundles
	"dsseenvelope", "dsse_envelope", "bundle", "attestation", "attestations",
	// docker buildx imagetools inspect
	"spdx", "additionalspdxs",
}

// isWrapperKey takes a key in lower case. Docker puts each platform's document under the platform's name.
func isWrapperKey(key string) bool {
	isPlatform := strings.HasPrefix(key, "linux/") || strings.HasPrefix(key, "windows/")
	return isPlatform || slices.Contains(wrapperKeys, key)
}

func (o *opener) openJSON(text []byte, w wrapping) error {
	values, err := splitJSON(text, &o.tokens)
	if err != nil {
		return err
	}
	for _, value := range values {
		if err := o.openValue(value, w); err != nil {
			return err
		}
	}
	return nil
}

func (o *opener) openValue(value []byte, w wrapping) error {
	if err := o.documents.spend(1); err != nil {
		return err
	}
	w.depth++
	if w.depth > maxWrappers {
		return fmt.Errorf("has more than the limit of %d envelopes or lists around its content", maxWrappers)
	}
	switch value[0] {
	case '{':
		return o.openObject(value, w)
	case '[':
		return eachMember(value, func(_ string, item []byte) error { return o.openValue(item, w) })
	case '"':
		text, err := o.unquote(value)
		if err != nil {
			return err
		}
		return o.openFile(text, w)
	}
	return nil
}

// unquote copies a JSON string only if it has an escape.
func (o *opener) unquote(value []byte) ([]byte, error) {
	if bytes.IndexByte(value, '\\') < 0 {
		return value[1 : len(value)-1], nil
	}
	if err := o.memory.spend(len(value)); err != nil {
		return nil, err
	}
	if !jsontext.Value(value).IsValid() { // each invalid byte would grow to three bytes
		return nil, errors.New("is damaged: the document in its envelope is not UTF-8")
	}
	return jsontext.AppendUnquote(make([]byte, 0, len(value)), value)
}

type member struct {
	key   string
	value []byte
}

func (o *opener) openObject(object []byte, w wrapping) error {
	markers, contents, err := o.splitObject(object)
	if err != nil {
		return err
	}
	if format := markers.format(); format != 0 {
		return o.emit(format, asJSON, object, w)
	}

	if subject := markers["subject"]; subject != nil {
		w.attested = nil
		if err := decodeJSON(subject, &w.attested, &budget{maxItem, errItemTooLarge}); err != nil {
			return err
		}
	}

	before := o.found
	for _, content := range contents {
		if err := o.openMember(content, w); err != nil {
			return err
		}
	}
	if o.found > before {
		return nil
	}

	// An SBOM that cannot be read is an error. If it were skipped, nobody would see that its components are missing.
	predicate := markers.text("predicatetype")
	if strings.Contains(predicate, "spdx") || strings.Contains(predicate, "cyclonedx") {
		return fmt.Errorf("has an attestation of the type %.100q with no such document in it", predicate)
	}
	if o.unsupported == nil {
		o.unsupported = markers.explainUnsupported()
	}
	return nil
}

// splitObject returns an object's markers, and the members that may hold a document.
func (o *opener) splitObject(object []byte) (markers, []member, error) {
	found := markers{}
	var contents []member
	err := eachMember(object, func(key string, value []byte) error {
		key = strings.ToLower(key)
		if isWrapperKey(key) {
			contents = append(contents, member{key, value})
			return o.documents.spend(1)
		}
		if slices.Contains(markerKeys, key) {
			found[key] = value
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	return found, contents, nil
}

func (o *opener) openMember(m member, w wrapping) error {
	if m.key == "payload" && m.value[0] == '"' {
		return o.openPayload(m.value, w)
	}
	return o.openValue(m.value, w)
}

// openPayload reads DSSE's payload, which may be in either base64 alphabet.
func (o *opener) openPayload(value []byte, w wrapping) error {
	encoded, err := o.unquote(value)
	if err != nil {
		return err
	}

	encoding := base64.RawStdEncoding
	if bytes.IndexByte(encoded, '-') >= 0 || bytes.IndexByte(encoded, '_') >= 0 {
		encoding = base64.RawURLEncoding
	}
	encoded = bytes.TrimRight(encoded, "=\r\n")

	payload, err := readAllWithin(&o.memory, func() (io.Reader, error) {
		return base64.NewDecoder(encoding, bytes.NewReader(encoded)), nil
	})
	if err != nil {
		return err
	}
	return o.openFile(payload, w)
}
