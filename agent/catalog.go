package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/ollama/ollama/api"

	"prodsec/tools"
)

// A catalog is the tools that one kind of caller is offered, in the server's
// order, which is stable so that Ollama can reuse the prompt's prefix.
type catalog struct {
	offered api.Tools
	phrases []phrase
}

// discover lists the caller's tools, once for each role.
func (a *Agent) discover(ctx context.Context) (catalog, error) {
	role := tools.CallerFrom(ctx).Role
	if known, ok := a.catalogs.Load(role); ok {
		return known.(catalog), nil
	}
	listed, err := a.client.ListTools(ctx, mcp.ListToolsRequest{})
	if err != nil {
		return catalog{}, err
	}
	var c catalog
	for _, tool := range listed.Tools {
		converted, err := convertTool(tool)
		if err != nil {
			a.log.Warn("tool not offered to the model", "tool", tool.Name, "error", err)
			continue
		}
		c.offered = append(c.offered, converted)
		var templates []string
		readMeta(tool.Meta, tools.MetaPhrases, &templates)
		for _, template := range templates {
			c.phrases = append(c.phrases, parsePhrase(tool.Name, template))
		}
	}
	a.catalogs.Store(role, c)
	return c, nil
}

func (c catalog) find(name string) (api.Tool, bool) {
	i := slices.IndexFunc(c.offered, func(t api.Tool) bool { return t.Function.Name == name })
	if i < 0 {
		return api.Tool{}, false
	}
	return c.offered[i], true
}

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

// repair mends the slips that small models make in arguments. It converts a
// value only towards the type that the schema declares, and drops nulls.
func repair(tool api.Tool, arguments map[string]any) map[string]any {
	repaired := map[string]any{}
	for name, value := range arguments {
		if value == nil {
			continue
		}
		repaired[name] = value
		property, known := tool.Function.Parameters.Properties.Get(name)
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
