package record

import (
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// askForErased tells each team of the evidence that this redaction has taken from an open assessment.
// The entry in the product's history also makes stale any card that still offers to accept it.
func (out *Redaction) askForErased(c *tools.Context, erasedBefore []string) error {
	erased, err := c.ErasedEvidence()
	if err != nil {
		return err
	}
	for _, id := range erased {
		if slices.Contains(erasedBefore, id) {
			continue
		}
		f, err := c.AssessmentWithEvidence(id)
		if err != nil {
			return err
		}
		item, inUse := evidenceInUse(f.Assessment, id)
		if !inUse {
			continue
		}
		event := evidenceErased{ID: id, Type: item.Type, Title: c.Policy.Title(item.Type)}
		if err := c.RecordEvent(&f, c.Act(""), event); err != nil {
			return err
		}
		if err := c.NotifyOwners(f.Product); err != nil {
			return err
		}
		out.SendAgain = append(out.SendAgain, id)
	}
	return nil
}

// evidenceInUse finds the evidence, and reports whether it awaited review or stood as accepted in an open assessment.
func evidenceInUse(a *rules.Assessment, id string) (rules.Evidence, bool) {
	i := slices.IndexFunc(a.Evidence, func(e rules.Evidence) bool { return e.ID == id })
	item := a.Evidence[i]
	replaced := slices.ContainsFunc(a.Evidence[i+1:], func(later rules.Evidence) bool {
		return later.Type == item.Type && later.Scope == item.Scope && later.Review == rules.ReviewAccepted
	})
	counted := item.Review == rules.ReviewPending || item.Review == rules.ReviewAccepted
	return item, a.Status.Open() && counted && !replaced
}

type evidenceErased struct {
	ID    string `json:"id"`
	Type  string `json:"type"`
	Title string `json:"title"`
}

func (e evidenceErased) Describe(t tools.Tense) store.Event {
	summary := "erased " + t.WithID(e.Title, e.ID) + ", which must be sent again"
	return store.Event{Action: "evidence_erased", Kind: store.EventEvidence, Subject: e.Type, Summary: summary}
}
