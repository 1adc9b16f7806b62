package strictyaml

import (
	"reflect"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// Schema describes the files that decode into T. A field's doc tag is its
// description, and its enum tag lists its values, or is "truth" for yes or no.
func Schema[T any](title string) *jsonschema.Schema {
	defs := map[string]*jsonschema.Schema{}
	root := reflect.TypeFor[T]()
	schemaOf(root, "", defs)

	schema := defs[root.Name()]
	delete(defs, root.Name())
	schema.Schema = "http://json-schema.org/draft-07/schema#"
	schema.Title = title
	schema.Definitions = defs
	return schema
}

func schemaOf(t reflect.Type, enum string, defs map[string]*jsonschema.Schema) *jsonschema.Schema {
	if reflect.PointerTo(t).Implements(reflect.TypeFor[locatable]()) {
		t = t.Field(0).Type
	}
	switch t.Kind() {
	case reflect.Pointer:
		return schemaOf(t.Elem(), enum, defs)
	case reflect.Slice:
		return &jsonschema.Schema{Type: "array", Items: schemaOf(t.Elem(), enum, defs)}
	case reflect.Map:
		return &jsonschema.Schema{Type: "object", AdditionalProperties: schemaOf(t.Elem(), enum, defs)}
	case reflect.Int:
		return &jsonschema.Schema{Type: "integer"}
	case reflect.Struct:
		define(t, defs)
		return &jsonschema.Schema{Ref: "#/definitions/" + t.Name()}
	default:
		return scalarSchema(enum)
	}
}

// define adds a struct's schema to defs, unless it is there already.
func define(t reflect.Type, defs map[string]*jsonschema.Schema) {
	if defs[t.Name()] != nil {
		return
	}
	object := &jsonschema.Schema{
		Type:                 "object",
		Properties:           map[string]*jsonschema.Schema{},
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
	}
	defs[t.Name()] = object // before its fields, which may refer to it
	for field := range t.Fields() {
		property := schemaOf(field.Type, field.Tag.Get("enum"), defs)
		property.Description = field.Tag.Get("doc")
		object.Properties[field.Tag.Get("yaml")] = property
	}
}

func scalarSchema(enum string) *jsonschema.Schema {
	scalar := &jsonschema.Schema{Types: []string{"string", "number", "boolean"}}
	if enum == "truth" {
		scalar.Enum = []any{1, 0, true, false, "yes", "no"}
	} else if enum != "" {
		for value := range strings.SplitSeq(enum, ",") {
			scalar.Enum = append(scalar.Enum, value)
		}
	}
	return scalar
}
