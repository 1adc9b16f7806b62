package tools

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"prodsec/rules"
)

// schemaOptions describe the types whose JSON differs from their Go kind.
var schemaOptions = &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
	reflect.TypeFor[rules.Answer](): {Types: []string{"boolean", "string", "number", "null"}},
}}

// inputSchema derives the schema of a tool's arguments.
// It panics on a type that has no schema, which is a mistake in the program.
func inputSchema[In any]() *jsonschema.Schema {
	schema, err := jsonschema.For[In](schemaOptions)
	if err != nil {
		panic(err)
	}
	if schema.Properties == nil {
		schema.Properties = map[string]*jsonschema.Schema{} // strict clients want the key
	}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[In]()) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		property := schema.Properties[name]
		if property == nil {
			continue
		}
		applyTags(property, field.Tag)
		if name == "product_id" || name == "assessment_id" {
			property.MaxLength = new(MaxName)
		}
	}
	return schema
}

// applyTags adds the limits that a field's enum and max tags give.
func applyTags(property *jsonschema.Schema, tag reflect.StructTag) {
	// ["null", T] becomes T: the only way to give no value is to leave the argument out.
	if len(property.Types) > 0 {
		property.Type = property.Types[len(property.Types)-1]
		property.Types = nil
	}
	if values, ok := tag.Lookup("enum"); ok {
		for value := range strings.SplitSeq(values, ",") {
			property.Enum = append(property.Enum, value)
		}
		return
	}

	limit, _ := strconv.Atoi(tag.Get("max")) // zero if there is no tag
	switch property.Type {
	case "string":
		property.MaxLength = new(cmp.Or(limit, MaxLine))
	case "integer":
		property.Minimum = new(0.0)
		property.Maximum = new(float64(cmp.Or(limit, 1<<31-1)))
	}
}

// mcpSchemas are a tool's schemas as MCP clients get them.
type mcpSchemas struct{ input, output json.RawMessage }

func lazyMCPSchemas(input func() *jsonschema.Schema, outputType reflect.Type) func() (mcpSchemas, error) {
	return sync.OnceValues(func() (mcpSchemas, error) {
		output, err := jsonschema.ForType(outputType, schemaOptions)
		if err != nil {
			return mcpSchemas{}, fmt.Errorf("derive output schema: %w", err)
		}
		encodedOutput, err := json.Marshal(portable(output))
		if err != nil {
			return mcpSchemas{}, fmt.Errorf("encode output schema: %w", err)
		}
		encodedInput, err := json.Marshal(portable(input().CloneSchemas()))
		if err != nil {
			return mcpSchemas{}, fmt.Errorf("encode input schema: %w", err)
		}
		return mcpSchemas{input: encodedInput, output: encodedOutput}, nil
	})
}

// portable rewrites each list of types as an anyOf, because some clients know only single types.
func portable(s *jsonschema.Schema) *jsonschema.Schema {
	if s == nil {
		return nil
	}
	for name, property := range s.Properties {
		s.Properties[name] = portable(property)
	}
	s.Items = portable(s.Items)
	s.AdditionalProperties = portable(s.AdditionalProperties)
	if len(s.Types) == 0 {
		return s
	}

	choice := &jsonschema.Schema{Description: s.Description}
	for _, name := range s.Types {
		branch := &jsonschema.Schema{}
		if name != "null" {
			branch = s.CloneSchemas()
		}
		branch.Type = name
		branch.Types = nil
		branch.Description = ""
		choice.AnyOf = append(choice.AnyOf, branch)
	}
	return choice
}
