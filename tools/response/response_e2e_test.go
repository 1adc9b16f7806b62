package response_test

import (
	"testing"
	"testing/synctest"

	. "prodsec/cmd/bot/clitest"
)

func TestFromAVulnerabilityToItsOwnersAnswers(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testFromAVulnerabilityToItsOwnersAnswers)
}

func testFromAVulnerabilityToItsOwnersAnswers(t *testing.T) {
	h := NewSampleWithAdvisories(t, "")
	h.Call("save_product", `{"product_id": "PROD-010", "owners": ["`+Bob+`"]}`) // PROD-002 has his address
	for _, product := range []string{"PROD-001", "PROD-002", "PROD-010"} {
		h.MustRun("sbom", "add", product, "bom.json")
	}
	h.Serve()

	h.Command(Reviewer, General, "/prodsec", cve)
	vulnerability := h.Expect("in 3 products")
	h.Click(Reviewer, vulnerability, "Tell the owners")
	h.SubmitForm(Reviewer, "Each owner gets one message", Fields{"Fix by": h.DaysAhead(3), "Note": "Upgrade today"})
	h.Expect("I am asking", "3 products")
	h.ExpectNotice(Alice, "Please fix "+cve+" in CloudSync Pro", "Upgrade today")
	request := h.ExpectNotice(Bob, "Please fix "+cve+" in 2 products", "fixed in 2.17.1")
	WantNoText(t, "Bob's message", request.Content(), "CloudSync")

	h.Click(Reviewer, vulnerability, "Tell the owners")
	h.SubmitForm(Reviewer, "Each owner gets one message", Fields{"Fix by": h.DaysAhead(3)})
	h.Expect("nobody new to tell")

	h.Click(Bob, request, "Answer")
	h.SubmitForm(Bob, "It counts as fixed", Fields{"Answer": "We are fixing it", "Note": "By noon"})
	h.Expect("Answer noted")

	h.OpenHome(Reviewer)
	h.Click(Reviewer, h.WaitHome(Reviewer, "3 products told · 2 answered"), "Who has fixed it")
	progress := h.WaitModal(Reviewer, "0 fixed, 3 to fix")
	WantText(t, "the card", progress.Content(), "No answer yet · 1", "By noon")
	h.Settle()
	Want(t, "requests", h.CountPosts("Please fix"), 2)
}

func TestVEXFromTheCommandLineAndFromSlack(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testVEXFromTheCommandLineAndFromSlack)
}

func testVEXFromTheCommandLineAndFromSlack(t *testing.T) {
	h := NewSampleWithAdvisories(t, "")
	h.MustRun("sbom", "add", "PROD-001", "bom.json")
	WantText(t, "with no decision", h.MustFail("vex", "export", "PROD-001"), "No reviewer has decided")
	h.Call("triage_vulnerability", `{"product_id": "PROD-001", "id": "`+cve+`", "decision": "fixed", "reason": "x"}`)
	WantText(t, "the file", h.MustRun("vex", "export", "PROD-001", "--version", "4.2"), `"status": "fixed"`, oldLogger)
	WantText(t, "another version", h.MustFail("vex", "export", "PROD-001", "--version", "9"), "has no version 9")

	h.Serve()
	h.Command(Alice, General, "/prodsec", "vulnerabilities PROD-001")
	h.Click(Alice, h.Expect("Most urgent first"), "VEX for customers")
	Want(t, "the file's channel", h.ExpectFile().Channel, h.DM(Alice))
}
