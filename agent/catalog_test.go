package agent

import (
	"encoding/json"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
)

func TestSchemaKeepsItsMeaningThroughOllama(t *testing.T) {
	tool, err := convertTool(mcp.Tool{Name: "t", RawInputSchema: json.RawMessage(`{"type": "object", "required": ["a"], "properties": {
		"a": {"$ref": "#/$defs/n"}, "b": {"oneOf": [{"const": "x"}]}, "c": true, "d": {"$ref": "#/properties/d"}},
		"$defs": {"n": {"type": "integer", "description": "Count", "maximum": 5}}}`)})
	got, _ := json.Marshal(tool.Function.Parameters)
	const want = `{"type":"object","required":["a"],"properties":{"a":{"type":"integer","description":"Count (maximum 5)"},"b":{"anyOf":[{"enum":["x"]}]},"c":{},"d":{}}}`
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestHostForms(t *testing.T) {
	for host, want := range map[string]string{
		"box": "http://box:11434", "box:8080": "http://box:8080", "https://box/llm": "https://box/llm", "[::1]": "http://[::1]:11434",
	} {
		if got, err := parseHost(host); err != nil || got.String() != want {
			t.Errorf("%s: got %v, %v", host, got, err)
		}
	}
	if _, err := parseHost("box:port"); err == nil {
		t.Error("a bad port was accepted")
	}
}
