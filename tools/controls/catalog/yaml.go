package catalog

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

const maxYAMLDepth = 100

var errAliases = errors.New("the YAML is too large, with each alias written out")

// readYAML reads the file by converting it to JSON. The library's own decoding would take
// quadratic time for a large mapping, and would turn the id 8.10 into 8.1.
func (f *File) readYAML(text string) error {
	if countYAMLValues(text) > maxValues {
		return errTooManyValues
	}

	decoder := yaml.NewDecoder(strings.NewReader(text))
	var w jsonWriter
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return fmt.Errorf("it is not valid YAML: %.200s", strings.TrimPrefix(err.Error(), "yaml: "))
		}

		root := document.Content[0]
		if root.ShortTag() == "!!null" {
			continue
		}
		if w.Len() > 0 {
			return fmt.Errorf("a second document starts on line %d; give each a file of its own", document.Line)
		}
		if err := w.write(root, 0); err != nil {
			return err
		}
	}

	if w.Len() == 0 {
		return errNoControls
	}
	return f.readJSON(w.Bytes())
}

// countYAMLValues counts the marks that can start a value, before the parser builds a node for each.
func countYAMLValues(text string) int {
	count := 0
	for _, mark := range []string{":", ",", "[", "{", "?", "- ", "-\t", "-\n", "-\u0085", "-\u2028", "-\u2029"} {
		count += strings.Count(text, mark)
	}
	return count
}

// A jsonWriter writes YAML's nodes as JSON, with every scalar but null as text.
type jsonWriter struct {
	bytes.Buffer
	nodes int
}

func (w *jsonWriter) write(node *yaml.Node, depth int) error {
	w.nodes++
	if w.nodes > 2*maxValues || w.Len() > maxDocument {
		return errAliases
	}
	if depth > maxYAMLDepth {
		return fmt.Errorf("line %d is nested over %d levels deep", node.Line, maxYAMLDepth)
	}

	switch {
	case node.Kind == yaml.AliasNode:
		return w.write(node.Alias, depth+1)
	case node.Kind == yaml.SequenceNode:
		return w.writeList(node.Content, depth+1)
	case node.Kind == yaml.MappingNode:
		return w.writeMapping(node.Content, depth+1)
	case node.ShortTag() == "!!null":
		w.WriteString("null")
		return nil
	}
	return json.NewEncoder(w).Encode(node.Value)
}

func (w *jsonWriter) writeList(items []*yaml.Node, depth int) error {
	w.WriteString("[")
	for i, item := range items {
		if i > 0 {
			w.WriteString(",")
		}
		if err := w.write(item, depth); err != nil {
			return err
		}
	}
	w.WriteString("]")
	return nil
}

func (w *jsonWriter) writeMapping(content []*yaml.Node, depth int) error {
	w.WriteString("{")
	seen := map[string]bool{}
	for pair := range slices.Chunk(content, 2) {
		key := pair[0]
		switch {
		case key.Kind != yaml.ScalarNode || key.ShortTag() == "!!merge":
			return fmt.Errorf("line %d has a key that is no plain text, such as <<; write the keys out", key.Line)
		case seen[key.Value]:
			return fmt.Errorf("line %d gives %.60q a second time", key.Line, key.Value)
		}

		if len(seen) > 0 {
			w.WriteString(",")
		}
		seen[key.Value] = true
		if err := json.NewEncoder(w).Encode(key.Value); err != nil {
			return err
		}
		w.WriteString(":")
		if err := w.write(pair[1], depth); err != nil {
			return err
		}
	}
	w.WriteString("}")
	return nil
}
