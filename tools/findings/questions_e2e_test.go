package findings_test

import (
	"testing"

	. "prodsec/cmd/bot/clitest"
	"prodsec/rules/sarif/sariftest"
)

func TestAskingForARetestAndADecision(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	h.WriteFile("scan.sarif", sariftest.Report(flawA))
	h.MustRun("results", "add", "PROD-002", "SAST", "scan.sarif")
	h.ExpectNotice(Bob, "SAST results")

	h.DirectMessage(Bob, "we have now fixed FND-001, can you retest it?")
	h.Click(Bob, h.Expect("Nothing changes until you submit"), "Open the form")
	h.SubmitForm(Bob, "Note", Fields{"Note": "In build 12"})
	h.Expect("a retest of FND-001")

	h.DirectMessage(Reviewer, "FND-001 looks like a false positive")
	h.Click(Reviewer, h.Expect("FND-001", "reported fixed"), "Decide")
	h.SubmitForm(Reviewer, "Decision", Fields{"Decision": "False positive", "Reason": "A constant"})
	h.Expect("FND-001 as false positive")
}

func TestFindingsByLabel(t *testing.T) {
	t.Parallel()
	h := NewSample(t, Roles)
	h.Call("save_product", `{"product_id": "PROD-003", "labels": {"Tier": "1", "Unit": "Payments"}}`)
	h.Call("save_product", `{"product_id": "PROD-010", "labels": {"Tier": "2", "Unit": "Ledger Core"}}`)
	h.Call("add_finding", `{"product_id": "PROD-003", "service": "DAST", "title": "XSS", "severity": "critical"}`)
	h.Call("add_finding", `{"product_id": "PROD-010", "service": "DAST", "title": "SQLi", "severity": "critical"}`)

	for _, question := range []string{"critical findings in tier 1", "findings in Payments", "Payments findings"} {
		answer := h.MustRun("ask", question)
		WantText(t, question, answer, "in products labelled", "XSS")
		WantNoText(t, question, answer, "SQLi")
	}
	WantText(t, "a product's name comes first", h.MustRun("ask", "Ledger Core findings"), "in Ledger Core")
	for _, question := range []string{"findings in tier 9", "findings that are not in tier 1"} {
		_, answer, _ := h.Run("ask", question)
		WantNoText(t, question, answer, "XSS")
	}
	refusal := h.MustFail("call", "list_findings", `{"product_id": "PROD-010", "label": "Tier=1"}`)
	WantText(t, "a product without the label", refusal, "is not labelled Tier=1")
}
