package sca_test

import (
	"strings"
	"testing"
	"testing/synctest"

	. "prodsec/cmd/bot/clitest"
)

func TestFromADroppedSBOMToItsTriage(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testFromADroppedSBOMToItsTriage)
}

func testFromADroppedSBOMToItsTriage(t *testing.T) {
	h := NewSampleWithAdvisories(t, "")
	h.Serve()
	h.Mention(Alice, General, "", h.Upload("build.cdx.json", FlawedSBOM))
	h.Click(Alice, h.Expect("Which evidence", "SBOM"), "Submit")
	scan := h.Expect("2 known vulnerabilities", "CVE-2027-0001", "fixed in 2.17.1", "blocks sign-off", "Not assessed")
	Want(t, "audience", scan.OnlyFor, Alice)
	Want(t, "live tokens", len(scan.Live()), 0)

	h.Mention(Reviewer, General, "who ships logger below 2.17.1?")
	found := h.Expect("1 product with logger below 2.17.1", "Alice Chen", "2.14.1", "not reviewed yet")
	Want(t, "audience", found.OnlyFor, Reviewer)

	h.Mention(Member, General, "is cloudsync ready?")
	public := h.Expect("1 blocking vulnerability")
	h.Click(Member, public, "Show them")
	h.Expect("Only an owner")

	h.Click(Reviewer, public, "Show them")
	h.Click(Reviewer, h.Expect("Blocking sign-off", "CVE-2027-0001"), "Triage")
	decision := Fields{"Decision": "Accept the risk until a date", "Reason": "Behind the gateway"}
	Want(t, "errors without a date", len(h.TryForm(Reviewer, "CVE-2027-0001 in logger", decision)), 1)
	decision["Last day"] = h.DaysAhead(10)
	h.SubmitForm(Reviewer, "CVE-2027-0001 in logger", decision)
	h.Expect("Triaged", "0 still blocking")
	h.ExpectNotice(Alice, "marked CVE-2027-0001 in logger 2.14.1 as accepted until")

	for arguments, reply := range map[string]string{
		"sbom cloudsync":           "First to deal with",
		"vulnerabilities PROD-001": "Most urgent first",
		"component logger 3":       "logger below 3",
		"cve-2027-0002":            "in 1 product",
	} {
		h.Command(Alice, General, "/prodsec", arguments)
		h.Expect(reply)
	}

	for _, m := range h.Settle() {
		if m.OnlyFor == "" && m.Channel == General && strings.Contains(m.Content(), "logger") {
			t.Error("in public:", m.Content())
		}
	}
}

func TestVEXIsAcceptedFromTheQueue(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testVEXIsAcceptedFromTheQueue)
}

func testVEXIsAcceptedFromTheQueue(t *testing.T) {
	h := NewSampleWithAdvisories(t, "")
	h.MustRun("sbom", "add", "PROD-001", "bom.json")
	h.AcceptEvidence("EVD-022")
	h.Serve()

	const vex = `{
		"@context": "https://openvex.dev/ns",
		"statements": [{"vulnerability": "CVE-2027-0001", "products": ["CloudSync Pro"], "status": "fixed"}]
	}`
	h.DirectMessage(Alice, "VEX for PROD-001", h.Upload("v.json", vex))
	const effect = "would decide 1 finding, 1 of them blocking"
	h.Expect("You submitted VEX", effect)
	h.Click(Reviewer, h.ExpectNotice(Reviewer, effect), "Accept")
	h.Expect("You decided 1 of the findings")
	WantNoText(t, "blocks", h.MustRun("readiness", "PROD-001"), "blocking")
}
