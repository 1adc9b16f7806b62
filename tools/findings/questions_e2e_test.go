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
