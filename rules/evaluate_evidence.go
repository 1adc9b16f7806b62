package rules

import (
	"cmp"
	"slices"
	"time"
)

func (e *evaluation) checkEvidence(required Requirement) {
	check := EvidenceCheck{Requirement: required, Title: e.policy.Title(required.Name)}
	check.State, check.Item = e.evidenceState(required.Name)
	if check.State != EvidenceAccepted {
		check.Waiver = e.blockUnlessWaived(required, check.Title, e.evidenceBlocker(check))
		if check.Waiver != nil {
			check.State = EvidenceWaived
		}
	}

	if !check.State.Met() && !check.AtSignOff {
		e.verdict.Ready = false
	}
	e.verdict.Evidence = append(e.verdict.Evidence, check)
	if check.Name == SBOMType && check.State == EvidenceAccepted {
		e.checkScopes(required)
	}
}

// listProvided records the evidence types that are accepted, whether or not they are required.
func (e *evaluation) listProvided() {
	for _, item := range e.assessment.Evidence {
		if item.Review != ReviewAccepted || slices.Contains(e.verdict.Provided, item.Type) {
			continue
		}
		if state, _ := e.evidenceState(item.Type); state == EvidenceAccepted {
			e.verdict.Provided = append(e.verdict.Provided, item.Type)
		}
	}
	slices.Sort(e.verdict.Provided)
}

// deferClosingEvidence removes the blockers for missing evidence that is due only at sign-off,
// until the testing is done.
func (e *evaluation) deferClosingEvidence() {
	v := &e.verdict
	isUnmet := func(s ServiceCheck) bool { return !s.Met() }
	if v.Ready && !slices.ContainsFunc(v.Services, isUnmet) {
		return
	}
	v.Blockers = slices.DeleteFunc(v.Blockers, func(b Blocker) bool {
		return b.Kind == BlockEvidenceMissing && v.isDueAtSignOff(b.About)
	})
}

func (v *Verdict) isDueAtSignOff(evidenceType string) bool {
	return slices.ContainsFunc(v.Evidence, func(c EvidenceCheck) bool { return c.AtSignOff && c.Name == evidenceType })
}

// evidenceState returns the state of an evidence type, and the submission that decides it.
func (e *evaluation) evidenceState(evidenceType string) (EvidenceState, *Evidence) {
	if evidenceType == SBOMType {
		return e.sbomState()
	}
	return e.policy.evidenceState(e.assessment.Evidence, evidenceType, e.now)
}

// evidenceState picks among submissions that replace one another. An accepted one supersedes
// all before it, even after it is erased. No other submission supersedes anything.
func (p *Policy) evidenceState(all []Evidence, evidenceType string, now time.Time) (EvidenceState, *Evidence) {
	var accepted, pending, rejected, erased *Evidence
	for i := range all {
		item := &all[i]
		if item.Type != evidenceType {
			continue
		}
		switch {
		case item.Erased && item.Review == ReviewAccepted:
			accepted, pending, rejected = nil, nil, nil
			erased = item
		case item.Erased && item.Review == ReviewPending:
			erased = item
		case item.Review == ReviewAccepted:
			pending, rejected = nil, nil
			accepted = item
		case item.Review == ReviewPending:
			pending = cmp.Or(pending, item)
		case item.Review == ReviewRejected:
			rejected = item
		}
	}

	switch {
	case accepted != nil && !p.Expired(*accepted, now):
		return EvidenceAccepted, accepted
	case pending != nil:
		return EvidenceAwaiting, pending
	case rejected != nil:
		return EvidenceRejected, rejected
	case accepted != nil:
		return EvidenceExpired, accepted
	default:
		return EvidenceMissing, erased
	}
}

func (e *evaluation) evidenceBlocker(check EvidenceCheck) Blocker {
	item := check.Item
	title := check.Title
	if item != nil && item.Type == SBOMType {
		title = e.sbomTitle(item)
	}

	switch check.State {
	case EvidenceAwaiting:
		return Blocker{
			Kind:      BlockEvidenceAwaiting,
			Text:      title + ": awaiting review",
			WaitingOn: Security,
			Since:     item.Submitted.At,
		}
	case EvidenceRejected:
		return Blocker{
			Kind:      BlockEvidenceRejected,
			Text:      withReason(title+": rejected", item.Reviewed),
			WaitingOn: Team,
			Since:     item.Reviewed.At,
		}
	case EvidenceExpired:
		return Blocker{
			Kind:      BlockEvidenceExpired,
			Text:      title + ": expired",
			WaitingOn: Team,
			Since:     e.policy.Expiry(*item),
		}
	default:
		text := title + ": missing"
		if item != nil {
			text = title + ": erased by an admin; send it again"
		}
		return Blocker{Kind: BlockEvidenceMissing, Text: text, WaitingOn: Team, Since: e.assessment.OpenedAt}
	}
}
