package main

import (
	"encoding/json"
	"fmt"
	"strings"

	"prodsec/bot/blockkit"
	"prodsec/bot/slacktest"
	. "prodsec/cmd/bot/clitest"
	"prodsec/tools/card"
)

type eventKind string

const (
	plainMention   eventKind = "mention"
	modelQuestion  eventKind = "question for the model"
	sharedQuestion eventKind = "question in a shared channel"
	directQuestion eventKind = "direct question"
	directWrite    eventKind = "direct message that writes"
	slashCommand   eventKind = "command"
	writingClick   eventKind = "click that writes"
)

// A sentEvent is an event whose effect can be told from that of all others.
type sentEvent struct {
	*slacktest.Envelope
	kind  eventKind
	asker string
	// isReply recognises the reply to a question. It is nil for a write.
	isReply func(slacktest.Message) bool
	// link is the evidence that a write submits. It is empty for a question.
	link string
	// ephemeral marks a reply that the bot may be unable to look for. If that reply is in doubt, it sends a notice.
	ephemeral bool
}

// send sends event number n, of a random kind.
func (r *faultRun) send(n int) sentEvent {
	// Each event has an asker of its own, so that a notice to them can excuse only this reply.
	asker := fmt.Sprint("UASKER", n)
	r.AddUser(slacktest.User{ID: asker})
	thread := fmt.Sprintf("%d.%06d", r.began.Unix(), n)
	unknownProduct := fmt.Sprint("PROD-", 70000+n)
	namesProduct := func(m slacktest.Message) bool { return strings.Contains(m.Text, unknownProduct) }
	link := fmt.Sprintf("https://wiki.example.com/%d/end", n)

	kind := pick(r.random,
		plainMention, plainMention, modelQuestion, sharedQuestion,
		directQuestion, directWrite, slashCommand, writingClick,
	)
	e := sentEvent{kind: kind, asker: asker}
	mention := func(channel, text string) {
		e.Envelope = r.Mention(asker, channel, text, slacktest.InThread(thread))
		e.isReply = func(m slacktest.Message) bool { return m.ThreadTS == thread }
		e.ephemeral = true // any reply in a channel is, if Slack fails to say who can read there
	}

	switch kind {
	case plainMention:
		mention(General, "is PROD-002 ready?")
	case modelQuestion:
		mention(General, "ponder")
	case sharedQuestion:
		mention(Partners, "is PROD-001 ready?")
	case directQuestion:
		e.Envelope = r.DirectMessage(Member, "is "+unknownProduct+" ready?")
		e.isReply = namesProduct
	case directWrite:
		e.Envelope = r.DirectMessage(Bob, "threat model for PROD-002: "+link)
		e.link = link
	case slashCommand:
		e.Envelope = r.Command(asker, General, "/readiness", unknownProduct)
		e.isReply = namesProduct
		e.ephemeral = true
	case writingClick:
		e.Envelope = r.Click(Reviewer, r.submitButton(link), "Submit")
		e.link = link
	}
	return e
}

// submitButton returns a message whose button submits the link as evidence.
func (r *faultRun) submitButton(link string) slacktest.Message {
	r.TB.Helper()
	arguments := card.Args{"product_id": "PROD-004", "evidence_type": "sbom", "url": link}
	intent := card.Intent{Calls: []card.Request{card.NewRequest("submit_evidence", arguments)}}
	offer := card.Card{Actions: []card.Action{{Label: "Submit", Intent: intent}}}
	raw, err := json.Marshal(map[string]any{"blocks": blockkit.Single(offer).Blocks})
	if err != nil {
		r.TB.Fatal(err)
	}
	return slacktest.Message{Channel: General, Raw: raw}
}
