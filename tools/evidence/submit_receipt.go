package evidence

import (
	"prodsec/rules"
	"prodsec/rules/checklist"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
	"prodsec/tools/review"
)

// A Receipt is what an upload over HTTP is told. It ends up in a build's log, so it holds no restricted data.
type Receipt struct {
	EvidenceID string       `json:"evidence_id"`
	Review     rules.Review `json:"review"`
	// Changed is false if the upload only repeats EvidenceID.
	Changed bool `json:"changed"`
	// Unnamed is set if the SBOM counts only beside that of a signed-off version, which the upload did not name.
	Unnamed bool `json:"unnamed,omitempty"`
	// Checks has only the policy's names for them, and Misfit none of the SBOM's words.
	Checks *checklist.Summary `json:"checks,omitempty"`
	Misfit review.Misfit      `json:"misfit,omitzero"`
	readiness.Report
}

// Receipt leaves out what only the product's owners and reviewers may see.
func (r Change) Receipt() Receipt {
	receipt := Receipt{
		EvidenceID: r.EvidenceID,
		Review:     r.Review,
		Changed:    len(r.Done) > 0,
		Unnamed:    r.Unnamed,
		Checks:     r.Checks,
		Report:     r.Report,
	}
	if r.Fit != nil {
		receipt.Misfit = r.Fit.Misfit
	}
	return receipt
}

// ReceiptCard says what became of an upload, and what blocks its version now.
func ReceiptCard(r Receipt) card.Card {
	outcome := "Uploaded as " + r.EvidenceID
	if !r.Changed {
		outcome = "The same as " + r.EvidenceID
	}
	mark, state := card.Idle, string(r.Review)
	switch r.Review {
	case rules.ReviewPending:
		mark, state = card.Waiting, "awaiting review"
	case rules.ReviewAccepted:
		mark, state = card.Done, "in effect"
	}

	c := card.Card{Mark: mark, Title: card.Join(outcome, state, r.Title())}
	if r.Unnamed {
		c.Add("", card.WarningLine("The upload names no version, so the SBOM of the signed-off one still counts too."))
	}
	if warning := r.Misfit.Warning(); warning != "" {
		c.Add("", card.WarningLine(warning))
	}
	if r.Checks != nil {
		line := review.SummaryLine(*r.Checks)
		if len(r.Checks.NotFound) > 0 && r.Review == rules.ReviewPending {
			line.Note = howToReplace(r.EvidenceID)
		}
		c.Add("", line)
	}
	c.Add("Blockers", card.Bullets(r.Blockers)...)
	return c
}
