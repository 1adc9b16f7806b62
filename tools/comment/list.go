package comment

import (
	"cmp"
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
)

// Query is the arguments of list_comments.
type Query struct {
	tools.ProductRef
	Conversation string `json:"conversation,omitempty" jsonschema:"Only the conversation that has this comment, such as CMT-001"`
	tools.Paging
}

// Comments is a page of a product's comments, newest first.
type Comments struct {
	tools.ProductVersion
	tools.Paged
	Comments []store.Comment `json:"comments"`
	// Conversations are those that have an open question, and then the others on this page.
	Conversations []Conversation `json:"conversations"`
	// Only repeats the filter.
	Only string `json:"conversation,omitempty"`
	// Party is the caller's.
	Party rules.Party `json:"party"`
}

// A Conversation says how one conversation stands.
type Conversation struct {
	ID    string `json:"id"`
	Topic string `json:"topic"`
	// Question is the comment that last asked for an answer.
	Question store.Comment `json:"question"`
	// WaitingOn says who must answer. It is empty if nobody must.
	WaitingOn rules.Party `json:"waiting_on,omitempty"`
}

var listComments = tools.Define(tools.Tool[Query, Comments]{
	Name: "list_comments",
	Description: "The questions and answers between a product's team and security, and whose turn it is. " +
		"For its owners and for reviewers.",
	Class:     tools.Read,
	Run:       list,
	Card:      listCard,
	Questions: listQuestions,
})

func list(c *tools.Context, in Query) (Comments, error) {
	f, err := in.Load(c, tools.Contribute)
	if err != nil {
		return Comments{}, err
	}
	all, err := in.comments(c, f.Product)
	if err != nil {
		return Comments{}, err
	}
	newestFirst := slices.Clone(all)
	slices.Reverse(newestFirst)
	page := tools.PageOf(newestFirst, in.Page())

	var ids []string
	for _, q := range f.Product.OpenQuestions {
		ids = append(ids, q.ID)
	}
	for _, comment := range page {
		if !slices.Contains(ids, comment.Conversation) {
			ids = append(ids, comment.Conversation)
		}
	}
	conversations, err := describeAll(c, f.Product, ids, all)
	if err != nil {
		return Comments{}, err
	}
	return Comments{
		ProductVersion: tools.ProductVersionOf(f),
		Paged:          tools.Paged{Total: len(all), Offset: in.Offset},
		Comments:       page,
		Conversations:  conversations,
		Only:           in.Conversation,
		Party:          c.PartyIn(f.Product),
	}, nil
}

func (in Query) comments(c *tools.Context, p rules.Product) ([]store.Comment, error) {
	if in.Conversation == "" {
		return c.Comments(p.ID)
	}
	return loadConversation(c, p, "conversation", in.Conversation)
}

// describeAll describes those of the conversations that are among the comments.
func describeAll(c *tools.Context, p rules.Product, ids []string, comments []store.Comment) ([]Conversation, error) {
	described := []Conversation{}
	for _, id := range ids {
		own := inConversation(comments, id)
		if len(own) == 0 {
			continue
		}
		one, err := describe(c, p, own)
		if err != nil {
			return nil, err
		}
		described = append(described, one)
	}
	return described, nil
}

func inConversation(comments []store.Comment, id string) []store.Comment {
	return slices.DeleteFunc(slices.Clone(comments), func(c store.Comment) bool { return c.Conversation != id })
}

func describe(c *tools.Context, p rules.Product, comments conversation) (Conversation, error) {
	topic, err := topicOf(c, comments.first())
	if err != nil {
		return Conversation{}, err
	}
	id := comments.first().ID
	return Conversation{ID: id, Topic: topic, Question: comments.lastQuestion(), WaitingOn: turnIn(p, id)}, nil
}

// How much a card shows, so that it stays within a message or two.
const (
	// maxTextListed is how much of each comment is shown among all of the product's.
	maxTextListed = 300
	// wholePerPage is how many comments of one conversation are shown at a time, in full.
	wholePerPage = 5
)

func listCard(l card.Layout, r Comments) card.Card {
	c := card.Card{Title: card.Join("Conversation", r.ProductName), Footer: card.Text{card.Plain(onlyInsiders)}}
	shown := r.Comments
	if r.Only != "" {
		shown = shown[:min(len(shown), wholePerPage)]
	}
	for _, conversation := range r.Conversations {
		c.Sections = append(c.Sections, r.section(l, conversation, inConversation(shown, conversation.ID)))
	}
	if r.Total == 0 {
		c.Add("", card.PlainLine("Nobody has asked a question yet."))
	}

	c.Actions = readiness.AskButtons(r.Party, r.ProductVersion, "")
	query := Query{ProductRef: tools.ProductRef{ProductID: r.ProductID}, Conversation: r.Only}
	tools.Paginate(&c, r.Paged, len(shown), "list_comments", query)
	return c
}

// section draws the page's comments of one conversation. They come newest first, and are drawn oldest first.
func (r Comments) section(l card.Layout, conversation Conversation, comments []store.Comment) card.Section {
	if len(comments) == 0 {
		comments = []store.Comment{conversation.Question}
	}
	mark := card.None
	if conversation.WaitingOn != "" {
		mark = card.Question
	}
	turn := card.Plain(" · " + conversation.ID + " · " + turnText(conversation.WaitingOn))
	section := card.Section{
		Apart: true,
		Lines: []card.Line{card.NewLine(mark, card.Strong(conversation.Topic), turn)},
	}
	if !r.Retired {
		section.Actions = conversation.actions(r.ProductID, r.Party)
	}

	isClipped := false
	for _, comment := range slices.Backward(comments) {
		if clipped := card.Clip(comment.Text, maxTextListed); r.Only == "" && clipped != comment.Text {
			comment.Text = clipped
			isClipped = true
		}
		section.Lines = append(section.Lines, commentLine(comment, l.DateTime(comment.At)))
	}
	if isClipped {
		section.Actions = append(
			section.Actions,
			readiness.ConversationButton("Read it all", r.ProductID, conversation.ID),
		)
	}
	return section
}

// actions returns the buttons for someone of the given party.
func (c Conversation) actions(productID string, party rules.Party) []card.Action {
	if c.WaitingOn == party {
		return []card.Action{readiness.ReplyButton("Answer", productID, c.ID).AsPrimary(), closeButton(productID, c.ID)}
	}
	actions := []card.Action{readiness.ReplyButton("Reply", productID, c.ID)}
	if c.WaitingOn != "" {
		actions = append(actions, closeButton(productID, c.ID))
	}
	return actions
}

var verbs = map[store.CommentKind]string{
	store.CommentQuestion: " asked",
	store.CommentAnswer:   " answered",
	store.CommentClosing:  " closed the question",
}

// commentLine draws a comment, with any details after its author in small print.
func commentLine(c store.Comment, details string) card.Line {
	line := card.NewLine(
		card.None,
		card.Strong(card.Clip(c.By.Label(), 40)),
		card.Plain(cmp.Or(verbs[c.Kind], " wrote")),
	)
	if details != "" {
		line.Text = append(line.Text, card.Plain("  "), card.Faint(details))
	}
	if c.Text != "" {
		line.Text = append(line.Text, card.Plain("\n"+c.Text))
	}
	return line
}
