package comment

import (
	"context"
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// Remind queues one reminder for each question that a team has left unanswered for as long as security has for a
// task. Such a question stops security's clock, so nothing else would come due. It waits for working hours.
func Remind(ctx context.Context, db *store.DB, gate *tools.Gate) error {
	late, err := store.ReadValue(ctx, db, func(tx *store.Tx) ([]store.AskedProduct, error) {
		return withLateAnswers(gate.Inspect(tx))
	})
	if err != nil || len(late) == 0 {
		return err
	}
	return db.Write(ctx, func(tx *store.Tx) error {
		c := gate.Inspect(tx)
		stillLate, err := withLateAnswers(c)
		if err != nil {
			return err
		}
		for _, asked := range stillLate {
			if err := remindTeam(c, asked); err != nil {
				return err
			}
		}
		return nil
	})
}

func withLateAnswers(c *tools.Context) ([]store.AskedProduct, error) {
	if !rules.InWorkingHours(c.Now, c.Zone) {
		return nil, nil
	}
	products, err := c.AskedProducts()
	if err != nil {
		return nil, err
	}
	isLate := func(q rules.OpenQuestion) bool { return needsReminder(c, q) }
	return slices.DeleteFunc(products, func(p store.AskedProduct) bool {
		return !slices.ContainsFunc(p.OpenQuestions, isLate)
	}), nil
}

func needsReminder(c *tools.Context, q rules.OpenQuestion) bool {
	due := rules.AddWorkingDays(q.Since, c.Policy.ReviewWithinDays, c.Zone)
	return q.WaitingOn == rules.Team && !q.Reminded && !c.Now.Before(due)
}

func remindTeam(c *tools.Context, p store.AskedProduct) error {
	for i, q := range p.OpenQuestions {
		if !needsReminder(c, q) {
			continue
		}
		p.OpenQuestions[i].Reminded = true
		comments, err := c.ConversationWith(q.ID)
		if err != nil {
			return err
		}
		id := store.LastQuestion(comments).ID
		if _, err := Deliveries.Add(c.Tx, id+":reminder", Ref{CommentID: id, Reminder: true}); err != nil {
			return err
		}
	}
	return c.SaveOpenQuestions(rules.Product{ID: p.ProductID, OpenQuestions: p.OpenQuestions})
}
