package queue

import (
	"cmp"
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
)

// maxAskedShown is how many products' open questions a reviewer's worklist shows.
const maxAskedShown = 5

// Asked is a product with those of its open questions that concern one reviewer.
type Asked struct {
	tools.ProductVersion
	OpenQuestions []rules.OpenQuestion `json:"open_questions"`
}

// addAsked adds the open questions that are not among security's tasks: those that the team must answer, and those
// about a product with no assessment under way.
func (w *Worklist) addAsked(c *tools.Context, tasks []timedTask) error {
	products, err := c.WithOpenQuestions()
	if err != nil || len(products) == 0 {
		return err
	}
	askedByCaller, err := c.ConversationsAskedBy(c.Caller.Person)
	if err != nil {
		return err
	}
	isTask := map[string]bool{}
	for _, t := range tasks {
		if t.Kind == store.TaskAnswer {
			isTask[t.About] = true
		}
	}

	var all []Asked
	for _, f := range products {
		asked := Asked{ProductVersion: tools.ProductVersionOf(f)}
		for _, q := range f.Product.OpenQuestions {
			isForAnyone := q.WaitingOn == rules.Security && asked.Assignee.IsZero()
			concernsCaller := isForAnyone || askedByCaller[q.ID] || asked.Assignee.Is(c.Caller.Person)
			if concernsCaller && !isTask[q.ID] {
				asked.OpenQuestions = append(asked.OpenQuestions, q)
			}
		}
		if len(asked.OpenQuestions) > 0 && c.PartyIn(f.Product) == rules.Security {
			all = append(all, asked)
		}
	}
	slices.SortStableFunc(all, compareAsked)
	w.Asked = all[:min(len(all), maxAskedShown)]
	w.AskedTotal = len(all)
	return nil
}

// compareAsked puts first what security must answer, and then the oldest.
func compareAsked(a, b Asked) int {
	owed := countAwaiting(b.OpenQuestions, rules.Security) - countAwaiting(a.OpenQuestions, rules.Security)
	return cmp.Or(owed, a.OpenQuestions[0].Since.Compare(b.OpenQuestions[0].Since))
}

func countAwaiting(open []rules.OpenQuestion, party rules.Party) int {
	return len(rules.Awaiting(open, party))
}

// owesAnswer reports whether security must answer one of the questions.
func owesAnswer(all []Asked) bool {
	return slices.ContainsFunc(all, func(a Asked) bool { return countAwaiting(a.OpenQuestions, rules.Security) > 0 })
}

// turnNote tells an owner in a few words whose turn it is. It is empty if no question is open.
func turnNote(open []rules.OpenQuestion) string {
	switch {
	case len(open) == 0:
		return ""
	case countAwaiting(open, rules.Team) > 0:
		return "your turn to answer"
	default:
		return "security's turn to answer"
	}
}

func askedLines(all []Asked, total int, now time.Time) []card.Line {
	var lines []card.Line
	for _, asked := range all {
		for _, line := range readiness.OpenQuestionLines(asked.ProductID, asked.OpenQuestions, now) {
			line.Text = slices.Insert(line.Text, 0, card.Plain(card.Clip(asked.Title(), 80)+" · "))
			lines = append(lines, line)
		}
	}
	if more := total - len(all); more > 0 {
		lines[len(lines)-1].Note = "And on " + card.Count(more, "more product") + "."
	}
	return lines
}

// addQuestion adds the comment that the task is to answer.
func (t *Task) addQuestion(c *tools.Context, conversationID string) error {
	comments, err := c.ConversationWith(conversationID)
	if err != nil {
		return err
	}
	t.Question = new(store.LastQuestion(comments))
	return nil
}

func answerLine(task Task) card.Line {
	q := task.Question
	text := card.Plain(" asks: “" + card.Clip(tools.OneLine(q.Text), 200) + "”")
	line := card.NewLine(card.Question, card.Strong(card.Clip(q.By.Label(), 40)), text)
	line.Actions = []card.Action{
		readiness.ReplyButton("Answer", task.ProductID, q.Conversation).AsPrimary(),
		readiness.ConversationButton("Conversation", task.ProductID, q.Conversation),
	}
	return line
}
