package comment

import (
	"cmp"
	"strings"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// MessageQuery is the arguments of get_comment_message.
type MessageQuery struct {
	Ref
	// InThread is true if the reader already has a message about the conversation, under which this one goes.
	InThread bool `json:"in_thread,omitempty"`
}

// A Message is a comment as one person is told of it.
type Message struct {
	tools.ProductVersion
	Comment      store.Comment `json:"comment"`
	Conversation Conversation  `json:"conversation"`
	// Party is the reader's.
	Party    rules.Party `json:"party"`
	InThread bool        `json:"in_thread"`
	Reminder bool        `json:"reminder,omitempty"`
}

var getMessage = tools.Define(tools.Tool[MessageQuery, Message]{
	Name:        "get_comment_message",
	Description: "A comment, as a direct message to the caller.",
	Class:       tools.Direct,
	Run:         message,
	Card:        messageCard,
})

// MessageRequest returns the call whose card is the direct message about a comment.
func MessageRequest(query MessageQuery) card.Request { return card.NewRequest(getMessage.Name, query) }

func message(c *tools.Context, in MessageQuery) (Message, error) {
	found, err := in.load(c)
	if err != nil {
		return Message{}, err
	}
	described, err := describe(c, found.facts.Product, found.conversation)
	if err != nil {
		return Message{}, err
	}
	if in.Reminder && described.WaitingOn != rules.Team {
		return Message{}, tools.Refuse(tools.NotFound, "%s is no longer open.", described.ID)
	}
	return Message{
		Reminder:       in.Reminder,
		ProductVersion: tools.ProductVersionOf(found.facts),
		Comment:        found.comment,
		Conversation:   described,
		Party:          c.PartyIn(found.facts.Product),
		InThread:       in.InThread,
	}, nil
}

func messageCard(l card.Layout, m Message) card.Card {
	if m.Reminder && m.InThread {
		return reminderCard(l, m)
	}
	line := commentLine(m.Comment, "")
	if m.InThread {
		if m.Comment.Kind != store.CommentRemark {
			line.Note = turnText(m.Conversation.WaitingOn)
		}
		return card.Card{Sections: []card.Section{{Lines: []card.Line{line}}}}
	}

	question := m.Conversation.Question
	c := card.Card{
		Title:    card.Join("Question for "+question.Party.Other().Words(), card.Clip(m.Title(), 80)),
		Subtitle: card.Text{card.Plain(card.Join("About "+m.Conversation.Topic, m.Conversation.ID))},
		Actions:  append(m.Conversation.actions(m.ProductID, m.Party), m.openButton()),
		Footer:   card.Text{card.Plain("Reply in this thread, and I pass it on. " + onlyInsiders)},
	}
	if question.ID != m.Comment.ID {
		question.Text = card.Clip(question.Text, maxTextListed)
		c.Add("", commentLine(question, ""))
	}
	c.Add("", line)
	return c
}

// reminderCard goes under the question. The reviewer gets it too, and can end the wait.
func reminderCard(l card.Layout, m Message) card.Card {
	text := "Security has waited for the team's answer since " + l.Date(m.Comment.At) + "."
	line := card.NewLine(card.Question, card.Strong(card.Clip(m.Title(), 80)), card.Plain(" · "+text))
	line.Note = "Security's clock is stopped until it comes. This is the only reminder."
	c := card.Card{Actions: m.Conversation.actions(m.ProductID, m.Party)}
	c.Add("", line)
	return c
}

// openButton shows what the conversation is about.
func (m Message) openButton() card.Action {
	about := m.Comment.About
	_, isFinding := rules.ParseTestFindingID(about)
	assessment := tools.AssessmentRef{AssessmentID: cmp.Or(m.Comment.AssessmentID, m.ProductID)}
	switch {
	case isFinding:
		return card.Button("Open the finding", "get_finding", card.Args{"finding_id": about})
	case strings.HasPrefix(about, evidencePrefix):
		return card.Button("Open the evidence", "get_evidence_status", assessment)
	default:
		return card.Button("Open the assessment", "get_assessment", assessment)
	}
}
