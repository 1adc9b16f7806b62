package response_test

import (
	"testing"
	"testing/synctest"

	"prodsec/cmd/bot/clitest"
	"prodsec/rules"
	"prodsec/tools"
	. "prodsec/tools/toolstest"
)

const byMonthEnd = `{"id": "` + cve + `", "due": "2027-01-29", "note": "The fix came late"}`

func TestANewDateDecidesWhatIsOverdue(t *testing.T) {
	t.Parallel()
	f := toldAtlas(t)
	f.Do(Alice, "answer_fix_request", claimsFix)
	f.Advance(5 * rules.Day)
	f.check("after the first date", "Atlas overdue")

	f.GoldenForm(Reviewer, tools.FormRequest{Form: "set_fix_date", Topic: cve})
	f.GoldenProposal(Reviewer, "set_fix_date", byMonthEnd)
	f.GoldenCall(Reviewer, "set_fix_date", byMonthEnd)
	f.check("with the new date", "Atlas answered")
	f.Advance(21 * rules.Day)
	f.check("after the new date", "Atlas overdue")

	f.triage("Atlas", "not_affected", "")
	f.Refused(tools.Conflict, Reviewer, "set_fix_date", `{"id": "`+cve+`", "due": "2027-03-01"}`)
}

func TestAnswersAndNewDatesInPlainWords(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		const reviewer, alice = clitest.Reviewer, clitest.Alice
		h := clitest.NewSampleWithAdvisories(t, "")
		h.MustRun("sbom", "add", "PROD-001", "bom.json")
		h.MustRun("sbom", "add", "PROD-002", "bom.json")
		h.Call("tell_owners", `{"id": "`+cve+`", "due": "`+h.DaysAhead(3)+`", "products": "all"}`)
		h.Serve()
		h.ExpectNotice(alice, "Please fix")
		h.ExpectNotice(clitest.Bob, "Please fix")

		h.Mention(alice, clitest.General, "we're busy patching "+cve)
		h.Click(alice, h.Expect("Answer the reviewers"), "Open the form")
		h.SubmitForm(alice, "It counts as fixed", clitest.Fields{"Answer": "We are fixing it"})
		h.Expect("Answer noted", "CloudSync Pro")

		for _, outcome := range []string{"owners of 1 product", "the date already"} {
			h.Mention(reviewer, clitest.General, "extend the deadline of "+cve+" for CloudSync Pro")
			h.Click(reviewer, h.Expect("Change the fix date"), "Open the form")
			h.SubmitForm(reviewer, "the new date", clitest.Fields{"Fix by": h.DaysAhead(9), "Note": "One more week"})
			h.Expect(outcome)
		}
		h.Settle()
		clitest.Want(t, "messages with the new date", h.CountPosts("Please fix", "One more week"), 1)
	})
}
