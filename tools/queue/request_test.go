package queue_test

import (
	"encoding/json"
	"strings"
	"testing"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	. "prodsec/tools/toolstest"
)

func askForHelp(f *Fixture) {
	f.Do(Admin, "request_review", `{"product_id": "PROD-003", "kind": "help"}`)
}

// register adds a product of Bob's that has nothing, and returns its name.
func register(f *Fixture) string {
	f.Do(Admin, "save_product", `{"name": "Kiosk", "version": "1.0", "owners": ["bob@example.com"]}`)
	return "Kiosk"
}

func TestAskingWithNoEvidence(t *testing.T) {
	f := Empty(t)
	product := register(f)
	const ask = `{"product_id": "Kiosk", "kind": "help", "note": "The PIN pad worries us"}`
	f.GoldenForm(Bob, tools.FormRequest{Form: "request_review", About: []string{product}})
	f.GoldenProposal(Bob, "request_review", ask)
	f.GoldenCall(Bob, "request_review", ask)
	f.Refused(tools.Conflict, Bob, "request_review", `{"product_id": "Kiosk"}`)
	Same(t, "due", dueOf(f, store.TaskRequest), "Thu 7 Jan")
	f.GoldenCall(Reviewer, "get_news", gather(t, f, rules.Security), "request")

	seenByAll, err := json.Marshal(f.Do(Member, "get_assessment", `{"assessment_id": "Kiosk"}`))
	if err != nil {
		t.Fatal(err)
	}
	Same(t, "a member sees the note", strings.Contains(string(seenByAll), "PIN pad"), false)

	const reply = `{"assessment_id": "Kiosk", "reply": "Start with a threat model"}`
	f.GoldenForm(Reviewer, tools.FormRequest{Form: "close_request", About: []string{product}})
	f.GoldenProposal(Reviewer, "close_request", reply)
	f.GoldenCall(Reviewer, "close_request", reply)
	f.Refused(tools.Conflict, Reviewer, "close_request", reply)
	Same(t, "afterwards", dueOf(f, store.TaskRequest), "")
	f.GoldenCall(Bob, "get_news", gather(t, f, rules.Team), "answered")
}

func TestATeamThatOpensAnAssessmentInSlackAsksForAReview(t *testing.T) {
	f := Empty(t)
	register(f)
	form := f.Do(Bob, tools.BuildFormTool, `{"form": "open_assessment", "about": ["Kiosk"]}`).(card.Form)
	f.Do(Bob, form.Tool, string(form.Request().Arguments))
	Same(t, "due", dueOf(f, store.TaskRequest), "Thu 7 Jan")
}

func TestASignedOffVersionCanAskOnlyForHelp(t *testing.T) {
	f := Sample(t)
	f.Do(Reviewer, "sign_off_assessment", `{"assessment_id": "PROD-010"}`)
	f.Refused(tools.Conflict, Admin, "request_review", `{"product_id": "PROD-010"}`)
	f.Do(Admin, "request_review", `{"product_id": "PROD-010", "kind": "help"}`)
	Same(t, "due", dueOf(f, store.TaskRequest), "Thu 7 Jan")
	Same(t, "stage", f.Readiness("PROD-010").Stage, rules.StageSignedOff)

	f.Do(Reviewer, "close_request", `{"assessment_id": "PROD-010"}`)
	Same(t, "afterwards", f.Readiness("PROD-010").ReviewDue.IsZero(), true)
}
