package comment

import (
	"errors"
	"slices"

	"prodsec/rules"
	"prodsec/rules/lazyregexp"
	"prodsec/store"
	"prodsec/tools"
)

// A conversation is a question and the comments that followed it, oldest first. It is never empty.
type conversation []store.Comment

func (c conversation) first() store.Comment { return c[0] }

func (c conversation) lastQuestion() store.Comment { return store.LastQuestion(c) }

// loadConversation loads the product's conversation that has the comment. field is the argument that named it.
func loadConversation(c *tools.Context, p rules.Product, field, commentID string) (conversation, error) {
	comments, err := c.ConversationWith(commentID)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return nil, err
	}
	if len(comments) == 0 || comments[0].ProductID != p.ID {
		return nil, tools.Refuse(tools.NotFound, "%s has no comment “%s”.", p.Name, commentID).On(field)
	}
	return comments, nil
}

// openConversations loads the conversations of the product's open questions.
func openConversations(c *tools.Context, p rules.Product) ([]conversation, error) {
	var all []conversation
	for _, q := range p.OpenQuestions {
		comments, err := c.ConversationWith(q.ID)
		if err != nil {
			return nil, err
		}
		all = append(all, comments)
	}
	return all, nil
}

// turnIn returns the party that must answer in a conversation, or "" if it has no open question.
// Nobody must while the product is retired.
func turnIn(p rules.Product, conversationID string) rules.Party {
	i := slices.IndexFunc(p.OpenQuestions, func(q rules.OpenQuestion) bool { return q.ID == conversationID })
	if i < 0 || p.IsRetired() {
		return ""
	}
	return p.OpenQuestions[i].WaitingOn
}

// questionMark matches one that ends a sentence, and not one inside a link.
var questionMark = lazyregexp.New(`[?؟][\s)"”*_!]|[?؟]$|？`)

// kindOfReply says what a party's text does to the conversation. Only the party that began it can ask again, and
// only with a question mark. So neither an answer nor a word of thanks leaves anyone something to answer.
func (c conversation) kindOfReply(p rules.Product, from rules.Party, text string) store.CommentKind {
	turn := turnIn(p, c.first().ID)
	switch {
	case turn == from:
		return store.CommentAnswer
	case turn == "" && from == c.first().Party && questionMark.MatchString(text):
		return store.CommentQuestion
	default:
		return store.CommentRemark
	}
}

// next returns a comment that continues the conversation.
func (c conversation) next(kind store.CommentKind) store.Comment {
	last := c[len(c)-1]
	return store.Comment{Conversation: c.first().ID, AssessmentID: last.AssessmentID, About: last.About, Kind: kind}
}
