package edit

// This file has what lets every build upload: a newer upload takes the place of an older one.

import (
	"slices"

	"prodsec/rules"
	"prodsec/store"
)

// SubmitTrusted adds an SBOM that is accepted with no review, and sets its id.
// The caller must be trusted, and the scope must have been accepted before.
func (e *Edit) SubmitTrusted(item *rules.Evidence) error {
	item.Review = rules.ReviewAccepted
	item.Reviewed = item.Submitted
	item.Trusted = true
	wasBlocked := len(e.Context.Policy.Blocking(e.Facts, e.Context.Now)) > 0
	if err := e.add(item, Trusted); err != nil {
		return err
	}
	return e.notifyOfTrusted(wasBlocked)
}

// notifyOfTrusted tells the owners when vulnerabilities have begun to block, and the reviewers, once, when only the
// sign-off is left. It leaves a live version alone, whose owners hear when it comes to be at risk.
func (e *Edit) notifyOfTrusted(wasBlocked bool) error {
	if !e.isOpen() {
		return nil
	}
	c := e.Context
	if !wasBlocked && len(c.Policy.Blocking(e.Facts, c.Now)) > 0 {
		return e.NotifyOwners()
	}
	if wasBlocked && rules.StageOf(e.Facts, c.Policy.Evaluate(e.Facts, c.Now)) == rules.StageSignOffDue {
		return c.NotifyReviewersOnce(e.Product, store.TaskID{AssessmentID: e.Assessment.ID, Kind: store.TaskSignOff})
	}
	return nil
}

// replaces reports whether item takes the place of an older submission.
// That is so for the SBOM files of one scope, and for a pipeline's files of one type.
func (e *Edit) replaces(item, older rules.Evidence) bool {
	if older.ID == item.ID || !item.IsFileLike(older) || item.Unnamed && !older.Unnamed {
		return false
	}
	isFromPipeline := e.Context.Caller.Pipeline != "" && older.Submitted.By.Is(item.Submitted.By)
	return item.Type == rules.SBOMType || isFromPipeline
}

// askForReview tells the reviewers of item. waiting is what awaited review before it.
// If item replaces one of those, it takes over that task, and nobody is told twice.
func (e *Edit) askForReview(item rules.Evidence, waiting []rules.Evidence) error {
	if item.CarriedFrom != "" {
		return e.NotifyReviewers(store.TaskCarried, "")
	}
	for _, older := range waiting {
		if older.CarriedFrom == "" && e.replaces(item, older) {
			return e.Context.MoveReviewNotices(older.ID, item.ID)
		}
	}
	return e.NotifyReviewers(store.TaskEvidence, item.ID)
}

// pruneReplaced deletes the submissions that item has replaced, except those that a reviewer has decided on.
// After an upload that is not trusted, it keeps the SBOMs whose findings still count.
func (e *Edit) pruneReplaced(item rules.Evidence) error {
	isTrusted := e.Context.IsTrusted(e.Product)
	counted := e.Assessment.CountedSBOMs(func(other rules.Evidence) bool { return other.File.ID != "" })

	var kept []rules.Evidence
	for _, older := range e.Assessment.Evidence {
		isWaiting := older.Review == rules.ReviewPending
		wasNeverReviewed := isWaiting || older.Trusted
		stillCounts := slices.Contains(counted, older) && (!isWaiting || !isTrusted)
		if !e.replaces(item, older) || !wasNeverReviewed || stillCounts {
			kept = append(kept, older)
			continue
		}

		wasPruned, err := e.Context.PruneEvidence(e.Assessment.ID, older)
		if err != nil {
			return err
		}
		if !wasPruned {
			kept = append(kept, older)
		}
	}
	e.Assessment.Evidence = kept
	return nil
}
