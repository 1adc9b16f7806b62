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
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
	"gopkg.in/yaml.v3"

	"prodsec/rules/spell"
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

// Faults collects what is wrong with one file.
type Faults struct {
	File string
	errs []error
}

// Addf records a fault. A line of zero means the file as a whole.
func (f *Faults) Addf(line int, format string, args ...any) {
	where := f.File
	if line > 0 {
		where = fmt.Sprintf("%s, line %d", f.File, line)
	}
	f.errs = append(f.errs, fmt.Errorf("%s: %s", where, fmt.Sprintf(format, args...)))
}

// Err is every fault so far, one to a line, or nil.
func (f *Faults) Err() error { return errors.Join(f.errs...) }

// Decode fills the struct that into points to, by its yaml tags. An empty file
// leaves it as it is.
func (f *Faults) Decode(text []byte, into any) {
	clean := transform.Chain(unicode.BOMOverride(encoding.UTF8Validator), runes.Map(asItLooks), norm.NFC)
	decoder := yaml.NewDecoder(transform.NewReader(bytes.NewReader(text), clean))
	for found := false; ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF):
			return
		case err != nil:
			f.Addf(0, "not YAML: %s%s", strings.TrimPrefix(err.Error(), "yaml: "), hint(text))
			return
		case isNull(document.Content[0]):
		case found:
			f.Addf(document.Line, "a second document starts here; remove the ---")
			return
		default:
			found = true
			f.decode(document.Content[0], "the file", reflect.ValueOf(into).Elem())
		}
	}
}

// asItLooks makes a space of the no-break space that pasting from a web page leaves.
func asItLooks(r rune) rune {
	if r == '\u00a0' {
		return ' '
	}
	return r
}

func hint(text []byte) string {
	switch {
	case bytes.Contains(text, []byte("```")):
		return "; remove the ``` lines"
	case bytes.Contains(text, []byte("\t")):
		return "; indent with spaces, not tabs"
	default:
		return ""
	}
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

func (f *Faults) decode(node *yaml.Node, name string, into reflect.Value) {
	if located, ok := into.Addr().Interface().(interface{ locate(int) reflect.Value }); ok {
		into = located.locate(node.Line)
	}
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	switch into.Kind() {
	case reflect.Struct:
		f.decodeMapping(node, name, into)
	case reflect.Map:
		f.decodeNamed(node, name, into)
	case reflect.Slice:
		f.decodeList(node, name, into)
	default:
		if node.Kind != yaml.ScalarNode || isNull(node) || node.Decode(into.Addr().Interface()) != nil {
			f.Addf(node.Line, "%s must be %s", name, describe(into.Type()))
		}
	}
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Bool:
		return "true or false"
	case reflect.Int:
		return "a whole number"
	case reflect.Int64:
		return "a length of time, such as 90s"
	default:
		return "a single value"
	}
}

func (f *Faults) decodeList(node *yaml.Node, name string, into reflect.Value) {
	if node.Kind != yaml.SequenceNode {
		f.Addf(node.Line, "%s must be a list, such as [a, b]", name)
		return
	}
	into.Set(reflect.MakeSlice(into.Type(), len(node.Content), len(node.Content)))
	for i, item := range node.Content {
		f.decode(item, "each entry of "+name, into.Index(i))
	}
}

// decodeNamed fills a map whose keys are names of the author's choosing.
func (f *Faults) decodeNamed(node *yaml.Node, name string, into reflect.Value) {
	if node.Kind != yaml.MappingNode {
		f.Addf(node.Line, "%s must be a mapping from names", name)
		return
	}
	into.Set(reflect.MakeMap(into.Type()))
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := reflect.ValueOf(pair[0].Value), reflect.New(into.Type().Elem()).Elem()
		if into.MapIndex(key).IsValid() {
			f.Addf(pair[0].Line, "%s is given twice", pair[0].Value)
		}
		f.decode(pair[1], pair[0].Value, value)
		into.SetMapIndex(key, value)
	}
}

func (f *Faults) decodeMapping(node *yaml.Node, name string, into reflect.Value) {
	keys := make([]string, into.NumField())
	for i := range keys {
		keys[i] = into.Type().Field(i).Tag.Get("yaml")
	}
	if node.Kind != yaml.MappingNode {
		f.Addf(node.Line, "%s must be a mapping with keys from %s", name, strings.Join(keys, ", "))
		return
	}
	seen := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], pair[1]
		switch field := slices.Index(keys, key.Value); {
		case field < 0:
			f.Addf(key.Line, "unknown key %q; %s", key.Value, spell.Hint(key.Value, keys))
		case seen[key.Value] > 0:
			f.Addf(key.Line, "%s is already given on line %d; merge the two", key.Value, seen[key.Value])
		case !isNull(value):
			f.decode(value, key.Value, into.Field(field))
		}
		seen[key.Value] = key.Line
	}
}
