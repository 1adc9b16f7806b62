package review

import (
	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
)

// Buttons makes a reviewer's buttons for one assessment.
// Each button carries Seen, so its click is refused if what it decides has changed since the card was drawn.
type Buttons struct {
	card.Layout
	tools.ProductVersion
	Seen tools.Seen
}

// ReviewEvidence returns a button that makes one of review_evidence's decisions on s.
func (b Buttons) ReviewEvidence(label, decision string, s Submission) card.Action {
	return b.button(label, "review_evidence", card.Args{"evidence_id": s.ID, "decision": decision})
}

// AcceptCarried returns the button that accepts all the evidence that was carried from the last version.
func (b Buttons) AcceptCarried() card.Action {
	return b.button("Accept all from the last version", "accept_carried_evidence", b.assessmentArgs()).AsPrimary()
}

// SignOff returns the button that signs off the assessment. It first asks for a confirmation, which names any gap.
func (b Buttons) SignOff(coverage *rules.Coverage) card.Action {
	signOff := b.button("Sign off", "sign_off_assessment", b.assessmentArgs()).AsPrimary()
	signOff.Confirm = card.Sentences(
		"Sign off "+card.Clip(b.Title(), 80)+"?",
		readiness.CoverageGap(coverage),
		"This closes the assessment and freezes its verdict.",
	)
	return signOff
}

// RevokeSignOff returns the button that revokes the sign-off.
func (b Buttons) RevokeSignOff() card.Action {
	return b.button("Revoke the sign-off", "revoke_sign_off", b.assessmentArgs()).WithForm("revoke", "")
}

// Cancel returns the button that cancels the assessment.
func (b Buttons) Cancel() card.Action {
	arguments := card.Args{"assessment_id": b.AssessmentID, "status": string(rules.StatusCancelled)}
	return b.button("Cancel the assessment", "update_assessment_status", arguments).WithForm("cancel", "")
}

func (b Buttons) button(label, tool string, arguments card.Args) card.Action {
	arguments["seen"] = b.Seen.Token
	button := card.Button(label, tool, arguments)
	button.Intent.About = []string{b.AssessmentID}
	return button
}

func (b Buttons) assessmentArgs() card.Args { return card.Args{"assessment_id": b.AssessmentID} }

// BundleButton returns the button that sends an assessment's bundle to the person who clicks.
func BundleButton(assessmentID string) card.Action {
	return downloadButton("Export for an auditor", "export_assessment", card.Args{"assessment_id": assessmentID})
}

func downloadButton(label, tool string, arguments card.Args) card.Action {
	button := card.Button(label, tool, arguments)
	button.Intent.Download = true
	return button
}
