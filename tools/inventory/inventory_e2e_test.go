package inventory_test

import (
	"testing"

	. "prodsec/cmd/bot/clitest"
	"prodsec/tools"
)

func TestTheGateIsClosedOnEveryRoute(t *testing.T) {
	t.Parallel()
	for tool, arguments := range map[string]string{
		"retire_product": `{"product_id": "PROD-010", "reason": "Shut down"}`,
		"merge_products": `{"from": "PROD-010", "into": "PROD-007"}`,
	} {
		h := NewSample(t, HTTPSettings).WithoutSlack()
		h.Call("sign_off_assessment", `{"assessment_id": "PROD-010"}`)
		token := h.NewPipelineToken("PROD-010")
		api := h.ServeAPI()
		const routes = "/v1/products/PROD-010/"
		api.Request(token, "GET "+routes+"readiness?require=sign_off", "").Want(200, "")

		h.Call(tool, arguments)
		for _, query := range []string{"", "?require=ready", "?require=sign_off", "?require=sign_off&version=6.0"} {
			api.Request(token, "GET "+routes+"readiness"+query, "").Want(409, "retired", `"NOT READY"`)
		}
		api.Request(token, "POST "+routes+"evidence?type=threat_model&version=7", "A model").Want(409, "conflict")
		for _, command := range []string{"gate", "readiness"} {
			status, _, _ := h.Run(command, "Route Planner")
			Want(t, "the exit status of "+command+" after "+tool, status, 1)
		}
		h.MustRun("gate", "Status Beacon")

		WantText(t, "the bundle", h.Bundle("PROD-010")["report.html"], "Route Planner")
		h.Verify()
		h.Call("restore_product", `{"product_id": "PROD-010"}`)
		api.Request(token, "GET "+routes+"readiness?require=sign_off", "").Want(200, "")
	}
}

func TestAnImportPassesOverRetiredProducts(t *testing.T) {
	t.Parallel()
	h := NewSample(t, Roles)
	h.Call("retire_product", `{"product_id": "PROD-003", "reason": "Shut down"}`)
	h.Call("merge_products", `{"from": "PROD-009", "into": "PROD-002"}`)
	h.WriteFile("products.csv", "ID,Name,Version\n,payflow-checkout,9\nPROD-009,Badge Reader,3\n,Newcomer,1\n")

	out := h.MustRun("import", "products.csv")
	WantText(t, "the report", out, "1 created, 0 updated", "(PROD-003) is retired", "merged into PROD-002")
	after := Decode[tools.ProductVersion](t, h.Call("get_product_info", `{"product_id": "PROD-003"}`))
	Want(t, "retired", after.Retired, true)
	Want(t, "its version", after.Version, "7.1")
}

func TestRetireAndRestoreInSlack(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	details := h.Slash(Reviewer, "/prodsec", "who owns IoT Gateway Hub?", "Bob Martinez")
	h.Click(Reviewer, details, "Retire")
	h.SubmitForm(Reviewer, "Reason", Fields{"Reason": "The factory has closed"})
	retired := h.Expect("RETIRED", "IoT Gateway Hub")
	h.ExpectNotice(Bob, "retired IoT Gateway Hub", "The factory has closed")

	h.Click(Reviewer, retired, "Restore")
	h.SubmitForm(Reviewer, "returns to the queues", Fields{})
	h.Expect("You restored IoT Gateway Hub")
}

func TestMergeInSlack(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	offer := h.Slash(Reviewer, "/prodsec", "merge IoT Gateway Hub into CloudSync Pro", "Merge two products")
	h.Click(Reviewer, offer, "Open the form")
	h.SubmitForm(Reviewer, "IoT Gateway Hub", Fields{})
	preview := h.Expect("Merge IoT Gateway Hub into CloudSync Pro?", "has_embedded_firmware: yes")
	h.Click(Reviewer, preview, "Merge")
	h.Expect("You merged IoT Gateway Hub (PROD-002) into CloudSync Pro (PROD-001)")
}

func TestPlainWordsLeadToEachForm(t *testing.T) {
	t.Parallel()
	h := NewSample(t, Roles)
	for question, form := range map[string]string{
		"we shut down Ledger Core, can you retire it": "retire_product",
		"bring Badge Reader back":                     "restore_product",
		"Route Planner is a duplicate of Ledger Core": "merge",
		"add dana@example.com to Ledger Core":         "add_owner",
		"can I be an owner of Ledger Core":            "request_ownership",
		"I sent the wrong threat model for PayFlow":   "retract",
		"retract EVD-008":                             "retract",
	} {
		_, out, _ := h.Run("ask", "--json", question)
		answer := Decode[struct{ Choices []struct{ Form string } }](t, out)
		if len(answer.Choices) == 0 || answer.Choices[0].Form != form {
			t.Errorf("%s: got %s, want the form %s", question, out, form)
		}
	}
}

func TestAMemberIsToldWhoMayRetire(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	for _, question := range []string{"retire IoT Gateway Hub", "restore Badge Reader"} {
		h.Slash(Bob, "/prodsec", question, "Only reviewers may do that")
	}
}
