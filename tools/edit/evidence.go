package edit

import (
	"errors"
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/clue"
)

// An EvidenceRef is the argument of a tool that is about one piece of evidence.
type EvidenceRef struct {
	EvidenceID string `json:"evidence_id" jsonschema:"Such as EVD-001"`
}

// Load loads the evidence, if the caller may contribute to its product. The pointer points into the facts.
func (r EvidenceRef) Load(c *tools.Context) (rules.Facts, *rules.Evidence, error) {
	f, err := c.AssessmentWithEvidence(r.EvidenceID)
	if errors.Is(err, store.ErrNotFound) {
		return rules.Facts{}, nil, r.notFound(c)
	}
	if err != nil {
		return rules.Facts{}, nil, err
	}
	if err := c.Authorize(tools.Contribute, f.Product); err != nil {
		return rules.Facts{}, nil, err
	}
	id := rules.Fold(r.EvidenceID)
	i := slices.IndexFunc(f.Assessment.Evidence, func(item rules.Evidence) bool { return rules.Fold(item.ID) == id })
	return f, &f.Assessment.Evidence[i], nil
}

// notFound says why the evidence is not stored.
func (r EvidenceRef) notFound(c *tools.Context) error {
	wasPruned, err := c.WasEvidenceID(r.EvidenceID)
	if err != nil {
		return err
	}
	if wasPruned {
		const format = "A newer upload has replaced %s. Open the product's review again to see that one."
		return tools.Refuse(tools.NotFound, format, r.EvidenceID)
	}
	return tools.Refuse(tools.NotFound, "There is no evidence “%s”.", r.EvidenceID)
}

// Submit adds item to the open assessment, and sets its id. If the same item already awaits review, it adds nothing.
func (e *Edit) Submit(item *rules.Evidence, how Submission) error {
	return e.SubmitInPlaceOf(rules.Evidence{}, item, how)
}

// SubmitInPlaceOf is [Edit.Submit], but item takes over the task of older, so that no reviewer is told twice.
func (e *Edit) SubmitInPlaceOf(older rules.Evidence, item *rules.Evidence, how Submission) error {
	if id, ok := e.findUnreviewed(*item); ok {
		item.ID = id
		return nil
	}
	waiting := e.Assessment.Unreviewed()
	if err := e.add(item, how); err != nil {
		return err
	}
	if older.ID != "" && older.CarriedFrom == "" {
		return e.Context.MoveReviewNotices(older.ID, item.ID)
	}
	return e.askForReview(*item, waiting)
}

// add stores item in the place of what it replaces, and records that.
func (e *Edit) add(item *rules.Evidence, how Submission) error {
	if err := e.Context.AddEvidence(e.Assessment.ID, item); err != nil {
		return err
	}
	e.Assessment.Evidence = append(e.Assessment.Evidence, *item)
	if err := e.pruneReplaced(*item); err != nil {
		return err
	}
	if err := e.ReloadScans(*item); err != nil {
		return err
	}
	if err := clue.Refresh(e.Context, e.Assessment); err != nil {
		return err
	}
	return e.Record(EvidenceSubmitted{Item: e.Item(*item), How: how}, "")
}

// findUnreviewed returns the id of the evidence that awaits review and is the same as item.
func (e *Edit) findUnreviewed(item rules.Evidence) (string, bool) {
	sameScope := func(other rules.Evidence) bool { return other.Type == item.Type && other.Scope == item.Scope }
	unreviewed := e.Assessment.Unreviewed()
	for i, other := range unreviewed {
		sameContent := other.URL == item.URL && other.Text == item.Text && other.File == item.File
		if !sameScope(other) || !sameContent || !other.ValidUntil.Equal(item.ValidUntil) {
			continue
		}
		// The last SBOM of a scope is the one that counts, so to send an earlier one again is a change.
		isReplaced := item.Type == rules.SBOMType && slices.ContainsFunc(unreviewed[i+1:], sameScope)
		if !isReplaced {
			return other.ID, true
		}
	}
	return "", false
}

// Item names a piece of evidence for an event or a message.
func (e *Edit) Item(item rules.Evidence) Item {
	return Item{ID: item.ID, Type: item.Type, Title: e.Context.Policy.EvidenceType(item.Type).Title}
}

// ReloadScans brings the facts up to date after a change to an SBOM or a VEX file. It ignores other evidence.
func (e *Edit) ReloadScans(changed rules.Evidence) error {
	if changed.Type != rules.SBOMType && changed.Type != rules.VEXType {
		return nil
	}
	fresh, err := e.Context.Assessment(e.Assessment.ID)
	if err != nil {
		return err
	}
	e.Assessment.Scans = fresh.Assessment.Scans
	e.Triages = fresh.Triages
	return nil
}

// Resubmit submits a stored file as a revision of earlier evidence, for its product's current version.
// It returns the id of the new evidence.
func Resubmit(c *tools.Context, earlierID string, file rules.File) (string, error) {
	old, earlier, err := EvidenceRef{EvidenceID: earlierID}.Load(c)
	if err != nil {
		return "", err
	}
	if earlier.Type == rules.SBOMType || earlier.Type == rules.VEXType {
		const message = "An SBOM or a VEX file is not edited here. Export it again, and submit that."
		return "", tools.Refuse(tools.Invalid, message)
	}
	current, err := c.Product(old.Product.ID)
	if err != nil {
		return "", err
	}

	item := rules.Evidence{
		Type:       earlier.Type,
		File:       file,
		Submitted:  c.Act(""),
		Review:     rules.ReviewPending,
		DatedAt:    earlier.DatedAt, // new wording does not make it newer
		ValidUntil: earlier.ValidUntil,
	}
	e := New(c, current)
	if err := e.EnsureOpen(); err != nil {
		return "", err
	}
	if err := e.Submit(&item, Revised); err != nil {
		return "", err
	}
	if _, err := e.Finish(); err != nil {
		return "", err
	}
	return item.ID, nil
}
