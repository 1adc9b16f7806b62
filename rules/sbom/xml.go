package sbom

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

const (
	// The XML library keeps a whole tag or text in memory, and also the tags of all open elements.
	maxXMLText = 4 << 20
	maxXMLTag  = 64 << 10
	// elementCost is about the most memory that one decoded element takes.
	elementCost = 400
)

var errLongXML = fmt.Errorf("has one text of more than the limit of %d MB, or one tag of more than %d KB",
	maxXMLText>>20, maxXMLTag>>10)

// xmlTokens is an [xml.TokenReader] that fails when a document exceeds a limit.
type xmlTokens struct {
	decoder *xml.Decoder
	input   *io.LimitedReader
	memory  *budget
	tokens  budget
	depth   int
}

func newXMLTokens(text []byte, memory *budget) *xmlTokens {
	utf8 := unicode.UTF8.NewDecoder().Reader(bytes.NewReader(text))
	input := &io.LimitedReader{R: utf8}
	decoder := xml.NewDecoder(bufio.NewReader(input))
	// The text is decoded already, whatever its first line says.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	return &xmlTokens{decoder: decoder, input: input, memory: memory, tokens: budget{maxTokens, errTooManyTokens}}
}

func (x *xmlTokens) Token() (xml.Token, error) {
	if err := x.tokens.spend(1); err != nil {
		return nil, err
	}

	x.input.N = maxXMLText
	start := x.decoder.InputOffset()
	token, err := x.decoder.Token()
	if x.input.N == 0 {
		return nil, errLongXML
	}
	if err != nil {
		return nil, fmt.Errorf("is damaged or cut short: %.200s", err.Error())
	}

	size := int(x.decoder.InputOffset() - start)
	switch token.(type) {
	case xml.StartElement:
		if size > maxXMLTag {
			return nil, errLongXML
		}
		x.depth++
		size += elementCost
	case xml.EndElement:
		x.depth--
	}
	if x.depth > maxNesting {
		return nil, errTooDeep
	}
	if err := x.memory.spend(size); err != nil {
		return nil, err
	}
	return token, nil
}

func decodeXML(text []byte, v any, memory *budget) error {
	return xml.NewTokenDecoder(newXMLTokens(text, memory)).Decode(v)
}

func (s *stream[T]) UnmarshalXML(decoder *xml.Decoder, start xml.StartElement) error {
	if s.visit == nil {
		return decoder.Skip()
	}
	return s.next(func(item any) error { return decoder.DecodeElement(item, &start) })
}

var errRDF = errors.New("is RDF/XML; export SPDX as JSON or tag-value instead")

// xmlFormat detects a document's format from its root element.
func xmlFormat(text []byte) (format, error) {
	tokens := newXMLTokens(text, &budget{left: math.MaxInt})
	for {
		token, err := tokens.Token()
		if err != nil {
			return 0, err
		}
		element, ok := token.(xml.StartElement)
		if !ok {
			continue
		}

		name := element.Name
		switch {
		case name.Local == "bom" && (name.Space == "" || strings.Contains(name.Space, cdxNamespace)):
			return formatCycloneDX, nil
		case name.Local == "Document" && bytes.Contains(text, []byte("<spdxVersion>")):
			return formatSPDX2, nil
		case name.Local == "RDF":
			return 0, errRDF
		default:
			return 0, errUnknown
		}
	}
}
