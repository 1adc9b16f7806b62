package bot_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"prodsec/bot/blockkit"
	"prodsec/bot/slacktest"
	. "prodsec/cmd/bot/clitest"
	"prodsec/tools"
	"prodsec/tools/card"
)

// clickFilled presses a button that opens a form with the arguments, on a reply that the user has just been sent.
func clickFilled(h *Harness, user, form, arguments string) {
	h.TB.Helper()
	button := tools.FilledFormButton("Open", form, card.Request{Arguments: json.RawMessage(arguments)})
	drawn := blockkit.Single(card.Card{Title: "A change", Actions: []card.Action{button}})
	raw, err := json.Marshal(map[string]any{"blocks": drawn.Blocks})
	if err != nil {
		h.TB.Fatal(err)
	}
	reply := h.Slash(user, "/prodsec", "help", "/prodsec new")
	reply.Raw = raw
	h.Click(user, reply, "Open")
}

func submitAsShown(h *Harness, user string, form slacktest.View, values Fields) {
	h.TB.Helper()
	if errs := h.Submit(user, form, values).Errors(); len(errs) > 0 {
		h.TB.Fatalf("the form was refused: %v", errs)
	}
}

func TestFilledFormWritesWhatItWasGivenOnlyOnSubmit(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		form, user, tool string
		// arguments has DAY for a date next week.
		arguments string
		// sent are parts of the call's arguments.
		sent []string
	}{
		{
			"intake", Member, "save_product",
			`{"name": "Atlas", "version": "2", "type": "CLI", "environment": "GCP", "target_date": "DAY",
			  "owners": ["UBOB"], "answers": {"has_rest_api": true, "has_ai_ml": false}}`,
			[]string{`"Atlas"`, `"2"`, `"CLI"`, `"GCP"`, "DAY", "UBOB", `{"has_ai_ml":false,"has_rest_api":true}`},
		},
		{
			"edit", Admin, "save_product",
			`{"product_id": "PROD-002", "version": "2.1", "owners": ["Alice <UALICE>"], "channel": "CGENERAL",
			  "target_date": "DAY"}`,
			[]string{"PROD-002", `"2.1"`, "UALICE", "CGENERAL", "DAY", `"seen"`},
		},
		{
			"answers", Bob, "save_product",
			`{"product_id": "PROD-002", "answers": {"has_ai_ml": true, "has_rest_api": true}}`,
			[]string{`{"has_ai_ml":true,"has_rest_api":true}`, `"seen"`},
		},
		{
			"evidence", Bob, "submit_evidence",
			`{"product_id": "PROD-002", "evidence_type": "Threat model", "url": "https://example.com/t",
			  "expires": "DAY"}`,
			[]string{"threat_model", "https://example.com/t", "DAY"},
		},
		{
			"evidence", Bob, "submit_evidence",
			`{"product_id": "PROD-002", "evidence_type": "test_credentials", "url": "op://Security/Gateway"}`,
			[]string{"test_credentials", "op://Security/Gateway"},
		},
		{
			"waiver", Bob, "request_waiver",
			`{"product_id": "PROD-002", "requirement": "dast", "reason": "No site yet", "expires": "DAY"}`,
			[]string{"DAST", "No site yet", "DAY"},
		},
		{
			"snooze", Reviewer, "snooze_blocker",
			`{"assessment_id": "PROD-003", "about": "threat_model", "until": "DAY"}`,
			[]string{"ASM-002", "threat_model", "DAY"},
		},
		{
			"handover", Admin, "reassign_owner",
			`{"from": "carmen@example.com", "to": "UBOB"}`,
			[]string{"carmen@example.com", "UBOB"},
		},
		{
			"open_assessment", Bob, "create_assessment",
			`{"product_id": "PROD-002", "target_date": "DAY"}`,
			[]string{"PROD-002", "DAY"},
		},
		{
			"assessment_status", Reviewer, "update_assessment_status",
			`{"assessment_id": "PROD-003", "status": "in_progress", "reason": "Kick-off"}`,
			[]string{"ASM-002", "in_progress", "Kick-off", `"seen"`},
		},
		{
			"service_status", Reviewer, "update_service_status",
			`{"product_id": "PROD-001", "service": "penetration testing", "status": "in_progress"}`,
			[]string{"ASM-001", "Penetration Testing", "running", `"seen"`},
		},
		{
			"hand_back_service", Reviewer, "hand_back_service",
			`{"product_id": "PROD-005", "service": "DAST", "reason": "Cookies are secure"}`,
			[]string{"ASM-004", "DAST", "Cookies are secure"},
		},
		{
			"control", Reviewer, "update_control",
			`{"control_id": "8.2", "status": "partial", "owner": "Identity"}`,
			[]string{"CIS-8.2", "partial", "Identity"},
		},
	} {
		t.Run(c.form, func(t *testing.T) {
			t.Parallel()
			h := ServeSample(t, Roles)
			withDay := strings.NewReplacer("DAY", h.DaysAhead(5)).Replace
			clickFilled(h, c.user, c.form, withDay(c.arguments))
			form := h.WaitModal(c.user, "Close\n")
			WantNoText(t, "the form", form.Content(), "Not filled in")
			Want(t, "writes before the submission", len(h.AuditRecords(c.tool)), 0)

			submitAsShown(h, c.user, form, nil)
			records := h.AuditRecords(c.tool)
			Want(t, "writes", len(records), 1)
			WantText(t, "the call", records[0].Arguments, tools.Convert(c.sent, withDay)...)
		})
	}
}

func TestFilledFormSaysWhatItCouldNotTake(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	const arguments = `{"product_id": "PROD-002", "requirement": "Fuzzing", "expires": "soon", "colour": "red",
		"reason": %q}`
	clickFilled(h, Bob, "waiver", fmt.Sprintf(arguments, strings.Repeat("très long ", 300)))
	form := h.WaitModal(Bob, "Request a waiver")
	WantText(t, "the form", form.Content(), "requirement “Fuzzing”", "expires “soon”", "colour “red”",
		"reason. It was too long")

	submitAsShown(h, Bob, form, Fields{"Requirement": "DAST", "Reason": "Later", "Last day": h.DaysAhead(5)})
	WantNoText(t, "the call", h.AuditRecords("request_waiver")[0].Arguments, "colour", "Fuzzing", "soon")

	clickFilled(h, Admin, "edit", `{"product_id": "PROD-002", "owners": ["UALICE", "carmen@example.com"]}`)
	form = h.WaitModal(Admin, "owners “UALICE, carmen@example.com”")
	submitAsShown(h, Admin, form, Fields{"Type": "Hub"})
	WantNoText(t, "the call", h.AuditRecords("save_product")[0].Arguments, "owners")

	clickFilled(h, Member, "intake", `{"product_id": "PROD-002"}`)
	h.WaitModal(Member, "product id “PROD-002”")
	WantNoText(t, "the audit log", fmt.Sprint(h.AuditRecords(tools.BuildFormTool)), "Fuzzing")
}

func TestFilledFormAsksWhichProduct(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	clickFilled(h, Bob, "evidence", `{"evidence_type": "threat_model", "url": "https://example.com/t"}`)
	choices := h.WaitModal(Bob, "Which product is this for?")
	WantNoText(t, "the choices", choices.Content(), "CloudSync")
	h.ClickNear(Bob, choices, "IoT Gateway Hub", "This one")
	submitAsShown(h, Bob, h.WaitModal(Bob, "https://example.com/t"), nil)
	h.WaitModal(Bob, "You submitted")
	WantText(t, "the history", h.History("PROD-002"), "Threat model")

	clickFilled(h, Member, "snooze", `{}`)
	h.WaitModal(Member, "You have no product yet")
}

func TestFilledFormOffersOnlyWhatTheCallerMayDo(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	for _, c := range []struct{ user, form, arguments, refusal string }{
		{Bob, "waiver", `{"product_id": "PROD-001"}`, "Only an owner of CloudSync Pro"},
		{Bob, "edit", `{"product_id": "PROD-002", "owners": ["UALICE"]}`, "Only admins may reassign owners"},
		{Alice, "service_status", `{"product_id": "PROD-001"}`, "Only reviewers"},
		{Bob, "assessment_status", `{"assessment_id": "PROD-002"}`, "Only reviewers"},
		{Member, "control", `{}`, "Only reviewers"},
		{Reviewer, "handover", `{}`, "Only admins"},
		{Reviewer, "service_status", `{"product_id": "PROD-007"}`, "is signed off"},
		{Alice, "open_assessment", `{"product_id": "PROD-001"}`, "already has an open assessment"},
		{Alice, "hand_back_service", `{"product_id": "PROD-001"}`, "No service of CloudSync Pro 4.2 is waiting"},
		{Alice, "carry_evidence", `{"product_id": "PROD-001"}`, "no unexpired evidence"},
	} {
		clickFilled(h, c.user, c.form, c.arguments)
		h.WaitModal(c.user, c.refusal)
	}

	h.Call("save_product", `{"product_id": "PROD-001", "owners": ["riley@example.com"]}`)
	clickFilled(h, Reviewer, "service_status", `{"product_id": "PROD-001", "status": "complete"}`)
	form := h.WaitModal(Reviewer, "status “complete”")
	WantNoText(t, "an owner's form", string(form.Raw), `"Complete"`)
}

func TestFilledFormIsAuthorisedLikeAnyOther(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	const usesAI = "Does it use AI or machine learning?"
	for _, answer := range []string{"false", "null"} {
		clickFilled(h, Alice, "answers", `{"product_id": "PROD-001", "answers": {"has_ai_ml": `+answer+`}}`)
		WantText(t, "the error", h.TryForm(Alice, "Now yes", nil)[usesAI], "only a reviewer")
	}

	clickFilled(h, Reviewer, "service_status", `{"product_id": "PROD-001", "service": "DAST", "status": "complete"}`)
	form := h.WaitModal(Reviewer, "Update a service")
	h.BlockService("PROD-001", "DAST", "The site is down")
	WantText(t, "the error", h.Submit(Reviewer, form, nil).Errors()["Service"], "has changed since")
}

func TestCarryFormListsTheEvidence(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	h.Call("save_product", `{"product_id": "PROD-001", "version": "5"}`)
	clickFilled(h, Reviewer, "carry_evidence", `{"product_id": "PROD-001"}`)
	late := h.WaitModal(Reviewer, "Threat model")
	clickFilled(h, Alice, "carry_evidence", `{"product_id": "PROD-001"}`)
	submitAsShown(h, Alice, h.WaitModal(Alice, "Threat model"), nil)
	h.Expect("CloudSync Pro 5", "Threat model")

	h.Submit(Reviewer, late, nil).Ack()
	h.WaitModal(Reviewer, "no unexpired evidence")
}
