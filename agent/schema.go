package agent

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/ollama/ollama/api"
)

// convertTool describes a tool in the part of JSON Schema that Ollama passes on.
func convertTool(tool mcp.Tool) (api.Tool, error) {
	var wire struct {
		Schema map[string]any `json:"inputSchema"`
	}
	if err := recode(tool, &wire); err != nil {
		return api.Tool{}, err
	}
	converted := api.Tool{Type: "function", Function: api.ToolFunction{Name: tool.Name, Description: tool.Description}}
	schema := simplify(wire.Schema, wire.Schema, 0)
	if schema["properties"] == nil {
		schema["properties"] = map[string]any{}
	}
	return converted, recode(schema, &converted.Function.Parameters)
}

const maxSchemaDepth = 6

// simplify rewrites what Ollama would silently drop: it inlines $ref, turns oneOf
// into anyOf and const into enum, and words limits into the description.
func simplify(node any, root map[string]any, depth int) map[string]any {
	schema, _ := node.(map[string]any)
	out := map[string]any{}
	if depth > maxSchemaDepth {
		return out
	}
	if ref, ok := schema["$ref"].(string); ok {
		var target any = root
		for _, step := range strings.Split(ref, "/")[1:] {
			parent, _ := target.(map[string]any)
			target = parent[step]
		}
		out = simplify(target, root, depth+1)
	}
	for key, value := range schema {
		switch key {
		case "type", "description", "enum", "required":
			out[key] = value
		case "const":
			out["enum"] = []any{value}
		case "items":
			out[key] = simplify(value, root, depth+1)
		case "oneOf", "anyOf":
			choices, _ := value.([]any)
			var simple []any
			for _, choice := range choices {
				simple = append(simple, simplify(choice, root, depth+1))
			}
			out["anyOf"] = simple
		case "properties":
			properties, _ := value.(map[string]any)
			simple := map[string]any{}
			for name, property := range properties {
				simple[name] = simplify(property, root, depth+1)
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

// twins are arguments that take the same values, and that models mix up.
var twins = map[string]string{"product_id": "assessment_id", "assessment_id": "product_id"}

// repair mends the slips that small models make in arguments. It converts a
// value only towards the type that the schema declares, and drops nulls.
func repair(tool api.Tool, arguments map[string]any) map[string]any {
	repaired := map[string]any{}
	for name, value := range arguments {
		if value == nil {
			continue
		}
		property, known := tool.Function.Parameters.Properties.Get(name)
		if twin, ok := tool.Function.Parameters.Properties.Get(twins[name]); !known && ok && arguments[twins[name]] == nil {
			name, property, known = twins[name], twin, true
		}
		repaired[name] = value
		if !known || len(property.Type) != 1 {
			continue
		}
		wantsText := property.Type[0] == "string"
		switch value := value.(type) {
		case float64:
			if wantsText {
				repaired[name] = strconv.FormatFloat(value, 'f', -1, 64)
			}
		case string:
			var decoded any
			if !wantsText && json.Unmarshal([]byte(value), &decoded) == nil {
				repaired[name] = decoded
			}
		}
	}
	return repaired
}
