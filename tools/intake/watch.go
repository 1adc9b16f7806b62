package intake

import (
	"context"
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/clue"
)

// signalsDoor names these calls in the audit log.
const signalsDoor = "signals"

// assessmentsPerCall keeps the transaction of one call short.
const assessmentsPerCall = 10

// Unread is the arguments of read_clues.
type Unread struct {
	AssessmentIDs []string `json:"assessment_ids"`
}

var readClues = tools.Define(tools.Tool[Unread, struct{}]{
	Name:        "read_clues",
	Description: "Read these assessments' evidence for the signals in force. It tells nobody.",
	Class:       tools.Local,
	Needs:       tools.Admin,
	Changes:     true,
	Run:         func(c *tools.Context, in Unread) (struct{}, error) { return struct{}{}, read(c, in.AssessmentIDs) },
	AfterWrite:  readAndAsk,
})

var askTeams = tools.Define(tools.Tool[struct{}, struct{}]{
	Name:        "ask_about_contradictions",
	Description: "Ask the owners about each contradiction that they have not been asked about.",
	Class:       tools.Local,
	Needs:       tools.Admin,
	Changes:     true,
	Run:         func(c *tools.Context, _ struct{}) (struct{}, error) { return struct{}{}, ask(c, "") },
})

func readAndAsk(c *tools.Context, productID string) error {
	unread, err := c.AssessmentsWithUnread(productID, clue.ReadWith(c.Policy))
	if err != nil {
		return err
	}
	if err := read(c, unread); err != nil {
		return err
	}
	return ask(c, productID)
}

func read(c *tools.Context, assessmentIDs []string) error {
	for _, id := range assessmentIDs {
		f, err := c.Assessment(id)
		if err != nil {
			return err
		}
		if err := clue.Refresh(c, f.Assessment); err != nil {
			return err
		}
	}
	return nil
}

// ask tells the owners of one product or, for "", of all, of each contradiction that is news to them.
func ask(c *tools.Context, productID string) error {
	all, err := c.OpenWithClues(productID)
	if err != nil {
		return err
	}
	revisions := map[string]int{} // another of the product's assessments may have added to its history
	for _, f := range all {
		f.Product.Revision = max(f.Product.Revision, revisions[f.Product.ID])
		if err := askOwners(c, &f); err != nil {
			return err
		}
		revisions[f.Product.ID] = f.Product.Revision
	}
	return nil
}

func askOwners(c *tools.Context, f *rules.Facts) error {
	for _, found := range c.Policy.OpenContradictions(*f) {
		isFirst, err := c.MarkAsked(*f, found.Field)
		if err != nil {
			return err
		}
		if !isFirst {
			continue
		}

		question, _ := c.Policy.Question(found.Field)
		act := rules.Act{By: tools.System("").Person, At: c.Now}
		if err := c.RecordEvent(f, act, contradicted{Field: found.Field, Question: question.Text}); err != nil {
			return err
		}
		if err := c.NotifyOwners(f.Product); err != nil {
			return err
		}
	}
	return nil
}

const contradictionFound = "contradiction_found"

// contradicted names no source, since members may see what has changed since a sign-off.
type contradicted struct {
	Field    string `json:"field"`
	Question string `json:"question"`
}

func (e contradicted) Describe(tools.Tense) store.Event {
	summary := "asks whether “no” is still the answer to “" + e.Question + "”, since the evidence contradicts it"
	return store.Event{Action: contradictionFound, Kind: store.EventAssessment, Summary: summary}
}

// FollowSignals is [CatchUp] after an upgrade, or a change of the policy. At any other time it does nothing.
func FollowSignals(ctx context.Context, db *store.DB, gate *tools.Gate) error {
	// A new rule can make a contradiction of a clue that was there all along.
	readWith := clue.ReadWith(gate.Policy()) + " " + gate.Policy().Digest
	isRead, err := store.ReadValue(ctx, db, func(tx *store.Tx) (bool, error) { return tx.IsAllReadWith(readWith) })
	if err != nil || isRead {
		return err
	}
	if err := CatchUp(ctx, db, gate); err != nil {
		return err
	}
	return db.Write(ctx, func(tx *store.Tx) error { return tx.MarkAllReadWith(readWith) })
}

// CatchUp reads the evidence of open and live assessments that has not been read for the signals in force.
// Owners are asked only when all is read, so each gets one message for all of their products.
func CatchUp(ctx context.Context, db *store.DB, gate *tools.Gate) error {
	unread, err := store.ReadValue(ctx, db, func(tx *store.Tx) ([]string, error) {
		return tx.AssessmentsWithUnread("", clue.ReadWith(gate.Policy()))
	})
	if err != nil {
		return err
	}
	for ids := range slices.Chunk(unread, assessmentsPerCall) {
		if err := gate.CallAsSystem(ctx, signalsDoor, readClues.Name, Unread{AssessmentIDs: ids}); err != nil {
			return err
		}
	}

	isDue, err := store.ReadValue(ctx, db, func(tx *store.Tx) (bool, error) { return hasUnasked(tx, gate.Policy()) })
	if err != nil || !isDue {
		return err
	}
	return gate.CallAsSystem(ctx, signalsDoor, askTeams.Name, struct{}{})
}

func hasUnasked(tx *store.Tx, p *rules.Policy) (bool, error) {
	all, err := tx.OpenWithClues("")
	if err != nil {
		return false, err
	}
	for _, f := range all {
		for _, found := range p.OpenContradictions(f) {
			if wasAsked, err := tx.WasAsked(f, found.Field); err != nil || !wasAsked {
				return true, err
			}
		}
	}
	return false, nil
}
