package review

import (
	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
	"prodsec/tools/scan"
)

// A Buttons makes a reviewer's buttons for one assessment, each tied to the state that is being shown.
type Buttons struct {
	card.Layout
	tools.ProductVersion
	Seen tools.Seen
}

func (d Buttons) button(label, tool string, arguments card.Args) card.Action {
	arguments["seen"] = d.Seen.Token
	a := card.Button(label, tool, arguments)
	a.Intent.About = []string{d.AssessmentID}
	return a
}

func (d Buttons) approval() card.Args { return card.Args{"assessment_id": d.AssessmentID} }

func (d Buttons) ReviewEvidence(label, decision string, s Submission) card.Action {
	return d.button(label, "review_evidence", card.Args{"evidence_id": s.ID, "decision": decision})
}

func (d Buttons) SubmissionLine(s Submission) card.Line {
	l := DrawSubmission(d.Layout, s)
	l.Actions = append([]card.Action{d.ReviewEvidence("Accept", "accept", s).AsPrimary(), d.ReviewEvidence("Reject", "reject", s).WithForm("reject", s.Title)}, l.Actions...)
	switch {
	case s.Decides != nil:
		l.Actions = append(l.Actions, scan.FindingsButton("What it would decide", d.AssessmentID, "proposed"))
	case s.Type == rules.SBOMType && s.File.ID != "":
		l.Actions = append(l.Actions, scan.FindingsButton("Findings", d.AssessmentID, ""))
	}
	return l
}

func (d Buttons) AcceptCarried() card.Action {
	return d.button("Accept all from the last version", "accept_carried_evidence", d.approval()).AsPrimary()
}

func (d Buttons) WaiverLine(w Waiver) card.Line {
	decide := func(label, decision string) card.Action {
		return d.button(label, "decide_waiver", card.Args{"waiver_id": w.ID, "decision": decision})
	}
	l := DrawWaiver(d.Layout, w)
	l.Actions = []card.Action{decide("Revoke", "revoke").WithForm("revoke_waiver", w.Title)}
	if w.State == rules.WaiverRequested {
		l.Actions = []card.Action{decide("Grant", "grant").AsPrimary(), decide("Deny", "deny").WithForm("deny", w.Title)}
	}
	return l
}

func (d Buttons) SetService(label, service string, to rules.ServiceStatus) card.Action {
	return d.button(label, "update_service_status", card.Args{"product_id": d.AssessmentID, "service": service, "status": string(to)})
}

// ServiceActions are the steps that make sense from a service's status.
func (d Buttons) ServiceActions(service string, from rules.ServiceStatus, stalled bool) []card.Action {
	run := func(label string) card.Action { return d.SetService(label, service, rules.ServiceRunning) }
	complete := d.SetService("Complete", service, rules.ServiceComplete)
	block := d.SetService("Block", service, rules.ServiceBlocked).WithForm("block", service)
	fail := d.SetService("Fail", service, rules.ServiceFailed).WithForm("fail", service)
	switch {
	case stalled:
		return []card.Action{run("Still running"), complete, block, fail}
	case from == rules.ServiceRunning:
		return []card.Action{complete, block, fail}
	case from == rules.ServiceBlocked:
		return []card.Action{run("Resume"), complete, fail}
	case from == rules.ServiceFailed:
		return []card.Action{run("Test again"), complete}
	case from == rules.ServiceComplete:
		return []card.Action{run("Reopen")}
	default:
		return []card.Action{run("Start"), complete, block}
	}
}

func (d Buttons) SignOff(coverage *rules.Coverage) card.Action {
	a := d.button("Sign off", "sign_off_assessment", d.approval()).AsPrimary()
	a.Confirm = card.Sentences("Sign off "+card.Clip(d.Title(), 80)+"?", readiness.CoverageGap(coverage), "This closes the assessment and freezes its verdict.")
	return a
}

func (d Buttons) RevokeSignOff() card.Action {
	return d.button("Revoke the sign-off", "revoke_sign_off", d.approval()).WithForm("revoke", "")
}

func (d Buttons) Cancel() card.Action {
	change := card.Args{"assessment_id": d.AssessmentID, "status": string(rules.StatusCancelled)}
	return d.button("Cancel the assessment", "update_assessment_status", change).WithForm("cancel", "")
}

// BundleButton has an assessment's bundle sent to whoever clicks.
func BundleButton(assessment string) card.Action {
	a := card.Button("Export for an auditor", "export_assessment", card.Args{"assessment_id": assessment})
	a.Intent.Download = true
	return a
}
