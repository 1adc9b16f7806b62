package record

import (
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// askToSendAgain tells each team which evidence this redaction has taken from its open assessment.
// The entry in the product's history also makes any card stale that still offers to accept that evidence.
func (e *eraser) askToSendAgain(erasedBefore []string) error {
	c := e.call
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
		if !inUse || f.Product.IsRetired() {
			continue
		}

		event := evidenceErased{ID: id, Type: item.Type, Title: c.Policy.Title(item.Type)}
		if err := c.RecordEvent(&f, c.Act(""), event); err != nil {
			return err
		}
		if err := c.NotifyOwners(f.Product); err != nil {
			return err
		}
		e.result.SendAgain = append(e.result.SendAgain, id)
	}
	return nil
}

// evidenceInUse finds the evidence, and reports whether an open assessment counted it: as pending, or as accepted
// and not replaced.
func evidenceInUse(a *rules.Assessment, id string) (rules.Evidence, bool) {
	i := indexOfEvidence(a, id)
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
