// Package strictyaml decodes files that people write by hand, where a key that
// is silently ignored would be a setting or a rule that silently does nothing.
// Every fault is reported with its line, in the file's terms rather than Go's.
package strictyaml

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
	"gopkg.in/yaml.v3"
)

// A Located value remembers its line. Line is zero when the file left it out.
type Located[T any] struct {
	Value T
	Line  int
}

func (l *Located[T]) locate(line int) reflect.Value {
	l.Line = line
	return reflect.ValueOf(&l.Value).Elem()
}

type locatable interface{ locate(int) reflect.Value }

// These limit the work that a file can cause. Values are counted over all files, with each alias expanded.
const (
	MaxSize   = 1 << 20
	maxValues = 200_000
	maxDepth  = 64
)

// newCleaner returns a transformer to normalized UTF-8, with no byte-order mark and no no-break spaces.
func newCleaner() transform.Transformer {
	return transform.Chain(unicode.BOMOverride(encoding.UTF8Validator), runes.Map(plainSpace), norm.NFC)
}

// plainSpace replaces the no-break space, which is common in text pasted from a web page.
func plainSpace(r rune) rune {
	if r == '\u00a0' {
		return ' '
	}
	return r
}

// Text returns a file's text as [Faults.Decode] reads it.
func Text(file []byte) string {
	text, _, _ := transform.Bytes(newCleaner(), file) // Decode reports the fault
	return string(text)
}

// Decode fills the struct that into points to, by its yaml tags. An empty file leaves
// it as it is. It reports whether the whole file was read, with or without faults.
func (f *Faults) Decode(text []byte, into any) bool {
	if len(text) > MaxSize {
		f.Addf(0, "the file is over the limit of %d MB", MaxSize>>20)
		return false
	}
	f.size += len(text)
	if f.values > maxValues {
		return false
	}
	if len(f.list) > 0 && f.size > 3*MaxSize {
		return false // finding more faults is not worth the time
	}

	decoder := yaml.NewDecoder(transform.NewReader(bytes.NewReader(text), newCleaner()))
	found := false
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return f.values <= maxValues
		}
		if err != nil {
			f.addSyntaxError(err, text)
			return false
		}

		root := document.Content[0]
		if isNull(root) {
			continue
		}
		if found {
			f.Addf(document.Line, "a second document starts here; remove the ---")
			return false
		}
		found = true
		f.decode(root, "the file", reflect.ValueOf(into).Elem())
	}
}

func (f *Faults) addSyntaxError(err error, text []byte) {
	line := 0
	cause := strings.TrimPrefix(err.Error(), "yaml: ")
	if _, err := fmt.Sscanf(cause, "line %d:", &line); err == nil {
		_, cause, _ = strings.Cut(cause, ": ")
	}
	f.Addf(line, "not YAML: %s%s", cause, syntaxHint(text))
}

// syntaxHint guesses why a file is not YAML.
func syntaxHint(text []byte) string {
	switch {
	case bytes.Contains(text, []byte("```")):
		return "; remove the ``` lines"
	case bytes.Contains(text, []byte("?}")), bytes.Contains(text, []byte("?,")):
		return "; between { and }, a text with a question mark needs quotes"
	case bytes.Contains(text, []byte("\t")):
		return "; indent with spaces, not tabs"
	default:
		return ""
	}
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }
