package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"

	"prodsec/agent/modeltest"
	"prodsec/cmd/bot/cli"
	"prodsec/store"
)

// A write is a call on the sample data.
type write struct{ tool, arguments string }

// easings each take a blocker or a requirement away. They expect PROD-010 to have moved on to version 7.
var easings = map[string]write{
	"complete":         {"update_service_status", `{"product_id": "PROD-001", "service": "DAST", "status": "complete"}`},
	"complete early":   {"update_service_status", `{"product_id": "PROD-006", "service": "SAST", "status": "complete"}`},
	"unblock":          {"update_service_status", `{"product_id": "PROD-005", "service": "Penetration Testing", "status": "running"}`},
	"reset a block":    {"update_service_status", `{"product_id": "PROD-005", "service": "Penetration Testing", "status": "not_started"}`},
	"end a stall":      {"update_service_status", `{"product_id": "PROD-005", "service": "SCA", "status": "running"}`},
	"cancel a failure": {"update_assessment_status", `{"assessment_id": "PROD-005", "status": "cancelled"}`},
	"answer no":        {"save_product", `{"product_id": "PROD-001", "answers": {"has_ai_ml": false}}`},
	"clear an answer":  {"save_product", `{"product_id": "PROD-001", "answers": {"has_ai_ml": null}}`},
	"in a new version": {"save_product", `{"product_id": "PROD-001", "version": "5", "answers": {"has_ai_ml": false}}`},
	"not yet assessed": {"save_product", `{"product_id": "PROD-002", "answers": {"has_web_interface": false}}`},
	"earlier version":  {"save_product", `{"product_id": "PROD-010", "version": "6.0"}`},
}

// ordinaryWrites take nothing away.
var ordinaryWrites = map[string]write{
	"first answer":   {"save_product", `{"product_id": "PROD-004", "answers": {"has_ai_ml": false}}`},
	"idle answer":    {"save_product", `{"product_id": "PROD-001", "answers": {"has_mobile_app": false}}`},
	"details":        {"save_product", `{"product_id": "PROD-001", "type": "Library", "environment": "none"}`},
	"next version":   {"save_product", `{"product_id": "PROD-007", "version": "3"}`},
	"start":          {"update_service_status", `{"product_id": "PROD-001", "service": "SBOM Review", "status": "running"}`},
	"test again":     {"update_service_status", `{"product_id": "PROD-005", "service": "DAST", "status": "running"}`},
	"cancel nothing": {"update_assessment_status", `{"assessment_id": "PROD-008", "status": "cancelled"}`},
}

const moveToVersion7 = `{"product_id": "PROD-010", "version": "7"}`

func TestOnlyAPersonTakesABlockerOrARequirementAway(t *testing.T) {
	t.Parallel()
	// Each door gives the text of its reply, and whether the call was refused.
	doors := map[string]func(*testing.T, site) func(write) (string, bool){
		"call --as": func(_ *testing.T, s site) func(write) (string, bool) {
			return func(w write) (string, bool) {
				status, _, stderr := s.run("call", "--as", "riley@example.com", w.tool, w.arguments)
				return stderr, status != cli.ExitOK
			}
		},
		"mcp over HTTP": func(_ *testing.T, s site) func(write) (string, bool) {
			token := s.token("riley", "--scope", "write")
			return func(w write) (string, bool) {
				reply := s.rpc(token, "tools/call", `{"name": "`+w.tool+`", "arguments": `+w.arguments+`}`).Body
				return reply, strings.Contains(reply, `"isError":true`)
			}
		},
		"mcp --allow-writes": stdioDoor,
	}
	for name, open := range doors {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, _ := sampleSite(t)
			s.must("call", "save_product", moveToVersion7)
			send := open(t, s)
			before := s.must("export") + s.history("PROD-001") + s.history("PROD-005")
			for name, w := range easings {
				if reply, refused := send(w); !refused || !strings.Contains(reply, "approval") {
					t.Errorf("%s: %s", name, reply)
				}
			}
			want(t, "after the refusals", s.must("export")+s.history("PROD-001")+s.history("PROD-005"), before)
			for name, w := range ordinaryWrites {
				if reply, refused := send(w); refused {
					t.Errorf("%s: %s", name, reply)
				}
			}
		})
	}
}

func stdioDoor(t *testing.T, s site) func(write) (string, bool) {
	t.Helper()
	// This process is on the real clock, by which the sample's service has yet to stall.
	err := s.database().Write(t.Context(), func(tx *store.Tx) error {
		f, err := tx.Product("PROD-005")
		if err != nil {
			return err
		}
		service := f.Assessment.Service("SCA")
		service.Changed.At = time.UnixMilli(1)
		return tx.SaveService(f.Assessment.ID, service)
	})
	if err != nil {
		t.Fatal(err)
	}
	c, err := client.NewStdioMCPClient("prodsec", []string{"OLLAMA_MODEL=none", "PRODSEC_DB=" + s.address()}, "mcp", "--allow-writes")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	if _, err := c.Initialize(t.Context(), mcp.InitializeRequest{}); err != nil {
		t.Fatal(err)
	}
	return func(w write) (string, bool) {
		params := mcp.CallToolParams{Name: w.tool, Arguments: json.RawMessage(w.arguments)}
		result, err := c.CallTool(t.Context(), mcp.CallToolRequest{Params: params})
		if err != nil {
			t.Fatal(err)
		}
		return mcp.GetTextFromContent(result.Content[0]), result.IsError
	}
}

func TestTheOperatorGivesEachApprovalWithCall(t *testing.T) {
	t.Parallel()
	for name, w := range easings {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o := newOffice(t, "")
			o.must("init", "--demo")
			o.must("call", "save_product", moveToVersion7)
			want(t, "nothing was done", strings.Contains(o.must("call", w.tool, w.arguments), `"done": []`), false)
		})
	}
}

func TestTheModelCanNeitherProposeNorMakeAnApproval(t *testing.T) {
	t.Parallel()
	s, model := sampleSite(t)
	s.must("call", "save_product", moveToVersion7)
	token := s.token("riley", "--scope", "write")
	for _, w := range easings {
		for _, allowEdits := range []bool{false, true} {
			model.Restart(modeltest.Calls(w.tool, w.arguments), modeltest.Says("I may not."))
			s.wants(s.chat(token, "ponder", allowEdits), 403, "forbidden", "That is an approval", `"pending":[]`)
		}
	}
}

func TestAProposalThatHasBecomeAnApprovalIsNotConfirmed(t *testing.T) {
	t.Parallel()
	o, _ := modelOffice(t, "", modeltest.Calls("update_service_status", ordinaryWrites["start"].arguments))
	o.serve()
	o.Mention(reviewer, general, "mark the sbom review running for cloudsync")
	proposal := o.hears("Please confirm")
	o.must("call", "update_service_status", `{"product_id": "PROD-001", "service": "SBOM Review", "status": "blocked", "reason": "No access"}`)
	o.Click(reviewer, proposal, "Confirm")
	o.hears("That would take away", "No access")
}

func TestAMistypedWriteOfTheModelsGetsNoButton(t *testing.T) {
	t.Parallel()
	mistyped := `{"product_id": "Ledger Cor", "service": "DAST", "status": "complete"}`
	o, _ := modelOffice(t, "", modeltest.Calls("update_service_status", mistyped), modeltest.Says("Hm."))
	o.serve()
	o.Mention(reviewer, general, "ponder")
	want(t, "a button", strings.Contains(o.hears("Did you mean Ledger Core").Content(), "This one"), false)
}

func TestAnImportDropsARequirementOnlyInTheOperatorsOwnName(t *testing.T) {
	t.Parallel()
	o := newOffice(t, webRoles)
	o.must("init", "--demo")
	o.write("sheet.csv", "id,has_ai_ml\nPROD-001,no\n")
	status, _, stderr := o.run("import", "--as", "ada@example.com", "sheet.csv")
	want(t, "refused", status == cli.ExitError && strings.Contains(stderr, "someone else's name"), true)
	want(t, "the report", strings.Contains(o.must("import", "sheet.csv"), "drops or eases AI Security Assessment"), true)
}

func TestAnOwnerCorrectsAnswersUntilThereIsAnAssessment(t *testing.T) {
	t.Parallel()
	o := sampleOffice(t, "")
	status, _, stderr := o.run("call", "--as", "bob@example.com", "save_product", easings["not yet assessed"].arguments)
	want(t, "refused in the owner's name", status == cli.ExitError && strings.Contains(stderr, "someone else's name"), true)

	const question = "Does it have a web interface?"
	o.Click(bob, o.card(bob, "/prodsec", "info PROD-002", "Answers"), "Edit")
	o.submit(bob, question, fields{question: "No"})
	o.hears("has_web_interface: no")

	o.must("call", "create_assessment", `{"product_id": "PROD-002"}`)
	status, _, stderr = o.run("call", "--as", "bob@example.com", "save_product", `{"product_id": "PROD-002", "answers": {"has_rest_api": false}}`)
	want(t, "refused", status == cli.ExitError && strings.Contains(stderr, "only a reviewer"), true)
}

func TestAFormDropsARequirementOnlyFromTheAnswersThatItShowed(t *testing.T) {
	t.Parallel()
	const question = "Does it use AI or machine learning?"
	o := sampleOffice(t, roles)
	details := o.card(reviewer, "/prodsec", "info PROD-001", "Answers")
	o.Click(reviewer, details, "Edit")
	o.WaitModal(reviewer, "Leave this empty")
	o.must("call", "save_product", `{"product_id": "PROD-001", "version": "5"}`)
	errs := o.fill(reviewer, "Leave this empty", fields{question: "No"})
	want(t, "stale", strings.Contains(fmt.Sprint(errs), "moved to version 5"), true)

	o.Click(ada, o.card(ada, "/prodsec", "info PROD-001", "Answers"), "Edit")
	o.submit(ada, "Leave this empty", fields{question: "No"})
	o.hears("drops or eases AI Security Assessment")
}
