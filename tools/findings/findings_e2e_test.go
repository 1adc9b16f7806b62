package findings_test

import (
	"fmt"
	"strings"
	"testing"

	"prodsec/bot/slacktest"
	. "prodsec/cmd/bot/clitest"
	"prodsec/rules"
)

func TestFindingFromTheTesterToTheRetestInSlack(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	h.Click(Reviewer, h.Slash(Reviewer, "/readiness", "PROD-002"), "Findings")
	h.Click(Reviewer, h.ExpectPrivate(Reviewer, "No open findings"), "Add a finding")
	h.SubmitForm(Reviewer, "Found by", Fields{"Found by": "DAST", "Title": "<!channel> XSS", "Severity": "high"})
	h.Expect("You added the high finding", "1 blocking test finding")

	h.ExpectNotice(Bob, "added the high finding")
	h.Click(Bob, h.Slash(Bob, "/prodsec", "findings", "FND-001"), "It is fixed")
	h.SubmitForm(Bob, "Ask for a retest", Fields{"Note": "In build 12"})
	h.Expect("You asked for a retest of FND-001")

	h.Click(Reviewer, h.ExpectNotice(Reviewer, "Retest 1 finding"), "Show them")
	h.Click(Reviewer, h.Expect("reported fixed"), "Decide")
	h.SubmitForm(Reviewer, "Decision", Fields{"Decision": "Fixed", "Reason": "It is escaped now"})
	h.Expect("You marked FND-001 as fixed")
	h.ExpectNotice(Bob, "marked FND-001 as fixed")
}

func TestSheetOfThousandsIsOneMessageAndOneDecision(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	var sheet strings.Builder
	sheet.WriteString("title,severity,location,category\n")
	for i := range 2000 {
		fmt.Fprintf(&sheet, "Stored XSS,high,/page/%d,XSS\n", i)
	}
	file := h.AddFile(slacktest.File{Name: "pentest.csv", Content: []byte(sheet.String())})

	h.Click(Reviewer, h.Slash(Reviewer, "/readiness", "PROD-002"), "Findings")
	h.Click(Reviewer, h.Expect("No open findings"), "Add from a spreadsheet")
	h.SubmitForm(Reviewer, "Spreadsheet", Fields{"Found by": "DAST", "Spreadsheet": file.ID})
	imported := h.Expect("2,000 created")
	h.ExpectNotice(Bob, "added 2,000 findings to DAST")
	Want(t, "messages about it", h.CountPosts("added 2,000 findings"), 1)

	h.Click(Reviewer, imported, "Show the findings")
	h.Click(Reviewer, h.Expect("2,000 open findings"), "Decide all 2,000")
	h.SubmitForm(
		Reviewer,
		"2,000 high findings of XSS",
		Fields{"Decision": "False positive", "Reason": "It is escaped"},
	)
	h.Expect("You marked 2,000 findings of XSS")
}

func TestTestersSecretIsStoredNowhere(t *testing.T) {
	t.Parallel()
	h := NewSample(t, "")
	const key, password, loose = "AKIA" + "Q3EGRZ7XK2MWP4TB", "Xk9#mQ2vL7pw", "Zr7!qW3nB8ty"
	h.WriteFile("pentest.csv", "title,severity,details\n"+
		"The key "+key+" is in the app,high,\n"+
		"A weak login,high,It has password="+password+"\n"+
		"Default credentials "+loose+",low,\n")
	WantText(
		t,
		"a dry run",
		h.MustRun("findings", "import", "PROD-010", "DAST", "pentest.csv", "--dry-run"),
		"3 created",
	)
	WantText(t, "the import", h.MustRun("findings", "import", "PROD-010", "DAST", "pentest.csv"), "3 created")
	WantText(t, "the list", h.MustRun("findings", "list", "PROD-010"), "The key [secret] is in the app")

	h.WriteFile("headless.csv", "The key "+key+",high\n")
	WantText(t, "the refusal", h.MustFail("findings", "import", "PROD-010", "DAST", "headless.csv"), "no column")
	typed := `{"product_id": "PROD-010", "service": "DAST", "severity": "low", "title": "` + key + `"}`
	WantText(t, "the refusal", h.MustFail("call", "add_finding", typed), "looks like a password or a key")
	WantNoText(t, "the database", h.DBBytes(), key, password, loose)
}

func TestSignOffFreezesFindingsAndSurvivesARedaction(t *testing.T) {
	t.Parallel()
	h := NewSample(t, "")
	h.WriteFile("pentest.csv", "title,severity,details\nPat Private's <b>page</b>,high,Ask Pat Private\nNo HSTS,low,\n")
	h.MustRun("findings", "import", "PROD-010", "DAST", "pentest.csv")
	WantText(t, "the bundle", h.Bundle("PROD-010")["report.html"], "2 open", "&lt;b&gt;page")
	h.Call("decide_finding", `{
		"finding_id": "FND-001", "decision": "accepted", "until": "2027-02-01", "reason": "Pat Private agrees"
	}`)
	h.Call("sign_off_assessment", `{"assessment_id": "PROD-010"}`)
	before := h.Bundle("PROD-010")
	WantText(t, "the report", before["report.html"], "1 open, 1 accepted", "Pat Private agrees", "fixed by 2027-05-04")

	h.Advance(200 * rules.Day)
	h.Call("decide_finding", `{"finding_id": "FND-002", "decision": "fixed", "reason": "It is set"}`)
	WantText(t, "today", h.Readiness("PROD-010"), "1 overdue test finding")
	Want(t, "the sign-off", h.Bundle("PROD-010")["sign-offs/SGN-002.json"], before["sign-offs/SGN-002.json"])
	Want(t, "it replays", h.Verify().OK, true)

	status, _, stderr := h.RunWithInput("Pat Private", "audit", "redact", "--reason", "A name")
	Want(t, "the redaction: "+stderr, status, 0)
	WantNoText(t, "the database", h.DBBytes(), "Pat Private")
	WantText(t, "the finding", h.Call("get_finding", `{"finding_id": "FND-001"}`), "[redacted] agrees")
	Want(t, "it still replays", h.Verify().OK, true)
}
