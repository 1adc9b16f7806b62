package comment

import (
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// maxText is the most characters of a comment, as in the tag of [Request.Text]. Slack's forms take no more.
const maxText = 3000

// replyToNone is the reply_to that asks a new question, even if one is open about the same thing.
const replyToNone = "none"

// Request is the arguments of add_comment.
type Request struct {
	tools.ProductRef
	Text    string `json:"text" max:"3000" jsonschema:"The question or the answer"`
	About   string `json:"about,omitempty" jsonschema:"Evidence or a finding, such as EVD-001 or FND-001, or a requirement. Leave it out for the assessment"`
	ReplyTo string `json:"reply_to,omitempty" jsonschema:"A comment such as CMT-001, or none for a new question. By default, the open question about the same thing, if there is one"`
}

var addComment = tools.Define(tools.Tool[Request, Sent]{
	Name: "add_comment",
	Description: "Ask a product's team a question as a reviewer, ask security one as an owner, or answer one. " +
		"It decides nothing.",
	Class: tools.Write,
	Run:   add,
	Card:  sentCard,
	Forms: []tools.Form{
		{Name: "comment", Command: "comment", Button: "Ask a question", Build: askForm},
		{Name: "reply", Build: replyForm},
	},
	Help:      []tools.Help{{Ask: "/prodsec comment", Gives: "ask security, or a product's team, a question"}},
	Questions: addQuestions,
	OnlyAdds:  true,
})

// Reply returns the call that adds a text to the conversation that first began.
func Reply(first store.Comment, text string) card.Request {
	product := tools.ProductRef{ProductID: first.ProductID}
	return card.NewRequest(addComment.Name, Request{ProductRef: product, Text: text, ReplyTo: first.ID})
}

func add(c *tools.Context, in Request) (Sent, error) {
	f, err := in.Load(c, tools.Contribute)
	if err != nil {
		return Sent{}, err
	}
	comment, err := in.draft(c, f)
	if err != nil {
		return Sent{}, err
	}
	comment.Text = strings.TrimSpace(in.Text)
	return send(c, f, comment)
}

// draft returns a comment that has its place in a conversation, or that begins one.
func (in Request) draft(c *tools.Context, f rules.Facts) (store.Comment, error) {
	party := c.PartyIn(f.Product)
	if in.ReplyTo != "" && in.ReplyTo != replyToNone {
		named, err := loadConversation(c, f.Product, "reply_to", in.ReplyTo)
		if err != nil {
			return store.Comment{}, err
		}
		return named.next(named.kindOfReply(f.Product, party, in.Text)), nil
	}

	question, err := newQuestion(c, f, in.About)
	if err != nil || in.ReplyTo == replyToNone {
		return question, err
	}
	joinable, err := joinableBy(c, f.Product, question.About)
	if err != nil {
		return store.Comment{}, err
	}
	switch len(joinable) {
	case 0:
		return question, nil
	case 1:
		return joinable[0].next(joinable[0].kindOfReply(f.Product, party, in.Text)), nil
	default:
		const message = "Several questions are open. Name one with reply_to, or give none to ask a new one."
		return store.Comment{}, tools.BadArgument("reply_to", message).With(tools.Convert(joinable, optionLabel)...)
	}
}

// joinableBy returns the open conversations that a comment with no reply_to may belong to.
// Those that the caller must answer come before those in which the caller waits.
func joinableBy(c *tools.Context, p rules.Product, about string) ([]conversation, error) {
	open, err := openConversations(c, p)
	if err != nil {
		return nil, err
	}
	toAnswer := slices.DeleteFunc(slices.Clone(open), func(other conversation) bool {
		fits := about == "" || other.first().About == about
		return !fits || turnIn(p, other.first().ID) != c.PartyIn(p)
	})
	if len(toAnswer) > 0 {
		return toAnswer, nil
	}
	return slices.DeleteFunc(open, func(other conversation) bool { return other.first().About != about }), nil
}

func optionLabel(c conversation) string {
	return c.first().ID + ": " + card.Clip(tools.OneLine(c.lastQuestion().Text), 55)
}
