package tools_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"

	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/edit"
	"prodsec/tools/product"
	. "prodsec/tools/toolstest"
)

func TestArgumentsAreValidated(t *testing.T) {
	f := Sample(t)
	const readiness = "check_assessment_readiness"
	for _, c := range []struct{ tool, arguments, want string }{
		{readiness, `{}`, "product_id is required."},
		{readiness, `{"product_id": "  "}`, "product_id is required."},
		{readiness, `{"productid": "x"}`, "did you mean product_id?"},
		{readiness, `{"product_id": 2}`, "product_id must be text."},
		{readiness, `["PROD-001"]`, "must be one JSON object"},
		{readiness, `{"product_id": "` + strings.Repeat("x", 1001) + `"}`, "the limit is 1000."},
		{"list_products", `{"query": "` + strings.Repeat("x", 201) + `"}`, "the limit is 200."},
		{"list_products", `{"limit": 501}`, "limit must be from 0 to 500."},
		{"list_products", `{"offset": 1.5}`, "offset must be a whole number."},
		{"save_product", `{"name": "a\nb"}`, "name must be one line."},
		{"save_product", `{"name": "a\u001b[2J"}`, "control character U+001B"},
		{"save_product", `{"name": "a", "answers": {"has_ai_ml": "maybe"}}`, "it must be yes or no"},
		{
			"update_assessment_status",
			`{"assessment_id": "ASM-001", "status": "complete"}`,
			`status cannot be "complete"`,
		},
	} {
		got := f.Refused(tools.Invalid, Admin, c.tool, c.arguments).Message
		if !strings.Contains(got, c.want) {
			t.Errorf("%s %.60s: got %q, want %q", c.tool, c.arguments, got, c.want)
		}
	}
}

func TestEveryCallIsAudited(t *testing.T) {
	f := Sample(t)
	viaOperator := Bob
	viaOperator.Operator = "root"
	f.Do(Member, "check_assessment_readiness", `{"product_id": "cloudsync pro"}`)
	f.Do(viaOperator, "create_assessment", `{"product_id": "PROD-002"}`)
	f.Refused(tools.Forbidden, Guest, "list_products", `{}`)
	f.Refused(tools.Forbidden, Bob, "create_assessment", `{"product_id": "PROD-001"}`)
	f.Refused(tools.Invalid, Member, "check_assessment_readiness", "{\x00")
	f.Refused(tools.NotFound, Member, "drop_tables", `{}`)

	var got []string
	for _, r := range f.Audit()[1:] {
		got = append(got, card.Sentences(r.Actor.ID(), r.Operator, r.Tool, r.ProductID, string(r.Outcome)))
	}
	want := `member@example.com check_assessment_readiness PROD-001 ok
bob@example.com root create_assessment PROD-002 ok
guest@example.com list_products refused
bob@example.com create_assessment PROD-001 refused
member@example.com check_assessment_readiness refused
member@example.com drop_tables refused`
	if strings.Join(got, "\n") != want {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestFaultChangesNothingAndStaysInTheLog(t *testing.T) {
	for name, fail := range map[string]func() error{
		"error": func() error { return errors.New("/var/secret path") },
		"panic": func() error { panic("/var/secret path") },
	} {
		writeAndFail := func(c *tools.Context, _ struct{}) (struct{}, error) {
			if err := c.SetLastSlot("written", c.Now); err != nil {
				t.Fatal(err)
			}
			return struct{}{}, fail()
		}
		f := Empty(t)
		f.Configure(f.Settings, tools.Define(tools.Tool[struct{}, struct{}]{
			Name:    "broken",
			Class:   tools.Direct,
			Changes: true,
			Run:     writeAndFail,
		}))

		err := f.Gate.Call(f.As(Admin), card.Request{Tool: "broken"}).Err()
		if err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: the caller got %v", name, err)
		}
		err = f.DB.Read(t.Context(), func(tx *store.Tx) error {
			_, err := tx.LastSlot("written")
			return err
		})
		if !errors.Is(err, store.ErrNotFound) {
			t.Errorf("%s: reading the write back gave %v", name, err)
		}
		if log := f.Audit(); len(log) != 1 || log[0].Outcome != store.OutcomeError {
			t.Errorf("%s: the log is %+v", name, log)
		}
	}
}

func TestKeyedWriteHappensOnce(t *testing.T) {
	f := Empty(t)
	who := Member
	who.IdempotencyKey = "job-1"
	first := f.Do(who, "save_product", `{"name": "Once"}`).(edit.Change)
	again := f.Do(who, "save_product", `{"name": "Once"}`).(edit.Change)
	Same(t, "the repeat's product", again.ProductID, first.ProductID)
	Same(t, "products", f.Do(who, "list_products", `{}`).(product.List).Total, 1)
}

func TestMCPHidesAndAuditsWhatIsOutOfReach(t *testing.T) {
	f := Sample(t)
	server := tools.NewServer(f.Gate, "test")
	ctx := f.As(Admin.Within(tools.Read))
	c, err := client.NewInProcessClient(server)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := c.Initialize(ctx, mcp.InitializeRequest{}); err != nil {
		t.Fatal(err)
	}
	listed, err := c.ListTools(ctx, mcp.ListToolsRequest{})
	if err != nil || len(listed.Tools) == 0 {
		t.Fatal(listed, err)
	}
	for _, tool := range listed.Tools {
		if spec, _ := f.Gate.Lookup(tool.Name); spec.Class != tools.Read || !*tool.Annotations.ReadOnlyHint {
			t.Errorf("%s is listed", tool.Name)
		}
	}
	for _, name := range []string{"save_product", "export_products", "no_such_tool"} {
		params := mcp.CallToolParams{Name: name, Arguments: json.RawMessage(`{"name": "x"}`)}
		result, err := c.CallTool(ctx, mcp.CallToolRequest{Params: params})
		log := f.Audit()
		last := log[len(log)-1]
		succeeded := err == nil && !result.IsError
		if succeeded || last.Tool != name || last.Outcome != store.OutcomeRefused {
			t.Errorf("%s: got %+v, audited as %+v", name, result, last)
		}
	}
}
