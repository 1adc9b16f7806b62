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
func (w *Worklist) addAsked(c *tools.Context, s *survey, tasks line) error {
	isTask := map[string]bool{}
	for _, g := range tasks {
		for _, t := range g.tasks {
			if t.id.Kind == store.TaskAnswer {
				isTask[t.id.About] = true
			}
		}
	}

	isOwned := tools.SetOf(s.ownedIDs) // a reviewer who owns a product speaks for its team
	var all []store.AskedProduct
	for _, p := range s.asked {
		p.OpenQuestions = slices.DeleteFunc(p.OpenQuestions, func(q rules.OpenQuestion) bool {
			isForAnyone := q.WaitingOn == rules.Security && p.Assignee.IsZero()
			concernsCaller := isForAnyone || s.askedByCaller[q.ID] || p.Assignee.Is(c.Caller.Person)
			return !concernsCaller || isTask[q.ID]
		})
		if len(p.OpenQuestions) > 0 && !isOwned[p.ProductID] {
			all = append(all, p)
		}
	}
	slices.SortStableFunc(all, compareAsked)
	w.AskedTotal = len(all)

	shown := all[:min(len(all), maxAskedShown)]
	load := func(p store.AskedProduct) (rules.Facts, error) { return c.Product(p.ProductID) }
	products, err := store.Gather(c.Tx, shown, load)
	if err != nil {
		return err
	}
	for i, f := range products {
		asked := Asked{ProductVersion: tools.ProductVersionOf(f), OpenQuestions: shown[i].OpenQuestions}
		w.Asked = append(w.Asked, asked)
	}
	return nil
}

// compareAsked puts first what security must answer, and then the oldest.
func compareAsked(a, b store.AskedProduct) int {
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
