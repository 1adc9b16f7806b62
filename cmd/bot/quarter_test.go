package main

import (
	"strings"
	"testing"
	"testing/synctest"

	"prodsec/bot/slacktest"
	"prodsec/rules"
)

type fields = map[string]string

// TestAQuarter takes a product from nothing to its second version, in Slack alone, with no id typed and the model off.
func TestAQuarter(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testAQuarter)
}

func testAQuarter(t *testing.T) {
	const team = "CBILLING"
	o := newOffice(t, roles+"digests: [{channel: CSECURITY}]")
	o.AddChannel(slacktest.Channel{ID: team, Name: "billing"})
	o.serve()
	inChannel := func(channel string, texts ...string) {
		t.Helper()
		o.Next(func(m slacktest.Message) bool {
			return m.Channel == channel && m.OnlyFor == "" && hasAll(m.Content(), texts...)
		})
	}

	// Intake, with one question left open.
	o.Command(alice, team, "/prodsec", "new")
	o.submit(alice, "Your answers decide", fields{
		"Name": "Billing", "Version": "1.0", "Team channel": team, "Target date": o.daysAhead(60),
		"Does it have a web interface?": "Yes", "Does it have a REST API?": "No", "Does it have embedded firmware?": "No",
		"Does it use third-party components?": "No",
	})
	o.Click(alice, o.hears("NOT READY · Billing 1.0", "Unanswered: Does it use AI", "Owned by Alice Chen"), "Answer the questions")
	o.submit(alice, "Does it use AI", fields{"Does it use AI or machine learning?": "No"})

	// Evidence: a file and a vault entry by form, and a text by direct message. The reviewer hears once.
	diagram := o.AddFile(slacktest.File{Name: "architecture.pdf", Content: []byte("%PDF-1.7 boxes and arrows")})
	o.ClickNear(alice, o.hears("You answered has_ai_ml: no"), "Architecture diagram: missing", "Submit")
	o.submit(alice, "trust boundaries", fields{"File": diagram.ID})
	o.ClickNear(alice, o.hears("You submitted Architecture diagram"), "Test credentials: missing", "Submit")
	o.submit(alice, "Vault entry", fields{"Vault entry": "op://Security/Billing"})
	o.hears("You submitted Test credentials")
	o.DirectMessage(alice, "threat model for Billing: someone could steal cards")
	o.Click(alice, o.hears("Please confirm"), "Confirm")
	o.hears("You submitted Threat model")

	news := o.tells(reviewer, "3 things for you to review", "architecture.pdf", "op://Security/Billing")
	o.Click(reviewer, news, "Get the file")
	got := o.Next(func(m slacktest.Message) bool { return len(m.Files) == 1 })
	want(t, "the file", got.Channel+string(got.Files[0].Content), o.DM(reviewer)+string(diagram.Content))
	o.ClickNear(reviewer, news, "architecture.pdf", "Accept")
	o.ClickNear(reviewer, o.hears("You accepted Architecture diagram"), "op://Security", "Accept")
	o.ClickNear(reviewer, o.hears("You accepted Test credentials"), "steal cards", "Reject")
	o.submit(reviewer, "Say what to fix", fields{"Reason": "It leaves out refunds"})
	o.hears("You rejected Threat model")

	// The team's channel is told what the team owes. The team sends it again, and it is accepted from the Home tab.
	rejection := o.tells(alice, "News of Billing", "It leaves out refunds")
	o.Advance(rules.Day / 12)
	inChannel(team, "Security blockers", "Threat model: rejected")
	o.Click(alice, rejection, "Submit")
	o.submit(alice, "what could go wrong", fields{"Link": "https://wiki.example.com/billing/threats"})
	o.hears("You submitted Threat model")
	o.tells(reviewer, "1 thing for you to review")
	o.Advance(rules.Day)
	inChannel(security, "5 Jan 2027", "Waiting on security", "Threat model: awaiting review")
	o.OpenHome(reviewer)
	o.Click(reviewer, o.WaitHome(reviewer, "wiki.example.com/billing/threats"), "Accept")
	o.WaitHome(reviewer, "You accepted Threat model")
	o.tells(alice, "accepted Threat model", "READY")

	// Testing. The penetration test is blocked, and waived for ten days.
	o.Click(reviewer, o.WaitHome(reviewer, "READY, and not started"), "Start SAST")
	o.Click(reviewer, o.WaitHome(reviewer, "You marked SAST running"), "Review")
	o.ClickNear(reviewer, o.WaitModal(reviewer, "SAST: running"), "SAST: running", "Complete")
	o.ClickNear(reviewer, o.WaitModal(reviewer, "SAST: complete"), "DAST: not started", "Complete")
	o.ClickNear(reviewer, o.WaitModal(reviewer, "DAST: complete"), "Penetration Testing: not started", "Block")
	o.submit(reviewer, "Who must act", fields{"Reason": "Staging is down"})
	o.WaitModal(reviewer, "Penetration Testing: blocked")

	o.Click(alice, o.tells(alice, "Penetration Testing: blocked (Staging is down)"), "Open")
	o.Click(alice, o.hears("READY · Billing", "Required testing"), "Request a waiver")
	waiver := fields{"Requirement": "Penetration Testing", "Reason": "Staging is being rebuilt", "Last day": o.daysAhead(181)}
	if errs := o.fill(alice, "what limits the risk", waiver); !strings.Contains(errs["Last day"], "more than 180 days") {
		t.Fatalf("a long waiver got %v", errs)
	}
	waiver["Last day"] = o.daysAhead(10)
	o.submit(alice, "what limits the risk", waiver)
	o.hears("You requested a waiver")
	o.Click(reviewer, o.tells(reviewer, "Waiver for Penetration Testing", "being rebuilt"), "Grant")
	early := o.hears("You granted a waiver", "This rests on a waiver for Penetration Testing", "Sign off")
	o.tells(alice, "granted a waiver")

	// The owner is warned, the waiver lapses, and the old button signs nothing.
	o.Advance(4 * rules.Day)
	o.tells(alice, "The waiver for Penetration Testing lapses at the end of 15 Jan 2027")
	o.Advance(9 * rules.Day)
	inChannel(team, "18 Jan 2027", "its waiver has lapsed")
	o.Click(reviewer, early, "Sign off")
	o.ClickNear(reviewer, o.hears("cannot be signed off", "its waiver has lapsed"), "Staging is down · ", "Complete")
	o.Click(reviewer, o.hears("You marked Penetration Testing complete"), "Sign off")
	o.hears("SIGNED OFF · Billing 1.0", "Signed off by Riley Okafor on 18 Jan 2027. Nothing has changed since.")

	// The next version starts NOT READY, and two clicks bring its evidence along.
	signed := o.tells(alice, "signed off ASM-001")
	o.Advance(60 * rules.Day)
	o.Click(alice, signed, "Open")
	o.Click(alice, o.hears("SIGNED OFF", "Start the next version"), "Start the next version")
	o.submit(alice, "still hold", fields{"Version": "2.0"})
	o.Click(alice, o.hears("NOT READY · Billing 2.0", "Penetration Testing: not started"), "Offer the last version's evidence")
	o.hears("You offered again Threat model")
	o.Click(reviewer, o.tells(reviewer, "Offered again from the last version"), "Accept all from the last version")
	o.hears("READY · Billing 2.0", "You accepted Threat model", "0% done")
	o.tells(alice, "Billing 2.0", "READY")

	// The owner leaves.
	o.AddUser(slacktest.User{ID: alice, Email: "alice@example.com", Deleted: true})
	o.Command(ada, general, "/prodsec", "handover")
	o.submit(ada, "Who takes over", fields{"Or their e-mail address": "alice@example.com", "Who takes over": bob})
	o.hears("Bob Martinez now owns the 1 product")
	o.tells(bob, "Ada Admin", "set the owners to Bob Martinez")
	o.OpenHome(bob)
	o.WaitHome(bob, "Billing 2.0")
	o.Command(bob, general, "/prodsec", "history of billing")
	o.hears("History · Billing", "rejected Threat model", "It leaves out refunds")

	for _, m := range o.settle() {
		if m.Channel == team && m.OnlyFor == "" && strings.Contains(m.Content(), "Waiting on security") {
			t.Errorf("the team was nagged for security's work: %v", m)
		}
	}
	want(t, "warnings of the lapse", o.posted("lapses at"), 1)
	want(t, "messages to the reviewer", o.posted("for you to review"), 4)
}
