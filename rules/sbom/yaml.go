package sbom

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"gopkg.in/yaml.v3"
)

// The YAML library builds the whole tree in memory, and each value takes some hundreds of bytes.
const (
	maxYAML      = 16 << 20
	maxYAMLWords = 500_000
)

var errLargeYAML = fmt.Errorf("is YAML of more than the limit of %d MB or %d words; export it as JSON instead",
	maxYAML>>20, maxYAMLWords)

// isYAML reports whether some line begins with a key that marks a document.
func isYAML(text []byte) bool {
	for _, key := range []string{"spdxVersion:", "bomFormat:"} {
		if bytes.HasPrefix(text, []byte(key)) || bytes.Contains(text, []byte("\n"+key)) {
			return true
		}
	}
	return false
}

// yamlToJSON returns one JSON value for each document. Every scalar stays text, so the version 1.10 is not 1.1.
func yamlToJSON(text []byte) ([]byte, error) {
	if len(text) > maxYAML || countYAMLWords(text) > maxYAMLWords {
		return nil, errLargeYAML
	}

	var out bytes.Buffer
	encoder := jsontext.NewEncoder(&out, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return out.Bytes(), nil
		}
		if err != nil {
			return nil, fmt.Errorf("is damaged or cut short: %.200s", err.Error())
		}
		if err := writeYAML(encoder, document.Content[0]); err != nil {
			return nil, err
		}
	}
}

// countYAMLWords counts the places at which a value can begin.
func countYAMLWords(text []byte) int {
	words := 0
	afterSpace := true
	for _, b := range text {
		isSpace := b <= ' ' || b >= 0x80 // some line breaks are not ASCII
		startsWord := afterSpace && !isSpace
		if startsWord || strings.IndexByte(",[{?", b) >= 0 {
			words++
		}
		afterSpace = isSpace
	}
	return words
}

func writeYAML(encoder *jsontext.Encoder, node *yaml.Node) error {
	// An alias can repeat a part many times, or contain itself.
	if encoder.OutputOffset() > 2*maxYAML {
		return errLargeYAML
	}
	if encoder.StackDepth() > maxNesting {
		return errTooDeep
	}

	switch {
	case node.Kind == yaml.AliasNode:
		return writeYAML(encoder, node.Alias)
	case node.Tag == "!!null":
		return writeYAMLToken(encoder, node, jsontext.Null)
	case node.Kind == yaml.ScalarNode:
		return writeYAMLToken(encoder, node, jsontext.String(node.Value))
	case node.Kind == yaml.MappingNode:
		return writeYAMLChildren(encoder, node, jsontext.BeginObject, jsontext.EndObject)
	default:
		return writeYAMLChildren(encoder, node, jsontext.BeginArray, jsontext.EndArray)
	}
}

func writeYAMLChildren(encoder *jsontext.Encoder, node *yaml.Node, begin, end jsontext.Token) error {
	if err := writeYAMLToken(encoder, node, begin); err != nil {
		return err
	}
	for _, child := range node.Content {
		if err := writeYAML(encoder, child); err != nil {
			return err
		}
	}
	return writeYAMLToken(encoder, node, end)
}

func writeYAMLToken(encoder *jsontext.Encoder, node *yaml.Node, token jsontext.Token) error {
	if err := encoder.WriteToken(token); err != nil {
		return fmt.Errorf("has a key that is not plain text, on line %d", node.Line)
	}
	return nil
}
