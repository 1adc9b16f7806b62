package store

import (
	"fmt"
	"slices"
	"time"

	"prodsec/rules"
)

// A Comment is one message between a product's team and security. It is restricted.
type Comment struct {
	ID string `json:"id"`
	// Conversation is the id of the first comment of its conversation.
	Conversation string `json:"conversation"`
	ProductID    string `json:"product_id"`
	// AssessmentID is empty if the product had no assessment to ask about.
	AssessmentID string `json:"assessment_id,omitempty"`
	// About is the id of a piece of evidence or of a finding, or the name of a requirement.
	// It is empty for the assessment as a whole.
	About string       `json:"about,omitempty"`
	Kind  CommentKind  `json:"kind"`
	Party rules.Party  `json:"party"`
	By    rules.Person `json:"by"`
	At    time.Time    `json:"at"`
	Text  string       `json:"text"`
}

// A CommentKind says what a comment did to its conversation.
type CommentKind string

// The kinds of comment.
const (
	// CommentQuestion made it the other party's turn.
	CommentQuestion CommentKind = "question"
	// CommentAnswer ended its own party's turn.
	CommentAnswer CommentKind = "answer"
	// CommentRemark left the turn as it was.
	CommentRemark CommentKind = "remark"
	// CommentClosing ended the question with no answer. It has no text.
	CommentClosing CommentKind = "closing"
)

// LastQuestion returns the comment of a conversation that most recently asked for an answer.
func LastQuestion(conversation []Comment) Comment {
	for _, c := range slices.Backward(conversation) {
		if c.Kind == CommentQuestion {
			return c
		}
	}
	return conversation[0]
}

// AddComment stores c and gives it its id. If it names no conversation, it begins one.
func (tx *Tx) AddComment(c *Comment) error {
	id, number, err := tx.nextID("CMT")
	if err != nil {
		return err
	}
	c.ID = id
	if c.Conversation == "" {
		c.Conversation = id
	}

	const insert = `
		INSERT INTO comments (
			id, number, conversation, product_id, assessment_id, about, kind, party, written_by, written_at, text)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`
	err = tx.exec(insert,
		id, number, c.Conversation, c.ProductID, c.AssessmentID, c.About,
		c.Kind, c.Party, asJSON(&c.By), at(c.At), c.Text)
	if err != nil {
		return fmt.Errorf("add comment: %w", err)
	}
	return nil
}

// Comments returns all of a product's comments, oldest first.
func (tx *Tx) Comments(productID string) ([]Comment, error) {
	return tx.commentsWhere(`product_id = $1`, productID)
}

// ConversationWith returns the conversation that has this comment, oldest first, or [ErrNotFound].
func (tx *Tx) ConversationWith(commentID string) ([]Comment, error) {
	const where = `conversation = (SELECT conversation FROM comments WHERE id = $1)`
	comments, err := tx.commentsWhere(where, canonicalID(commentID))
	if err != nil {
		return nil, err
	}
	if len(comments) == 0 {
		return nil, ErrNotFound
	}
	return comments, nil
}

func (tx *Tx) commentsWhere(where string, args ...any) ([]Comment, error) {
	query := `
		SELECT id, conversation, product_id, assessment_id, about, kind, party, written_by, written_at, text
		FROM comments WHERE ` + where + ` ORDER BY number`
	columns := func(c *Comment) []any {
		return list(
			&c.ID, &c.Conversation, &c.ProductID, &c.AssessmentID, &c.About,
			&c.Kind, &c.Party, asJSON(&c.By), millis{&c.At}, &c.Text)
	}
	comments, err := queryRows(tx, columns, query, args...)
	if err != nil {
		return nil, fmt.Errorf("load comments: %w", err)
	}
	return comments, nil
}

// SaveOpenQuestions stores p's open questions.
func (tx *Tx) SaveOpenQuestions(p rules.Product) error {
	var column any = ""
	if len(p.OpenQuestions) > 0 {
		column = asJSON(&p.OpenQuestions)
	}
	if err := tx.exec(`UPDATE products SET open_questions = $2 WHERE id = $1`, p.ID, column); err != nil {
		return fmt.Errorf("save the questions of %s: %w", p.ID, err)
	}
	return nil
}
