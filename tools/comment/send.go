package comment

import (
	"cmp"
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/edit"
)

// maxOpenQuestions limits one party's unanswered questions on a product, so that it cannot flood the other.
const maxOpenQuestions = 10

// Sent is the result of add_comment and close_question.
type Sent struct {
	tools.ProductVersion
	Comment store.Comment `json:"comment"`
	// WaitingOn says who must answer now. It is empty if the conversation has no open question.
	WaitingOn rules.Party `json:"waiting_on,omitempty"`
	// Opened means that the question has opened the assessment.
	Opened bool `json:"opened,omitempty"`
}

// Preview implements [tools.Previewer].
func (s Sent) Preview(t tools.Tense) []string {
	summary := eventOf(s.Comment).Describe(t).Summary
	if s.Comment.Text != "" {
		summary += ": “" + s.Comment.Text + "”"
	}
	if s.Opened {
		return []string{s.Title(), t.Verb("opened", "open") + " an assessment", summary}
	}
	return []string{s.Title(), summary}
}

// send stores the caller's comment, moves the turn, and queues the messages.
func send(c *tools.Context, f rules.Facts, comment store.Comment) (Sent, error) {
	comment.ProductID = f.Product.ID
	comment.Party = c.PartyIn(f.Product)
	comment.By = c.Caller.Person
	comment.At = c.Now
	f, err := versionOf(c, f, comment)
	if err != nil {
		return Sent{}, err
	}
	if comment.Kind == store.CommentQuestion {
		if err := checkCanAsk(f.Product, comment.Party.Other()); err != nil {
			return Sent{}, err
		}
	}
	opened := false
	if comment.Kind == store.CommentQuestion && comment.Party == rules.Team {
		f, opened, err = answerableIn(c, f)
		if err != nil {
			return Sent{}, err
		}
		comment.AssessmentID = f.Assessment.ID
	}

	if err := c.AddComment(&comment); err != nil {
		return Sent{}, err
	}
	if err := c.RecordEvent(&f, c.Act(comment.Text), eventOf(comment)); err != nil {
		return Sent{}, err
	}
	moveTurn(&f.Product, comment)
	if err := c.SaveOpenQuestions(f.Product); err != nil {
		return Sent{}, err
	}
	if _, err := Deliveries.Add(c.Tx, comment.ID, Ref{CommentID: comment.ID}); err != nil {
		return Sent{}, err
	}
	turn := turnIn(f.Product, comment.Conversation)
	return Sent{ProductVersion: tools.ProductVersionOf(f), Comment: comment, WaitingOn: turn, Opened: opened}, nil
}

// versionOf loads the assessment that a comment is about. It returns f if there is none.
func versionOf(c *tools.Context, f rules.Facts, comment store.Comment) (rules.Facts, error) {
	if comment.AssessmentID == "" {
		return f, nil
	}
	return c.Assessment(comment.AssessmentID)
}

// answerableIn returns the version in whose assessment a team's question about f becomes a task of security's.
// That is f if it is open or live, and otherwise the current one. Like a request for help, it opens one if it must.
func answerableIn(c *tools.Context, f rules.Facts) (in rules.Facts, opened bool, err error) {
	if a := f.Assessment; a != nil && (a.Status.Open() || a.IsLive()) {
		return f, false, nil
	}
	current, err := c.Product(f.Product.ID)
	if err != nil {
		return rules.Facts{}, false, err
	}
	if a := current.Assessment; a != nil && a.Status != rules.StatusCancelled {
		return current, false, nil
	}
	e := edit.New(c, current)
	if err := e.OpenAssessment(); err != nil {
		return rules.Facts{}, false, err
	}
	if _, err := e.Finish(); err != nil {
		return rules.Facts{}, false, err
	}
	return e.Facts, true, nil
}

func checkCanAsk(p rules.Product, asked rules.Party) error {
	if asked == rules.Team && len(p.Owners) == 0 {
		return tools.Refuse(tools.Conflict, "%s has no owner to ask. Name one first.", p.Name)
	}
	if waiting := len(rules.Awaiting(p.OpenQuestions, asked)); waiting >= maxOpenQuestions {
		const format = "%d questions about %s already wait for %s. Add to one of them, or close one."
		return tools.Refuse(tools.Conflict, format, waiting, p.Name, asked.Words())
	}
	return nil
}

func moveTurn(p *rules.Product, comment store.Comment) {
	switch comment.Kind {
	case store.CommentQuestion:
		p.OpenQuestions = append(p.OpenQuestions, rules.OpenQuestion{
			ID:           comment.Conversation,
			AssessmentID: comment.AssessmentID,
			WaitingOn:    comment.Party.Other(),
			Since:        comment.At,
		})
	case store.CommentAnswer, store.CommentClosing:
		isEnded := func(q rules.OpenQuestion) bool { return q.ID == comment.Conversation }
		p.OpenQuestions = slices.DeleteFunc(p.OpenQuestions, isEnded)
	}
}

// commented is the event in the product's history. The text is the entry's reason, and never part of its summary.
type commented struct {
	ID           string            `json:"id"`
	Conversation string            `json:"conversation"`
	About        string            `json:"about,omitempty"`
	Kind         store.CommentKind `json:"kind"`
	Party        rules.Party       `json:"party"`
}

func eventOf(c store.Comment) commented {
	return commented{ID: c.ID, Conversation: c.Conversation, About: c.About, Kind: c.Kind, Party: c.Party}
}

func (e commented) Describe(t tools.Tense) store.Event {
	other := e.Party.Other().Words()
	var summary string
	switch e.Kind {
	case store.CommentQuestion:
		summary = t.Verb("asked ", "ask ") + other
	case store.CommentAnswer:
		summary = t.Verb("answered ", "answer ") + other
	case store.CommentClosing:
		summary = t.Verb("closed", "close") + " a question"
	default:
		summary = t.Verb("wrote to ", "write to ") + other
	}
	if e.About != "" {
		summary += " about " + card.Words(e.About)
	}
	if e.Conversation == e.ID { // a proposal cannot know this id yet
		summary = t.WithID(summary, e.ID)
	} else {
		summary += " (" + e.Conversation + ")"
	}
	return store.Event{Action: "commented", Kind: store.EventComment, Summary: summary}
}

func sentCard(_ card.Layout, s Sent) card.Card {
	summary := eventOf(s.Comment).Describe(tools.Done).Summary
	line := card.NewLine(card.Done, card.Plain("You "+summary+". "+turnText(s.WaitingOn)))
	line.Note = s.Title()
	if s.Comment.Conversation == s.Comment.ID {
		line.Note = card.Join(line.Note, "The answer will come in our direct messages.")
	}
	var c card.Card
	c.Add("", line)
	if s.Opened {
		c.Add("", card.FaintLine("That has opened "+s.AssessmentID+", so that the answer has a due date."))
	}
	return c
}

func turnText(turn rules.Party) string {
	texts := map[rules.Party]string{rules.Team: "It is the team's turn.", rules.Security: "It is security's turn."}
	return cmp.Or(texts[turn], "Nobody owes an answer.")
}
