package sbom

import (
	"bytes"
	"cmp"
	"errors"
)

// An attestedSubject is one thing that an in-toto statement is about.
type attestedSubject struct {
	Name   string `json:"name"`
	Digest struct {
		SHA256 string `json:"sha256"`
	} `json:"digest"`
}

// A wrapping is what is known about the envelopes around some content.
type wrapping struct {
	depth    int
	attested []attestedSubject
	yaml     bool
}

// An opener finds the documents in a file. It removes envelopes and does not verify signatures.
type opener struct {
	visit func(*rawDocument) error
	// unpacked, if set, is called with each text that comes out of gzip or an envelope.
	unpacked func([]byte)

	memory    budget
	documents budget
	tokens    budget

	// found counts the documents.
	found int
	// unsupported describes the first object that was recognised and holds no document.
	unsupported error
}

func newOpener(content []byte, visit func(*rawDocument) error) *opener {
	return &opener{
		visit:     visit,
		memory:    budget{maxHeld - len(content), errHoldsTooMuch},
		documents: budget{maxDocuments, errTooManyDocuments},
		tokens:    budget{maxTokens, errTooManyTokens},
	}
}

// AnyUnpacked reports whether match is true for any text that is packed in a file, in gzip or in an envelope.
func AnyUnpacked(content []byte, match func(text []byte) bool) bool {
	found := false
	o := newOpener(content, func(*rawDocument) error { return nil })
	o.unpacked = func(text []byte) { found = found || match(text) }
	_ = o.openFile(content, wrapping{}) // a part that cannot be opened has no text to match
	return found
}

// eachDocument calls visit with every SBOM and VEX document in a file, and skips other attestations.
// It fails if there is no document, or if any part of the file is damaged.
func eachDocument(content []byte, visit func(*rawDocument) error) error {
	if len(content) > MaxSize {
		return ErrTooLarge
	}
	o := newOpener(content, visit)
	if err := o.openFile(content, wrapping{}); err != nil {
		return err
	}
	if o.found == 0 {
		return cmp.Or(o.unsupported, errUnknown)
	}
	return nil
}

func (o *opener) openFile(content []byte, w wrapping) error {
	text, err := plainText(content, &o.memory)
	if err != nil {
		return err
	}
	if o.unpacked != nil && (w.depth > 0 || isGzip(content)) {
		o.unpacked(text)
	}
	switch {
	case len(text) == 0 && w.depth == 0:
		return errors.New("is empty")
	case len(text) == 0:
		return nil
	case text[0] == '{' || text[0] == '[':
		return o.openJSON(text, w)
	case text[0] == '<':
		return o.openXML(text, w)
	case isYAML(text):
		return o.openYAML(text, w)
	case isTagValue(text):
		return o.emit(formatSPDX2, asTagValue, text, w)
	case containsJSONDocument(text):
		return errors.New("has something before its JSON, such as a comment, a log or a ``` line; it must begin with {")
	default:
		return nil
	}
}

func containsJSONDocument(text []byte) bool {
	for _, key := range []string{`"bomFormat"`, `"spdxVersion"`, `"payloadType"`, `"@context"`, `"csaf_version"`} {
		if bytes.Contains(text, []byte(key)) {
			return true
		}
	}
	return false
}

func (o *opener) openXML(text []byte, w wrapping) error {
	format, err := xmlFormat(text)
	if errors.Is(err, errUnknown) {
		return nil
	}
	if err != nil {
		return err
	}
	return o.emit(format, asXML, text, w)
}

func (o *opener) openYAML(text []byte, w wrapping) error {
	converted, err := yamlToJSON(text)
	if err != nil {
		return err
	}
	w.yaml = true
	return o.openJSON(converted, w)
}

// emit passes one document to the visitor.
func (o *opener) emit(format format, encoding string, text []byte, w wrapping) error {
	o.found++
	if w.yaml {
		encoding = asYAML
	}
	return o.visit(&rawDocument{format: format, encoding: encoding, text: text, attested: w.attested})
}
