package sbom

import "math"

// A format is the standard that a document follows.
type format int

const (
	formatCycloneDX format = iota + 1
	formatSPDX2
	formatSPDX3
	formatOpenVEX
	formatCSAF
)

// The encodings of a document.
const (
	asJSON     = "JSON"
	asXML      = "XML"
	asYAML     = "YAML"
	asTagValue = "tag-value"
)

// A rawDocument is one document that is out of its envelopes and not yet decoded.
type rawDocument struct {
	format   format
	encoding string
	// text is JSON if the encoding is YAML.
	text []byte
	// attested are the subjects of the in-toto statement around the document.
	attested []attestedSubject
	// memory is what is left for the value that is being decoded.
	memory budget
}

// decode fills v from the document. Use a [stream] for a list that can be long.
func (raw *rawDocument) decode(v any) error {
	if raw.encoding == asXML {
		// XML tokens are counted even if they are skipped, so only those inside an item have a limit.
		raw.memory = budget{math.MaxInt, errItemTooLarge}
		return decodeXML(raw.text, v, &raw.memory)
	}
	raw.memory = budget{maxItem, errItemTooLarge}
	return decodeJSON(raw.text, v, &raw.memory)
}

// A stream replaces a slice in a struct that is decoded. It calls visit with each item and keeps none.
// The zero value skips the list.
type stream[T any] struct {
	memory *budget
	visit  func(T) error
	// notList, if set, is called with the type of a JSON value that is not a list.
	// If it is nil, such a value is read as the only item.
	notList func(kind string)
}

func newStream[T any](raw *rawDocument, visit func(T) error) stream[T] {
	return stream[T]{memory: &raw.memory, visit: visit}
}

// streamInto decodes a single value, not a list, with the memory limit of one item.
func streamInto[T any](raw *rawDocument, into *T) stream[T] {
	return newStream(raw, func(item T) error {
		*into = item
		return nil
	})
}

// next decodes and visits one item. Each item has its own memory limit.
func (s *stream[T]) next(decode func(item any) error) error {
	outer := s.memory.left
	s.memory.left = maxItem

	var item T
	if err := decode(&item); err != nil {
		return err
	}

	s.memory.left = outer
	return s.visit(item)
}
