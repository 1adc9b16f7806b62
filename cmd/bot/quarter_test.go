package main

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"prodsec/bot/slacktest"
	. "prodsec/cmd/bot/clitest"
	"prodsec/rules"
)

// TestAQuarter takes a product from nothing to its second version, in Slack alone, with no id typed and the model off.
func TestAQuarter(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testAQuarter)
}

const billingChannel = "CBILLING"

func testAQuarter(t *testing.T) {
	h := NewHarness(t, Roles+"digests: [{channel: CSECURITY}]")
	h.AddChannel(slacktest.Channel{ID: billingChannel, Name: "billing"})
	h.Serve()

	registerBilling(h)
	sendEvidence(h)
	reviewEvidence(h)
	resendThreatModel(h)
	blockPenetrationTest(h)
	signOffCard := waivePenetrationTest(h)
	signOffAfterTheWaiverLapses(h, signOffCard)
	startNextVersion(h)
	handOver(h)

	for _, m := range h.Settle() {
		if m.Channel == billingChannel && m.OnlyFor == "" && strings.Contains(m.Content(), "Waiting on security") {
			t.Errorf("the team was nagged for security's work: %v", m)
		}
	}
	Want(t, "warnings of the lapse", h.CountPosts("lapses at"), 1)
	Want(t, "messages to the reviewer", h.CountPosts("for you to review"), 4)
}

// registerBilling leaves one question open at first.
func registerBilling(h *Harness) {
	h.Command(Alice, billingChannel, "/prodsec", "new")
	h.SubmitForm(Alice, "Your answers decide", Fields{
		"Name":         "Billing",
		"Version":      "1.0",
		"Team channel": billingChannel,
		"Target date":  h.DaysAhead(60),

		"Does it have a web interface?":       "Yes",
		"Does it have a REST API?":            "No",
		"Does it have embedded firmware?":     "No",
		"Does it use third-party components?": "No",
	})
	verdict := h.Expect("NOT READY · Billing 1.0", "Unanswered: Does it use AI", "Owned by Alice Chen")
	h.Click(Alice, verdict, "Answer the questions")
	h.SubmitForm(Alice, "Does it use AI", Fields{"Does it use AI or machine learning?": "No"})
}

const diagramPDF = "%PDF-1.7 boxes and arrows"

// sendEvidence sends a file and a vault entry by form, and a text by direct message.
func sendEvidence(h *Harness) {
	diagram := h.AddFile(slacktest.File{Name: "architecture.pdf", Content: []byte(diagramPDF)})
	h.ClickNear(Alice, h.Expect("You answered has_ai_ml: no"), "Architecture diagram: missing", "Submit")
	h.SubmitForm(Alice, "trust boundaries", Fields{"File": diagram.ID})

	h.ClickNear(Alice, h.Expect("You submitted Architecture diagram"), "Test credentials: missing", "Submit")
	h.SubmitForm(Alice, "Vault entry", Fields{"Vault entry": "op://Security/Billing"})
	h.Expect("You submitted Test credentials")

	h.DirectMessage(Alice, "threat model for Billing: someone could steal cards")
	h.Click(Alice, h.Expect("Please confirm"), "Confirm")
	h.Expect("You submitted Threat model")
}

// reviewEvidence starts from one notice of all three pieces. It accepts two and rejects the threat model.
func reviewEvidence(h *Harness) {
	news := h.ExpectNotice(Reviewer, "3 things for you to review", "architecture.pdf", "op://Security/Billing")
	h.Click(Reviewer, news, "Get the file")
	got := h.Next(func(m slacktest.Message) bool { return len(m.Files) == 1 })
	Want(h.TB, "where the file went", got.Channel, h.DM(Reviewer))
	Want(h.TB, "the file", string(got.Files[0].Content), diagramPDF)

	h.ClickNear(Reviewer, news, "architecture.pdf", "Accept")
	h.ClickNear(Reviewer, h.Expect("You accepted Architecture diagram"), "op://Security", "Accept")
	h.ClickNear(Reviewer, h.Expect("You accepted Test credentials"), "steal cards", "Reject")
	h.SubmitForm(Reviewer, "Say what to fix", Fields{"Reason": "It leaves out refunds"})
	h.Expect("You rejected Threat model")
}

// resendThreatModel waits for the team's digest, sends the threat model again, and accepts it from the Home tab.
func resendThreatModel(h *Harness) {
	rejection := h.ExpectNotice(Alice, "News of Billing", "It leaves out refunds")
	h.Advance(2 * time.Hour)
	h.ExpectIn(billingChannel, "Security blockers", "Threat model: rejected")
	h.Click(Alice, rejection, "Submit")
	h.SubmitForm(Alice, "what could go wrong", Fields{"Link": "https://wiki.example.com/billing/threats"})
	h.Expect("You submitted Threat model")

	h.ExpectNotice(Reviewer, "1 thing for you to review")
	h.Advance(rules.Day)
	h.ExpectIn(Security, "5 Jan 2027", "Billing", "Threat model: awaiting review")
	h.OpenHome(Reviewer)
	h.Click(Reviewer, h.WaitHome(Reviewer, "wiki.example.com/billing/threats"), "Accept")
	h.WaitHome(Reviewer, "You accepted Threat model")
	h.ExpectNotice(Alice, "accepted Threat model", "READY")
}

// blockPenetrationTest first completes the other tests.
func blockPenetrationTest(h *Harness) {
	h.Click(Reviewer, h.WaitHome(Reviewer, "READY, and not started"), "Start SAST")
	h.Click(Reviewer, h.WaitHome(Reviewer, "You marked SAST running"), "Review")
	h.ClickNear(Reviewer, h.WaitModal(Reviewer, "SAST: running"), "SAST: running", "Complete")
	h.ClickNear(Reviewer, h.WaitModal(Reviewer, "SAST: complete"), "DAST: not started", "Complete")
	h.ClickNear(Reviewer, h.WaitModal(Reviewer, "DAST: complete"), "Penetration Testing: not started", "Block")
	h.SubmitForm(Reviewer, "Who must act", Fields{"Reason": "Staging is down"})
	h.WaitModal(Reviewer, "Penetration Testing: blocked")
}

// waivePenetrationTest waives it for ten days, and returns the reviewer's card, which then offers a sign-off.
func waivePenetrationTest(h *Harness) slacktest.Message {
	h.Click(Alice, h.ExpectNotice(Alice, "Penetration Testing: blocked (Staging is down)"), "Open")
	h.Click(Alice, h.Expect("READY · Billing", "Required testing"), "Request a waiver")
	waiver := Fields{
		"Requirement": "Penetration Testing",
		"Reason":      "Staging is being rebuilt",
		"Last day":    h.DaysAhead(181),
	}
	errs := h.TryForm(Alice, "what limits the risk", waiver)
	WantText(h.TB, "a long waiver", errs["Last day"], "more than 180 days")
	waiver["Last day"] = h.DaysAhead(10)
	h.SubmitForm(Alice, "what limits the risk", waiver)
	h.Expect("You requested a waiver")

	h.Click(Reviewer, h.ExpectNotice(Reviewer, "Waiver for Penetration Testing", "being rebuilt"), "Grant")
	granted := h.Expect("You granted a waiver", "This rests on a waiver for Penetration Testing", "Sign off")
	h.ExpectNotice(Alice, "granted a waiver")
	return granted
}

// signOffAfterTheWaiverLapses checks that the owner is warned, and that the old card's button signs nothing.
func signOffAfterTheWaiverLapses(h *Harness, oldCard slacktest.Message) {
	h.Advance(4 * rules.Day)
	h.ExpectNotice(Alice, "The waiver for Penetration Testing lapses at the end of 15 Jan 2027")
	h.Advance(9 * rules.Day)
	h.ExpectIn(billingChannel, "18 Jan 2027", "Penetration Testing: blocked")

	h.Click(Reviewer, oldCard, "Sign off")
	h.ClickNear(Reviewer, h.Expect("cannot be signed off", "its waiver has lapsed"), "Staging is down · ", "Complete")
	h.Click(Reviewer, h.Expect("You marked Penetration Testing complete"), "Sign off")
	h.Expect("SIGNED OFF · Billing 1.0", "Signed off by Riley Okafor on 18 Jan 2027. Nothing has changed since.")
}

// startNextVersion checks that the next version starts NOT READY, and that two clicks bring its evidence along.
func startNextVersion(h *Harness) {
	signed := h.ExpectNotice(Alice, "signed off ASM-001")
	h.Advance(60 * rules.Day)
	h.Click(Alice, signed, "Open")
	h.Click(Alice, h.Expect("SIGNED OFF", "Start the next version"), "Start the next version")
	h.SubmitForm(Alice, "still hold", Fields{"Version": "2.0"})

	verdict := h.Expect("NOT READY · Billing 2.0", "Penetration Testing: not started")
	h.Click(Alice, verdict, "Offer the last version's evidence")
	h.Expect("You offered again Threat model")
	notice := h.ExpectNotice(Reviewer, "Offered again from the last version")
	h.Click(Reviewer, notice, "Accept all from the last version")
	h.Expect("READY · Billing 2.0", "You accepted Threat model", "SAST: not started", "carried from 1.0")
	h.ExpectNotice(Alice, "Billing 2.0", "READY")
}

// handOver gives the product to Bob when its owner leaves.
func handOver(h *Harness) {
	h.AddUser(slacktest.User{ID: Alice, Email: "alice@example.com", Deleted: true})
	h.Command(Admin, General, "/prodsec", "handover")
	h.SubmitForm(Admin, "Who takes over", Fields{"Or their e-mail address": "alice@example.com", "Who takes over": Bob})
	h.Expect("Bob Martinez now owns the 1 product")

	h.ExpectNotice(Bob, "Ada Admin", "set the owners to Bob Martinez")
	h.OpenHome(Bob)
	h.WaitHome(Bob, "Billing 2.0")
	h.Command(Bob, General, "/prodsec", "history of billing")
	h.Click(Bob, h.Expect("History · Billing", "carried over Penetration Testing"), "Next page")
	h.Expect("History · Billing", "rejected Threat model", "It leaves out refunds")
}
