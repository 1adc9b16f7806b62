package cli_test

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"

	. "prodsec/cmd/bot/clitest"
)

func TestMCPOverStdio(t *testing.T) {
	t.Parallel()
	h := NewSampleWithAdvisories(t, "")
	h.MustRun("sbom", "add", "PROD-003", "bom.json")
	h.Call("add_finding", `{"product_id": "PROD-003", "service": "DAST", "title": "Stored XSS", "severity": "high"}`)
	for flag, offersWrites := range map[string]bool{"--allow-writes=false": false, "--allow-writes": true} {
		c := h.StartMCP(flag)
		listed, err := c.ListTools(t.Context(), mcp.ListToolsRequest{})
		if err != nil {
			t.Fatal(err)
		}
		isSave := func(tool mcp.Tool) bool { return tool.Name == "save_product" }
		Want(t, "offers save_product", slices.ContainsFunc(listed.Tools, isSave), offersWrites)

		saved, err := callOverMCP(t, c, "save_product", map[string]string{"name": "New"})
		Want(t, "the write works", err == nil && !saved.IsError, offersWrites)

		for _, tool := range listed.Tools {
			if *tool.Annotations.ReadOnlyHint {
				checkAgainstOutputSchema(t, c, tool)
			}
		}
	}
}

func callOverMCP(t *testing.T, c *client.Client, tool string, args map[string]string) (*mcp.CallToolResult, error) {
	params := mcp.CallToolParams{Name: tool, Arguments: args}
	return c.CallTool(t.Context(), mcp.CallToolRequest{Params: params})
}

// checkAgainstOutputSchema calls a read on several products. Some clients refuse a result that does not fit the
// schema that its tool declares.
func checkAgainstOutputSchema(t *testing.T, c *client.Client, tool mcp.Tool) {
	t.Helper()
	schema := outputSchemaOf(t, tool)
	for _, product := range []string{"PROD-002", "PROD-003", "PROD-005", "PROD-006", "PROD-007"} {
		arguments, ok := readArguments(tool, product)
		if !ok {
			t.Logf("%s needs an argument that this test does not have", tool.Name)
			return
		}
		result, err := callOverMCP(t, c, tool.Name, arguments)
		if err != nil {
			t.Fatalf("%s on %s: %v", tool.Name, product, err)
		}
		if err := schema.Validate(result.StructuredContent); err != nil {
			t.Errorf("%s on %s: %v", tool.Name, product, err)
		}
	}
}

func outputSchemaOf(t *testing.T, tool mcp.Tool) *jsonschema.Resolved {
	t.Helper()
	encoded, err := json.Marshal(tool)
	if err != nil {
		t.Fatal(err)
	}
	declared := Decode[struct{ OutputSchema jsonschema.Schema }](t, string(encoded)).OutputSchema
	if len(declared.Properties) == 0 {
		t.Fatalf("%s has no output schema", tool.Name)
	}
	schema, err := declared.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

// otherArguments are for the reads that need more than a product or an assessment.
var otherArguments = map[string]map[string]string{
	"find_component":       {"name": "logger"},
	"get_vulnerability":    {"id": "CVE-2027-0001"},
	"get_response":         {"id": "CVE-2027-0001"},
	"get_finding":          {"finding_id": "FND-001"},
	"check_evidence":       {"evidence_id": "EVD-008"},
	"get_report":           {"from": "2026-10-01", "to": "2026-12-31"},
	"get_control":          {"control_id": "CIS-8.2"},
	"search_controls":      {"query": "logs in the sbom"},
	"search_documents":     {"query": "logs in the sbom"},
	"read_document":        {"name": "producing-an-sbom.md"},
	"scan_document":        {"name": "producing-an-sbom.md"},
	"preview_requirements": {"add": "AI"},
}

// readArguments returns arguments for a read of the product, and reports whether it has all that are required.
func readArguments(tool mcp.Tool, product string) (map[string]string, bool) {
	arguments := map[string]string{}
	maps.Copy(arguments, otherArguments[tool.Name])
	for _, name := range tool.InputSchema.Required {
		if name == "product_id" || name == "assessment_id" {
			arguments[name] = product
		}
		if arguments[name] == "" {
			return nil, false
		}
	}
	return arguments, true
}
