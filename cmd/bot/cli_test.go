package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"prodsec": offlineMain, "tracker": trackerMain})
}

// TestScripts runs main itself, as a subprocess, through each file of testdata/script.
func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("OLLAMA_MODEL", "none")
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits STATUS ARGS... runs prodsec, and checks its exit status.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				status := 0
				if failure, ok := errors.AsType[*exec.ExitError](ts.Exec("prodsec", args[1:]...)); ok {
					status = failure.ExitCode()
				}
				if strconv.Itoa(status) != args[0] {
					ts.Fatalf("exit status %d", status)
				}
			},
		},
	})
}

func TestMCPOverStdio(t *testing.T) {
	t.Parallel()
	o := scaOffice(t, "")
	o.must("sbom", "add", "PROD-003", "bom.json")
	for flag, offersWrites := range map[string]bool{"--allow-writes=false": false, "--allow-writes": true} {
		c, err := client.NewStdioMCPClient("prodsec", []string{"OLLAMA_MODEL=none", "PRODSEC_DB=" + o.address()}, "mcp", flag)
		if err == nil {
			t.Cleanup(func() { _ = c.Close() })
			_, err = c.Initialize(t.Context(), mcp.InitializeRequest{})
		}
		if err != nil {
			t.Fatal(err)
		}
		listed, err := c.ListTools(t.Context(), mcp.ListToolsRequest{})
		if err != nil {
			t.Fatal(err)
		}
		want(t, "offers save_product", slices.ContainsFunc(listed.Tools, func(tool mcp.Tool) bool { return tool.Name == "save_product" }), offersWrites)
		saved, err := c.CallTool(t.Context(), mcp.CallToolRequest{Params: mcp.CallToolParams{Name: "save_product", Arguments: map[string]string{"name": "New"}}})
		want(t, "the write works", err == nil && !saved.IsError, offersWrites)
		for _, tool := range listed.Tools {
			if *tool.Annotations.ReadOnlyHint {
				checkAgainstOutputSchema(t, c, tool)
			}
		}
	}
}

// Some clients refuse a result that does not fit the schema that the tool declares.
func checkAgainstOutputSchema(t *testing.T, c *client.Client, tool mcp.Tool) {
	t.Helper()
	var declared struct {
		Schema jsonschema.Schema `json:"outputSchema"`
	}
	encoded, _ := json.Marshal(tool)
	if err := json.Unmarshal(encoded, &declared); err != nil || len(declared.Schema.Properties) == 0 {
		t.Fatalf("%s has no output schema: %v", tool.Name, err)
	}
	schema, err := declared.Schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, product := range []string{"PROD-002", "PROD-003", "PROD-005", "PROD-006", "PROD-007"} {
		arguments := map[string]string{}
		for _, name := range tool.InputSchema.Required {
			arguments[name] = cmp.Or(map[string]string{"id": "CVE-2027-0001", "name": "logger", "control_id": "CIS-8.2", "query": "logs in the sbom"}[name], product)
		}
		if strings.HasSuffix(tool.Name, "_document") {
			arguments["name"] = "producing-an-sbom.md"
		}
		if tool.Name == "preview_requirements" {
			arguments["add"] = "AI"
		}
		result, err := c.CallTool(t.Context(), mcp.CallToolRequest{Params: mcp.CallToolParams{Name: tool.Name, Arguments: arguments}})
		if err == nil {
			err = schema.Validate(result.StructuredContent)
		}
		if err != nil {
			t.Errorf("%s on %s: %v", tool.Name, product, err)
		}
	}
}
