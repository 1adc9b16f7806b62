package digest

import (
	"cmp"
	"slices"

	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/report"
)

// compose returns a channel's digest, and the baseline for its next one.
func compose(channel string, survey report.Survey, last store.Baseline) (report.Digest, store.Baseline) {
	digest, listed := compare(survey, stillCovered(last.Listed, survey))
	next := store.Baseline{Channel: channel, Listed: listed, Policy: digest.Policy}

	policyChanged := last.Policy != "" && last.Policy != digest.Policy
	if policyChanged {
		digest.PolicyWas = last.Policy
	}
	// An empty digest is not posted, so the next one must still report the change.
	if policyChanged && digest.Empty() {
		next.Policy = last.Policy
	}
	return digest, next
}

// compare marks what is new and what has cleared since last. It also returns what is listed now.
// For a channel's first digest, last is nil and nothing is marked.
func compare(survey report.Survey, last store.Listed) (report.Digest, store.Listed) {
	digest := report.Digest{
		Blockers:   make([]report.DigestBlocker, 0, len(survey.Blockers)),
		Overdue:    tools.OrEmpty(survey.Overdue),
		Scope:      survey.Scope,
		Unassessed: survey.Unassessed,
		AuditHead:  survey.AuditHead,
		Basis:      survey.Basis,
	}
	listed := store.Listed{}

	for _, blocker := range survey.Blockers {
		key := blocker.Key()
		assessment, ok := listed[blocker.AssessmentID]
		if !ok {
			assessment = store.ListedAssessment{
				ProductID: blocker.ProductID,
				Title:     blocker.Title(),
				Blockers:  map[string]string{},
			}
			listed[blocker.AssessmentID] = assessment
		}
		assessment.Blockers[key] = blocker.Text

		if blocker.Snoozed() {
			digest.Snoozed++
			continue
		}
		_, wasListed := last[blocker.AssessmentID].Blockers[key]
		isNew := last != nil && !wasListed
		digest.Blockers = append(digest.Blockers, report.DigestBlocker{PortfolioBlocker: blocker, New: isNew})
	}

	digest.Cleared = cleared(last, listed)
	return digest, listed
}

// cleared returns the blockers that were listed before, and are not now.
func cleared(before, now store.Listed) []report.ClearedBlocker {
	gone := []report.ClearedBlocker{}
	for id, was := range before {
		for key, text := range was.Blockers {
			if _, stillListed := now[id].Blockers[key]; !stillListed {
				blocker := report.ClearedBlocker{
					ProductID:    was.ProductID,
					AssessmentID: id,
					Title:        was.Title,
					Text:         text,
				}
				gone = append(gone, blocker)
			}
		}
	}
	slices.SortFunc(gone, func(a, b report.ClearedBlocker) int {
		return cmp.Or(cmp.Compare(a.Title, b.Title), cmp.Compare(a.Text, b.Text))
	})
	return gone
}
