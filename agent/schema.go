package agent

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/ollama/ollama/api"

	"prodsec/tools"
)

// The arguments by which a tool is told which product is meant. Each also takes the other's values.
const (
	productID    = "product_id"
	assessmentID = "assessment_id"
)

const maxSchemaDepth = 6

// convertTool describes a tool in the part of JSON Schema that Ollama passes on.
func convertTool(tool mcp.Tool) (api.Tool, error) {
	var wire struct {
		Schema map[string]any `json:"inputSchema"`
	}
	if err := convertJSON(tool, &wire); err != nil {
		return api.Tool{}, err
	}
	schema := simplifySchema(wire.Schema, wire.Schema, 0)
	if schema["properties"] == nil {
		schema["properties"] = map[string]any{}
	}

	function := api.ToolFunction{Name: tool.Name, Description: tool.Description}
	if err := convertJSON(schema, &function.Parameters); err != nil {
		return api.Tool{}, err
	}
	return api.Tool{Type: "function", Function: function}, nil
}

// convertJSON copies a value into another type that has the same JSON form.
func convertJSON(from, into any) error {
	encoded, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, into)
}

// simplifySchema rewrites what Ollama would silently drop. It inlines $ref, turns oneOf into anyOf and const into
// enum, and moves limits into the description.
func simplifySchema(node any, root map[string]any, depth int) map[string]any {
	schema, _ := node.(map[string]any)
	out := map[string]any{}
	if depth > maxSchemaDepth {
		return out
	}
	simplify := func(child any) any { return simplifySchema(child, root, depth+1) }

	if ref, ok := schema["$ref"].(string); ok {
		out = simplifySchema(resolveRef(root, ref), root, depth+1)
	}
	for key, value := range schema {
		switch key {
		case "type", "description", "enum", "required":
			out[key] = value
		case "const":
			out["enum"] = []any{value}
		case "items":
			out[key] = simplify(value)
		case "oneOf", "anyOf":
			choices, _ := value.([]any)
			out["anyOf"] = tools.Convert(choices, simplify)
		case "properties":
			properties, _ := value.(map[string]any)
			simple := map[string]any{}
			for name, property := range properties {
				simple[name] = simplify(property)
			}
			out[key] = simple
		}
	}

	for _, limit := range []string{"default", "maximum", "format", "pattern"} {
		if value, ok := schema[limit]; ok {
			description, _ := out["description"].(string)
			out["description"] = strings.TrimSpace(fmt.Sprintf("%s (%s %v)", description, limit, value))
		}
	}
	return out
}

// resolveRef follows a reference such as "#/$defs/name". It returns nil if the schema has no such part.
func resolveRef(root map[string]any, ref string) any {
	var target any = root
	for _, name := range strings.Split(ref, "/")[1:] {
		parent, _ := target.(map[string]any)
		target = parent[name]
	}
	return target
}

// confusedWith pairs the arguments that models mix up.
var confusedWith = map[string]string{productID: assessmentID, assessmentID: productID}

// repairArguments fixes the mistakes that small models make in arguments: a null, a mixed-up name or a wrong type.
func repairArguments(tool api.Tool, given arguments) arguments {
	properties := tool.Function.Parameters.Properties
	repaired := arguments{}
	for name, value := range given {
		if value == nil {
			continue
		}

		property, known := properties.Get(name)
		if !known {
			meant := confusedWith[name]
			if other, ok := properties.Get(meant); ok && given[meant] == nil {
				name = meant
				property = other
			}
		}
		repaired[name] = coerce(value, property.Type)
	}
	return repaired
}

// coerce converts a value to the one type that its schema declares, where it can: 2.1 to "2.1", or "5" to 5.
func coerce(value any, types api.PropertyType) any {
	if len(types) != 1 {
		return value
	}
	wantsText := types[0] == "string"

	if number, ok := value.(float64); ok && wantsText {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	text, isText := value.(string)
	if !isText || wantsText {
		return value
	}
	var decoded any
	if err := json.Unmarshal([]byte(text), &decoded); err != nil {
		return value
	}
	return decoded
}
