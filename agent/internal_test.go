package agent

import (
	"encoding/json"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
)

func TestSchemaKeepsItsMeaningThroughOllama(t *testing.T) {
	const schema = `{
		"type": "object",
		"required": ["a"],
		"properties": {
			"a": {"$ref": "#/$defs/n"},
			"b": {"oneOf": [{"const": "x"}]},
			"c": true,
			"d": {"$ref": "#/properties/d"}
		},
		"$defs": {"n": {"type": "integer", "description": "Count", "maximum": 5}}
	}`
	tool, err := convertTool(mcp.Tool{Name: "t", RawInputSchema: json.RawMessage(schema)})
	if err != nil {
		t.Fatal(err)
	}
	got, err := json.Marshal(tool.Function.Parameters)
	if err != nil {
		t.Fatal(err)
	}

	const want = `{"type":"object","required":["a"],"properties":{` +
		`"a":{"type":"integer","description":"Count (maximum 5)"},"b":{"anyOf":[{"enum":["x"]}]},"c":{},"d":{}}}`
	if string(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestHostForms(t *testing.T) {
	for host, want := range map[string]string{
		"box":             "http://box:11434",
		"box:8080":        "http://box:8080",
		"https://box/llm": "https://box/llm",
		"[::1]":           "http://[::1]:11434",
	} {
		if got, err := parseHost(host); err != nil || got.String() != want {
			t.Errorf("%s: got %v, %v", host, got, err)
		}
	}
	if _, err := parseHost("box:port"); err == nil {
		t.Error("a bad port was accepted")
	}
}
