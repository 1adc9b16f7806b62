package queue_test

import (
	"testing"
	"testing/synctest"
	"time"

	"prodsec/bot/slacktest"
	"prodsec/cmd/bot/clitest"
	"prodsec/rules"
)

const carolID = "UCAROL"

var carolInSlack = slacktest.User{ID: carolID, Name: "Carol Novak", Email: "carol@example.com"}

// withCarol returns the sample, in a workspace that has a second reviewer.
func withCarol(t *testing.T) *clitest.Harness {
	t.Helper()
	h := clitest.NewSample(t, clitest.Roles)
	h.AddUser(carolInSlack)
	h.SetGroup("SREVIEWERS", clitest.Reviewer, carolID)
	return h
}

// directMessages lets the notices be gathered, and counts those to the user that have the texts.
func directMessages(h *clitest.Harness, user string, texts ...string) int {
	time.Sleep(3 * time.Minute)
	return clitest.CountFunc(h.Settle(), func(m slacktest.Message) bool {
		return m.Channel == h.DM(user) && clitest.HasAll(m.Content(), texts...)
	})
}

func bobSubmits(h *clitest.Harness, evidenceType string) {
	h.CallAs("bob", "submit_evidence", `{"product_id": "PROD-002", "evidence_type": "`+evidenceType+`", "text": "New"}`)
}

func giveHubToCarol(h *clitest.Harness) {
	h.Call("create_assessment", `{"product_id": "PROD-002"}`)
	h.Call("assign_assessment", `{"assessment_id": "PROD-002", "to": "carol@example.com"}`)
}

func TestTakingAndHandingOnInSlack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := withCarol(t)
		h.Serve()
		bobSubmits(h, "threat_model")
		h.ExpectNotice(carolID, "IoT Gateway Hub", "due Thu 7 Jan")
		h.Click(clitest.Reviewer, h.ExpectNotice(clitest.Reviewer, "IoT Gateway Hub"), "Take it")
		card := h.Expect("took ASM-", "Riley Okafor")

		bobSubmits(h, "architecture_diagram")
		clitest.Want(t, "to the assignee", directMessages(h, clitest.Reviewer, "for you to review", "Architecture"), 1)
		clitest.Want(t, "to the other reviewer", directMessages(h, carolID), 1)

		h.Click(clitest.Reviewer, card, "Hand on")
		refused := h.TryForm(clitest.Reviewer, "has it now", clitest.Fields{"Reviewer": clitest.Member})
		clitest.WantText(t, "a member", refused["Reviewer"], "Mo Member is not a reviewer")
		h.SubmitForm(clitest.Reviewer, "has it now", clitest.Fields{"Reviewer": carolID})
		clitest.Want(t, "handed", directMessages(h, carolID, "Riley Okafor has assigned", "IoT Gateway Hub"), 1)
		clitest.Want(t, "in all", directMessages(h, carolID), 2)
		h.Slash(clitest.Bob, "/readiness", "PROD-002", "Carol Novak", "Expect security's next step by Thu 7 Jan")
	})
}

func TestTheNewsOfALeaverGoesToAll(t *testing.T) {
	deactivated := carolInSlack
	deactivated.Deleted = true
	for name, leave := range map[string]func(*clitest.Harness){
		"the group":     func(h *clitest.Harness) { h.SetGroup("SREVIEWERS", clitest.Reviewer) },
		"the workspace": func(h *clitest.Harness) { h.ChangeUser(deactivated) },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				h := withCarol(t)
				giveHubToCarol(h)
				h.Serve()
				h.ExpectNotice(carolID, "handed to you")

				leave(h)
				bobSubmits(h, "threat_model")
				clitest.Want(t, "to who is left", directMessages(h, clitest.Reviewer, "Threat model", "Take it"), 1)
				clitest.Want(t, "to the leaver", directMessages(h, carolID), 1)
				clitest.WantNoText(t, "the card", h.Readiness("PROD-002"), "Carol")
			})
		})
	}
}

func TestAdminsHearOnceOfWhatIsOverdue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := withCarol(t)
		stop := h.Serve()
		bobSubmits(h, "threat_model")
		h.Advance(5 * time.Hour)
		h.CallAs("alice", "request_review", `{"product_id": "PROD-001", "kind": "help"}`)
		clitest.Want(t, "at first", directMessages(h, clitest.Admin), 0)

		h.Advance(4 * rules.Day)
		withBoth := directMessages(h, clitest.Admin, "review the threat model", "the team's request")
		clitest.Want(t, "on Friday", withBoth, 1)
		stop()
		h.Serve()
		h.Advance(rules.Day)
		clitest.Want(t, "in all", directMessages(h, clitest.Admin), 1)
		clitest.Want(t, "to a reviewer", directMessages(h, carolID, "Security is late"), 0)
	})
}

func TestAnUpgradeTimesOpenTasksAndTellsNobody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := clitest.NewRestored(t, clitest.ProjectPath(t, "store/testdata/schema-19.db.gz"))
		h.Advance(60 * rules.Day)
		late := clitest.Decode[struct{ Total int }](t, h.Call("list_assessments", `{"review_overdue": true}`))
		clitest.Want(t, "some are overdue", late.Total > 0, true)
		h.Serve()
		clitest.Want(t, "to the admin", directMessages(h, clitest.Admin, "Security is late"), 0)
	})
}

func TestAskingForHelpInSlack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := clitest.ServeSample(t, clitest.Roles)
		h.Click(clitest.Bob, h.Slash(clitest.Bob, "/readiness", "PROD-002"), "Ask for a review or help")
		h.SubmitForm(clitest.Bob, "What you need", clitest.Fields{"What you need": "Help", "Note": "Which SBOM tool?"})
		h.Expect("Expect security's next step by Thu 7 Jan")

		notice := h.ExpectNotice(clitest.Reviewer, "asks for help", "Which SBOM tool?")
		h.Click(clitest.Reviewer, notice, "Answer and close")
		h.SubmitForm(clitest.Reviewer, "Which SBOM tool?", clitest.Fields{"Reply": "Any that writes CycloneDX"})
		h.Expect("nswered the request for help")
		h.ExpectNotice(clitest.Bob, "answered the request for help", "Any that writes CycloneDX")
	})
}

func TestAssignmentsInPlainWords(t *testing.T) {
	h := withCarol(t)
	giveHubToCarol(h)
	for question, want := range map[string]string{
		"what does Carol have?":                    "assigned to Carol Novak",
		"which reviews is Carol on":                "assigned to Carol Novak",
		"what does Bob have?":                      "owned by Bob Martinez",
		"what is unassigned?":                      "left unassigned",
		"what is overdue?":                         "Security's own tasks are overdue on",
		"which tasks are overdue?":                 "on which security is late",
		"does Carol have anything overdue?":        "on which security is late",
		"give the IoT Gateway Hub review to Carol": "Assign the assessment",
		"we need some help with IoT Gateway Hub":   "Ask for a review or help",
		"close IoT Gateway Hub's help request":     "Answer the team's request",
	} {
		_, stdout, _ := h.Run("ask", question)
		clitest.WantText(t, question, stdout, want)
	}
}
