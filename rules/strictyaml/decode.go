package strictyaml

import (
	"reflect"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"prodsec/rules/spell"
)

// decode fills into from node. name is what a fault calls the value.
func (f *Faults) decode(node *yaml.Node, name string, into reflect.Value) {
	if into.Kind() == reflect.Pointer {
		into.Set(reflect.New(into.Type().Elem()))
		into = into.Elem()
	}
	if located, ok := into.Addr().Interface().(locatable); ok {
		into = located.locate(node.Line)
	}
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}

	f.depth++
	defer func() { f.depth-- }()
	f.count(node)
	if f.values > maxValues {
		return
	}

	switch into.Kind() {
	case reflect.Struct:
		f.decodeStruct(node, name, into)
	case reflect.Map:
		f.decodeMap(node, name, into)
	case reflect.Slice:
		f.decodeList(node, name, into)
	default:
		if ok := decodeScalar(node, into); !ok {
			f.Addf(node.Line, "%s must be %s", name, describe(into.Type()))
		}
	}
}

// count adds a node to f.values, and records a fault for the first node that is over a limit.
// From then on f.values is over maxValues, so nothing more is decoded.
func (f *Faults) count(node *yaml.Node) {
	if f.values > maxValues {
		return
	}
	const bytesPerValue = 32 // a long text counts as many values
	f.values += 1 + len(node.Value)/bytesPerValue + len(node.Content)

	switch {
	case f.depth > maxDepth:
		f.Addf(node.Line, "this is nested more than %d levels deep", maxDepth)
		f.values = maxValues + 1
	case f.values > maxValues:
		f.Addf(node.Line, "there are too many values, with each alias written out")
	}
}

// decodeScalar reports whether node is a single value of the right type.
func decodeScalar(node *yaml.Node, into reflect.Value) bool {
	if node.Kind != yaml.ScalarNode || isNull(node) {
		return false
	}
	err := node.Decode(into.Addr().Interface())
	return err == nil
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

// decodeMap fills a map whose keys the file's author chooses.
func (f *Faults) decodeMap(node *yaml.Node, name string, into reflect.Value) {
	if node.Kind != yaml.MappingNode {
		f.Addf(node.Line, "%s must be a mapping from names", name)
		return
	}
	into.Set(reflect.MakeMap(into.Type()))
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], pair[1]
		mapKey := reflect.ValueOf(key.Value)
		if into.MapIndex(mapKey).IsValid() {
			f.Addf(key.Line, "%s is given twice", key.Value)
		}
		element := reflect.New(into.Type().Elem()).Elem()
		f.decode(value, key.Value, element)
		into.SetMapIndex(mapKey, element)
	}
}

func (f *Faults) decodeStruct(node *yaml.Node, name string, into reflect.Value) {
	keys := make([]string, into.NumField())
	for i := range keys {
		keys[i] = into.Type().Field(i).Tag.Get("yaml")
	}
	if node.Kind != yaml.MappingNode {
		f.Addf(node.Line, "%s must be a mapping with keys from %s", name, strings.Join(keys, ", "))
		return
	}

	seen := map[string]int{} // the line of each key
	for pair := range slices.Chunk(node.Content, 2) {
		if f.Full() {
			return
		}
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
