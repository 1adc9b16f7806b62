package cli_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"prodsec/agent/modeltest"
	"prodsec/cmd/bot/cli"
	. "prodsec/cmd/bot/clitest"
	"prodsec/store"
	"prodsec/tools/card"
)

// A sampleWrite is a call on the sample data.
type sampleWrite struct{ tool, arguments string }

func setService(product, service, status string) sampleWrite {
	arguments := fmt.Sprintf(`{"product_id": %q, "service": %q, "status": %q}`, product, service, status)
	return sampleWrite{"update_service_status", arguments}
}

// approvals each take a blocker or a requirement away. They expect PROD-010 to have moved on to version 7.
var approvals = map[string]sampleWrite{
	"complete":         setService("PROD-001", "DAST", "complete"),
	"complete early":   setService("PROD-006", "SAST", "complete"),
	"unblock":          setService("PROD-005", "Penetration Testing", "running"),
	"reset a block":    setService("PROD-005", "Penetration Testing", "not_started"),
	"end a stall":      setService("PROD-005", "SCA", "running"),
	"cancel a failure": {"update_assessment_status", `{"assessment_id": "PROD-005", "status": "cancelled"}`},
	"answer no":        {"save_product", `{"product_id": "PROD-001", "answers": {"has_ai_ml": false}}`},
	"clear an answer":  {"save_product", `{"product_id": "PROD-001", "answers": {"has_ai_ml": null}}`},
	"in a new version": {"save_product", `{"product_id": "PROD-001", "version": "5", "answers": {"has_ai_ml": false}}`},
	"not yet assessed": {"save_product", `{"product_id": "PROD-002", "answers": {"has_web_interface": false}}`},
	"earlier version":  {"save_product", `{"product_id": "PROD-010", "version": "6.0"}`},
}

// ordinaryWrites take nothing away.
var ordinaryWrites = map[string]sampleWrite{
	"first answer":   {"save_product", `{"product_id": "PROD-004", "answers": {"has_ai_ml": false}}`},
	"idle answer":    {"save_product", `{"product_id": "PROD-001", "answers": {"has_mobile_app": false}}`},
	"details":        {"save_product", `{"product_id": "PROD-001", "type": "Library", "environment": "none"}`},
	"next version":   {"save_product", `{"product_id": "PROD-007", "version": "3"}`},
	"start":          setService("PROD-001", "SBOM Review", "running"),
	"test again":     setService("PROD-005", "DAST", "running"),
	"cancel nothing": {"update_assessment_status", `{"assessment_id": "PROD-008", "status": "cancelled"}`},
}

const moveToVersion7 = `{"product_id": "PROD-010", "version": "7"}`

// A sendFunc sends a write through one door, as a reviewer or the operator, and returns the text of the reply.
type sendFunc func(sampleWrite) (reply string, refused bool)

func TestOnlyAPersonTakesABlockerOrARequirementAway(t *testing.T) {
	t.Parallel()
	for name, open := range map[string]func(*testing.T, API) sendFunc{
		"call --as":          openCallAs,
		"mcp over HTTP":      openMCPOverHTTP,
		"mcp --allow-writes": openMCPOverStdio,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			api, _ := ServeSampleAPI(t)
			api.Call("save_product", moveToVersion7)
			send := open(t, api)
			state := func() string { return api.MustRun("export") + api.History("PROD-001") + api.History("PROD-005") }

			before := state()
			for name, w := range approvals {
				reply, refused := send(w)
				Want(t, name+" is refused", refused, true)
				WantText(t, name, reply, "approval")
			}
			Want(t, "after the refusals", state(), before)

			for name, w := range ordinaryWrites {
				if reply, refused := send(w); refused {
					t.Errorf("%s: %s", name, reply)
				}
			}
		})
	}
}

func openCallAs(_ *testing.T, api API) sendFunc {
	return func(w sampleWrite) (string, bool) {
		status, _, stderr := api.Run("call", "--as", "riley@example.com", w.tool, w.arguments)
		return stderr, status != cli.ExitOK
	}
}

func openMCPOverHTTP(t *testing.T, api API) sendFunc {
	t.Helper()
	token := api.NewToken("riley", "--scope", "write")
	return func(w sampleWrite) (string, bool) {
		reply := api.CallMCP(token, w.tool, w.arguments).Body
		return reply, strings.Contains(reply, `"isError":true`)
	}
}

func openMCPOverStdio(t *testing.T, api API) sendFunc {
	t.Helper()
	// This process is on the real clock, by which the sample's service has yet to stall.
	err := api.DB().Write(t.Context(), func(tx *store.Tx) error {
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

	c := api.StartMCP("--allow-writes")
	return func(w sampleWrite) (string, bool) {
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
	for name, w := range approvals {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := NewSample(t, "")
			h.Call("save_product", moveToVersion7)
			WantNoText(t, "nothing was done", h.Call(w.tool, w.arguments), `"done": []`)
		})
	}
}

// inWords asks for a write, or for one like it, so that the model is offered its tool.
func inWords(w sampleWrite) string {
	given := card.Request{Arguments: []byte(w.arguments)}.Strings()
	switch {
	case w.tool == "update_service_status":
		return fmt.Sprintf("mark %s %s on %s", given["service"], card.Words(given["status"]), given["product_id"])
	case w.tool == "update_assessment_status":
		return "cancel the assessment of " + given["assessment_id"]
	case strings.Contains(w.arguments, "has_web_interface"):
		return "record that " + given["product_id"] + " has no web interface"
	case strings.Contains(w.arguments, "null"):
		return "bump " + given["product_id"] + " to its next version"
	case given["version"] == "":
		return "record that " + given["product_id"] + " does not use AI"
	case !strings.Contains(w.arguments, "has_ai_ml"):
		return "change " + given["product_id"] + " to version " + given["version"]
	default:
		return "change " + given["product_id"] + " to version " + given["version"] + " with no AI"
	}
}

func TestTheModelCanNeitherProposeNorMakeAnApproval(t *testing.T) {
	t.Parallel()
	api, model := ServeSampleAPI(t)
	api.Call("save_product", moveToVersion7)
	token := api.NewToken("riley", "--scope", "write")
	for _, w := range approvals {
		request := inWords(w)
		for _, allowEdits := range []bool{false, true} {
			model.Restart(modeltest.Calls(w.tool, w.arguments))
			api.PostChat(token, request, allowEdits).Want(403, "forbidden", "That is an approval", `"pending":[]`)
		}
	}
}

func TestAnImportDropsARequirementOnlyInTheOperatorsOwnName(t *testing.T) {
	t.Parallel()
	h := NewSample(t, HTTPSettings)
	h.WriteFile("sheet.csv", "id,has_ai_ml\nPROD-001,no\n")
	WantText(t, "the refusal", h.MustFail("import", "--as", "ada@example.com", "sheet.csv"), "someone else's name")
	WantText(t, "the report", h.MustRun("import", "sheet.csv"), "drops or eases AI Security Assessment")
}

func TestAnOwnerCorrectsAnswersUntilThereIsAnAssessment(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, "")
	refusalOf := func(arguments string) string {
		return h.MustFail("call", "--as", "bob@example.com", "save_product", arguments)
	}
	WantText(t, "in the owner's name", refusalOf(approvals["not yet assessed"].arguments), "someone else's name")

	const question = "Does it have a web interface?"
	h.Click(Bob, h.Slash(Bob, "/prodsec", "info PROD-002", "Answers"), "Edit")
	h.SubmitForm(Bob, question, Fields{question: "No"})
	h.Expect("has_web_interface: no")

	h.Call("create_assessment", `{"product_id": "PROD-002"}`)
	const dropAPI = `{"product_id": "PROD-002", "answers": {"has_rest_api": false}}`
	WantText(t, "once it is assessed", refusalOf(dropAPI), "only a reviewer")
}

func TestAFormDropsARequirementOnlyFromTheAnswersThatItShowed(t *testing.T) {
	t.Parallel()
	const question = "Does it use AI or machine learning?"
	h := ServeSample(t, Roles)
	details := h.Slash(Reviewer, "/prodsec", "info PROD-001", "Answers")
	h.Click(Reviewer, details, "Edit")
	h.WaitModal(Reviewer, "Leave this empty")
	h.Call("save_product", `{"product_id": "PROD-001", "version": "5"}`)
	errs := h.TryForm(Reviewer, "Leave this empty", Fields{question: "No"})
	WantText(t, "stale", fmt.Sprint(errs), "moved to version 5")

	h.Click(Admin, h.Slash(Admin, "/prodsec", "info PROD-001", "Answers"), "Edit")
	h.SubmitForm(Admin, "Leave this empty", Fields{question: "No"})
	h.Expect("drops or eases AI Security Assessment")
}
