package comment_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"prodsec/bot/slacktest"
	. "prodsec/cmd/bot/clitest"
	"prodsec/tools/comment"
)

// Two more reviewers.
const (
	sam  = "USAM"
	tara = "UTARA"
)

// inSlack runs a test with three reviewers, on a clock that skips every wait.
func inSlack(t *testing.T, test func(*testing.T, *Harness)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		h := NewSample(t, Roles)
		h.AddUser(slacktest.User{ID: sam, Name: "Sam Ito", Email: "sam@example.com"})
		h.AddUser(slacktest.User{ID: tara, Name: "Tara Singh", Email: "tara@example.com"})
		h.SetGroup("SREVIEWERS", Reviewer, sam, tara)
		h.Serve()
		test(t, h)
	})
}

// ask sends a question from the review card of Alice's product.
func ask(h *Harness, user, button, text string) {
	h.TB.Helper()
	h.Click(user, h.Slash(user, "/prodsec", "review PROD-001", button), button)
	h.SubmitForm(user, "decides nothing", Fields{"Question": text})
}

// askAlice returns the reviewer's message and Alice's.
func askAlice(h *Harness) (asked, received slacktest.Message) {
	h.TB.Helper()
	ask(h, Reviewer, "Ask the team", "Which region?")
	return h.ExpectIn(h.DM(Reviewer), "Which region?"), h.ExpectIn(h.DM(Alice), "Which region?")
}

func replyTo(h *Harness, user string, m slacktest.Message, text string, more ...slacktest.Option) *slacktest.Envelope {
	return h.DirectMessage(user, text, append(more, slacktest.InThread(m.TS))...)
}

func expectUnder(h *Harness, m slacktest.Message, texts ...string) slacktest.Message {
	h.TB.Helper()
	return h.Next(func(reply slacktest.Message) bool {
		return reply.Channel == m.Channel && reply.ThreadTS == m.TS && HasAll(reply.Content(), texts...)
	})
}

// directTo counts the user's direct messages, once every retry has had its time.
func directTo(h *Harness, user string) int {
	time.Sleep(time.Minute)
	return CountFunc(h.Settle(), func(m slacktest.Message) bool { return m.Channel == h.DM(user) })
}

func commentsOf(h *Harness) comment.Comments {
	return Decode[comment.Comments](h.TB, h.Call("list_comments", `{"product_id": "PROD-001"}`))
}

func TestQuestionAndAnswerInThreads(t *testing.T) {
	inSlack(t, func(t *testing.T, h *Harness) {
		asked, received := askAlice(h)
		h.Slash(Member, "/readiness", "PROD-001", "The team's turn")

		answer := replyTo(h, Alice, received, "is PROD-002 ready? Ask <@UBOB> &lt;!channel&gt;")
		passedOn := expectUnder(h, asked, "Alice Chen", "is PROD-002 ready? Ask @Bob Martinez")
		Want(t, "pings", len(passedOn.Live()), 0)
		expectUnder(h, received, "You answered security")
		h.Redeliver(answer, 1).Ack()
		h.DirectMessage(Alice, "Ask Carmen", slacktest.InThread(received.TS), slacktest.Edited(answer.TS)).Ack()

		replyTo(h, Reviewer, asked, ":tada: thanks")
		expectUnder(h, received, "Riley Okafor", ":tada: thanks")
		Want(t, "comments", commentsOf(h).Total, 3)
		WantNoText(t, "the card", h.Readiness("PROD-001"), "turn")
		for user, want := range map[string]int{Alice: 3, Reviewer: 2, sam: 0, tara: 0, Admin: 0, Bob: 0} {
			Want(t, "messages to "+user, directTo(h, user), want)
		}

		// Any other thread is still for questions to the bot.
		other := h.DirectMessage(Alice, "help")
		h.DirectMessage(Alice, "is PROD-002 ready?", slacktest.InThread(other.TS))
		h.Expect(HubVerdict)
	})
}

func TestTeamsQuestionGoesToAllReviewersUntilOneAnswers(t *testing.T) {
	inSlack(t, func(t *testing.T, h *Harness) {
		ask(h, Alice, "Ask security", "When does DAST start?")
		asked := h.ExpectIn(h.DM(Alice), "Question for security")
		received := h.ExpectIn(h.DM(sam), "When does DAST start?")
		replyTo(h, sam, received, "On Monday")
		expectUnder(h, asked, "Sam Ito", "On Monday")

		replyTo(h, Alice, asked, "At what time?")
		expectUnder(h, received, "At what time?", "security's turn")
		Want(t, "messages to another reviewer", directTo(h, tara), 1)

		h.Click(sam, received, "No answer needed")
		expectUnder(h, asked, "closed the question")
	})
}

func TestTeamWritesToWhoeverAskedAndToTheAssignee(t *testing.T) {
	inSlack(t, func(t *testing.T, h *Harness) {
		h.Click(sam, h.Slash(sam, "/prodsec", "review PROD-001", "Take"), "Take it")
		h.ExpectPrivate(sam, "You took")
		asked, received := askAlice(h)
		replyTo(h, Alice, received, "Frankfurt")
		expectUnder(h, asked, "Frankfurt")
		h.ExpectIn(h.DM(sam), "Which region?", "Frankfurt") // his clock runs again
		replyTo(h, Alice, received, "And Dublin")
		expectUnder(h, asked, "And Dublin")

		ask(h, Alice, "Ask security", "When does DAST start?")
		h.ExpectIn(h.DM(sam), "When does DAST start?")
		for user, want := range map[string]int{Reviewer: 3, sam: 2, tara: 0} {
			Want(t, "messages to "+user, directTo(h, user), want)
		}
	})
}

func TestALateAnswerGetsOneReminderInWorkingHours(t *testing.T) {
	inSlack(t, func(t *testing.T, h *Harness) {
		h.Advance(24 * time.Hour)
		asked, received := askAlice(h)
		h.Call("add_comment", `{"product_id": "PROD-002", "text": "Which factory?"}`)
		h.ExpectIn(h.DM(Bob), "Which factory?")
		h.Call("retire_product", `{"product_id": "PROD-002", "reason": "Shut down"}`)
		reminders := func(after time.Duration) int {
			h.Advance(after)
			time.Sleep(time.Minute)
			return h.CountPosts("has waited for the team's answer")
		}
		Want(t, "on Friday", reminders(74*time.Hour), 0)
		Want(t, "on Saturday", reminders(24*time.Hour), 0)
		Want(t, "on Monday", reminders(48*time.Hour), 2)
		expectUnder(h, received, "has waited")
		Want(t, "a week later", reminders(7*24*time.Hour), 2)

		h.Click(Reviewer, expectUnder(h, asked, "has waited"), "No answer needed")
		expectUnder(h, received, "closed the question")
	})
}

func TestOnlyThoseWhoStillHaveTheRightReplyOrRead(t *testing.T) {
	inSlack(t, func(t *testing.T, h *Harness) {
		asked, received := askAlice(h)
		h.SetGroup("SREVIEWERS", sam, tara).Ack()
		replyTo(h, Alice, received, "Frankfurt")
		takenOver := h.ExpectIn(h.DM(sam), "Which region?", "Frankfurt")
		replyTo(h, Reviewer, asked, "Let me back in")
		expectUnder(h, asked, "I did not pass that on")
		Want(t, "messages to the former reviewer", directTo(h, Reviewer), 2)

		h.Call("save_product", `{"product_id": "PROD-001", "owners": ["bob@example.com"]}`)
		replyTo(h, sam, takenOver, "And the kraken?")
		h.ExpectIn(h.DM(Bob), "And the kraken?")
		replyTo(h, Alice, received, "Mine")
		expectUnder(h, received, "I did not pass that on")
		for _, m := range h.Settle() {
			if m.Channel == h.DM(Alice) {
				WantNoText(t, "a message to the former owner", m.Content(), "kraken")
			}
		}
		Want(t, "comments", commentsOf(h).Total, 3)
	})
}

func TestReplyWithASecretOrTooLongIsRefused(t *testing.T) {
	inSlack(t, func(t *testing.T, h *Harness) {
		_, received := askAlice(h)
		replyTo(h, Alice, received, "password: Zq8hunter2!x")
		expectUnder(h, received, "looks like a password", "delete it")
		replyTo(h, Alice, received, strings.Repeat("word ", 700))
		expectUnder(h, received, "I did not pass that on", "the limit is 3000")
		Want(t, "comments", commentsOf(h).Total, 1)
		WantNoText(t, "the database", h.DBBytes(), "Zq8hunter2")
	})
}

func TestFileInAReplyIsNamedAndOfferedAsEvidence(t *testing.T) {
	inSlack(t, func(t *testing.T, h *Harness) {
		asked, received := askAlice(h)
		replyTo(h, Alice, received, "", h.Upload("threat-model.md", "# Threats"))
		expectUnder(h, asked, "Attached threat-model.md")
		offer := expectUnder(h, received, "but no file", "threat-model.md")
		h.Click(Alice, offer, "Submit")
		h.Expect("You submitted")
		Want(t, "the evidence", h.MustRun("evidence", "get", "EVD-022"), "# Threats")
	})
}

func TestFaultsOfSlackGiveOneMessageWhoseThreadWorks(t *testing.T) {
	const post = "chat.postMessage"
	for name, inject := range map[string]func(*Harness){
		"429":        func(h *Harness) { h.RateLimit(post, 1, time.Second) },
		"500":        func(h *Harness) { h.FailStatus(post, 1, 500) },
		"lost reply": func(h *Harness) { h.LoseReply(post, 2) },
		"time-out":   func(h *Harness) { h.TimeOut(post, time.Minute) },
	} {
		t.Run(name, func(t *testing.T) {
			inSlack(t, func(t *testing.T, h *Harness) {
				inject(h)
				h.Call("add_comment", `{"product_id": "PROD-001", "text": "Which region?"}`)
				received := h.ExpectIn(h.DM(Alice), "Which region?")
				replyTo(h, Alice, received, "Frankfurt") // the bot may not know yet that its post has arrived
				expectUnder(h, received, "You answered security")
				Want(t, "messages to the owner", directTo(h, Alice), 2)
				Want(t, "answers, one to each reviewer", h.CountPosts("Frankfurt"), 3)
			})
		})
	}
}

func TestCommentsAreInTheBundleAndCanBeRedacted(t *testing.T) {
	t.Parallel()
	h := NewSample(t, Roles)
	h.Call("add_comment", `{"product_id": "PROD-010", "text": "Is <b>Jane Kraken</b> the contact?"}`)
	h.Call("sign_off_assessment", `{"assessment_id": "PROD-010"}`)
	h.Call("add_comment", `{"product_id": "PROD-001", "text": "Does Jane Kraken run it?"}`)
	bundle := h.Bundle("ASM-009")
	WantText(t, "the page", bundle["report.html"], "Questions and answers", "&lt;b&gt;Jane Kraken")
	WantText(t, "the record", bundle["record.json"], `"comments"`)
	WantNoText(t, "the record", bundle["record.json"], "run it")

	status, _, stderr := h.RunWithInput("Jane Kraken\n", "audit", "redact", "--reason", "Asked for")
	Want(t, "the status of "+stderr, status, 0)
	WantNoText(t, "the database", h.DBBytes(), "Kraken")
	Want(t, "it verifies", h.Verify().OK, true)

	h.Serve() // the messages were queued before the redaction
	h.ExpectIn(h.DM(Alice), "Does [redacted] run it?")
}

func TestPlainWordsAndTheButtonsOfEvidenceAndFindings(t *testing.T) {
	inSlack(t, func(_ *testing.T, h *Harness) {
		h.Call(
			"add_finding",
			`{"product_id": "PROD-001", "service": "DAST", "title": "Stored XSS", "severity": "high"}`,
		)
		h.Click(Alice, h.Slash(Alice, "/prodsec", "show FND-001", "Stored XSS"), "Ask security")
		h.SubmitForm(Alice, "Stored XSS", Fields{"Question": "On which page?"})
		h.ExpectIn(h.DM(Reviewer), "About Stored XSS (FND-001)", "On which page?")

		evidence := h.Slash(Reviewer, "/prodsec", "evidence for PROD-001", "Submissions")
		h.ClickNear(Reviewer, evidence, "Submissions", "Ask the team")
		h.SubmitForm(Reviewer, "SBOM (EVD-004)", Fields{"Question": "Does it cover refunds?"})
		h.Click(Alice, h.ExpectIn(h.DM(Alice), "Does it cover refunds?"), "Answer")
		long := strings.Repeat("返金 & ", 599) + "done"
		h.SubmitForm(Alice, "Does it cover refunds?", Fields{"Reply": long})
		h.ExpectIn(h.DM(Reviewer), "Alice Chen", "done")

		h.Slash(Alice, "/prodsec", "any comments on CloudSync Pro?", "On which page?", "security's turn")
		h.Click(
			Alice,
			h.Slash(Alice, "/prodsec", "withdraw my question about CloudSync Pro", "Close a"),
			"Open the form",
		)
		h.WaitModal(Alice, "On which page?")
		h.Click(
			sam,
			h.Slash(sam, "/prodsec", "ask the CloudSync Pro team about the threat model", "Send a"),
			"Open the form",
		)
		h.WaitModal(sam, "Threat model")
	})
}
