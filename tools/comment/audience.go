package comment

import (
	"errors"
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// Deliveries is the queue of comments that the Slack door has yet to pass on. Its jobs hold none of their text.
const Deliveries = store.Queue[Ref]("comment")

// A Ref names one comment.
type Ref struct {
	CommentID string `json:"comment_id"`
	// Reminder is set for the second message about a question, when its answer is late.
	Reminder bool `json:"reminder,omitempty"`
}

// An Audience is the people who may be told of a comment. Only the door knows which of them are still reviewers.
type Audience struct {
	Comment store.Comment  `json:"comment"`
	Owners  []rules.Person `json:"owners"`
	// Reviewers are those who have written for security in the conversation. The assignee is among them if the
	// comment gives them a task or starts their clock again.
	Reviewers []rules.Person `json:"reviewers"`
	// Assignees has the assessment's assignee, if there is one.
	Assignees []rules.Person `json:"assignees"`
}

var getAudience = tools.Define(tools.Tool[Ref, Audience]{
	Name:        "get_comment_audience",
	Description: "The people who may be told of a comment.",
	Class:       tools.Direct,
	Needs:       tools.Admin,
	Run:         audience,
})

// AudienceRequest returns the call whose result is a comment's [Audience].
func AudienceRequest(ref Ref) card.Request { return card.NewRequest(getAudience.Name, ref) }

func audience(c *tools.Context, in Ref) (Audience, error) {
	found, err := in.load(c)
	if err != nil {
		return Audience{}, err
	}
	a := Audience{Comment: found.comment, Owners: tools.OrEmpty(found.facts.Product.Owners)}
	for _, comment := range found.conversation {
		if comment.Party == rules.Security && !slices.ContainsFunc(a.Reviewers, comment.By.Is) {
			a.Reviewers = append(a.Reviewers, comment.By)
		}
	}
	if assignee := tools.ProductVersionOf(found.facts).Assignee; !assignee.IsZero() {
		a.Assignees = []rules.Person{assignee}
		kind := found.comment.Kind
		movesTurn := kind == store.CommentQuestion || kind == store.CommentAnswer
		if movesTurn && found.comment.Party == rules.Team && !slices.ContainsFunc(a.Reviewers, assignee.Is) {
			a.Reviewers = append(a.Reviewers, assignee)
		}
	}
	return a, nil
}

// A located comment comes with its conversation, and the version that it is about.
type located struct {
	comment      store.Comment
	conversation conversation
	facts        rules.Facts
}

// load loads the comment, if the caller may read it.
func (r Ref) load(c *tools.Context) (located, error) {
	comments, err := c.ConversationWith(r.CommentID)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return located{}, err
	}
	i := slices.IndexFunc(comments, func(comment store.Comment) bool { return comment.ID == r.CommentID })
	if i < 0 {
		return located{}, tools.Refuse(tools.NotFound, "There is no comment “%s”.", r.CommentID)
	}
	f, err := c.Load(tools.Contribute, "comment_id", comments[i].ProductID)
	if err != nil {
		return located{}, err
	}
	f, err = versionOf(c, f, comments[i])
	if err != nil {
		return located{}, err
	}
	return located{comment: comments[i], conversation: comments, facts: f}, nil
}
