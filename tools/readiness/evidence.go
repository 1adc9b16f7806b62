package readiness

import (
	"time"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

// EvidenceLists gives the state of the required evidence. The lists are sorted by type.
type EvidenceLists struct {
	// RequiredEvidence is what READY needs. Evidence that is due only at sign-off is listed only in Evidence.
	RequiredEvidence []string `json:"required_evidence"`
	// ProvidedEvidence is accepted and has not expired.
	ProvidedEvidence []string `json:"provided_evidence"`
	// MissingEvidence is required, and neither accepted nor waived.
	MissingEvidence []string       `json:"missing_evidence"`
	Evidence        []EvidenceLine `json:"evidence"`
}

// An EvidenceLine is one required evidence type.
type EvidenceLine struct {
	Type      string              `json:"type"`
	Title     string              `json:"title"`
	State     rules.EvidenceState `json:"state"`
	Rules     []string            `json:"rules"`
	ExpiresAt time.Time           `json:"expires_at,omitzero"`
	rules.Terms
	Citations []string `json:"citations,omitempty"`
}

// EvidenceListsOf lists the evidence that v requires. No list is nil.
func EvidenceListsOf(policy *rules.Policy, v rules.Verdict) EvidenceLists {
	lists := EvidenceLists{
		RequiredEvidence: []string{},
		ProvidedEvidence: tools.OrEmpty(v.Provided),
		MissingEvidence:  []string{},
		Evidence:         []EvidenceLine{},
	}
	for _, check := range v.Evidence {
		lists.Evidence = append(lists.Evidence, evidenceLineOf(policy, check))
		if check.AtSignOff {
			continue
		}
		lists.RequiredEvidence = append(lists.RequiredEvidence, check.Name)
		if !check.State.Met() {
			lists.MissingEvidence = append(lists.MissingEvidence, check.Name)
		}
	}
	return lists
}

func evidenceLineOf(policy *rules.Policy, check rules.EvidenceCheck) EvidenceLine {
	line := EvidenceLine{
		Type:      check.Name,
		Title:     check.Title,
		State:     check.State,
		Rules:     check.Rules,
		Terms:     check.Terms,
		Citations: policy.Citations(check.Rules),
	}
	if check.State == rules.EvidenceAccepted {
		line.ExpiresAt = policy.Expiry(*check.Item)
	}
	return line
}

// DrawEvidence draws a required evidence type with its state.
func DrawEvidence(l card.Layout, e EvidenceLine) card.Line {
	mark := evidenceMark(e.State)
	var when string
	switch {
	case e.AtSignOff && e.State == rules.EvidenceMissing:
		mark = card.Idle
		when = "due at sign-off"
	case !e.ExpiresAt.IsZero():
		when = "until " + l.Date(e.ExpiresAt)
	}
	details := card.Join(when, Cited(e.Citations, e.Unwaivable))
	line := card.NewLine(mark, card.Plain(e.Title+": "+card.Words(e.State)))
	if details != "" {
		line.Text = append(line.Text, card.Plain("  "), card.Faint(details))
	}
	return line
}

func evidenceMark(state rules.EvidenceState) card.Mark {
	switch state {
	case rules.EvidenceAccepted:
		return card.Done
	case rules.EvidenceWaived:
		return card.Waived
	case rules.EvidenceAwaiting:
		return card.Waiting
	default:
		return card.Missing
	}
}
