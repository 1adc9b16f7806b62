package assessment

import (
	"slices"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
	"prodsec/tools/review"
)

// deskCard is the card on which a reviewer works. An owner gets it without the buttons.
func deskCard(l card.Layout, r Assessment) card.Card {
	if r.Records == nil {
		return readiness.Card(l, r.Report)
	}
	d, c := review.Buttons{Layout: l, ProductVersion: r.ProductVersion, Seen: r.Seen}, readiness.VerdictCard(l, r.Report)
	decides := r.Records.MayApprove && r.Status.Open()
	if r.Records.IsReviewer && !r.Records.MayApprove {
		c.Add("", card.NewLine(card.Warning, card.Plain("You have owned this product during the assessment, so its approvals are another reviewer's.")))
	}
	if warning := review.LeftOutWarning(r.Records.ScopesLeftOut); warning != "" {
		c.Add("", card.NewLine(card.Warning, card.Plain(warning)))
	}
	drawEvidence, drawWaiver := func(item review.Submission) card.Line { return review.DrawSubmission(l, item) }, func(item review.Waiver) card.Line { return review.DrawWaiver(l, item) }
	if decides {
		drawEvidence, drawWaiver = d.SubmissionLine, d.WaiverLine
	}
	c.Add("Awaiting review", card.Lines(r.Records.Unreviewed, drawEvidence)...)
	if decides && slices.ContainsFunc(r.Records.Unreviewed, func(s review.Submission) bool { return s.CarriedFrom != "" }) {
		c.Sections[len(c.Sections)-1].Actions = []card.Action{d.AcceptCarried()}
	}
	c.Add("Waivers", card.Lines(r.Records.Waivers, drawWaiver)...)
	readiness.AddBlockers(&c, r.ProductVersion, slices.DeleteFunc(slices.Clone(r.BlockerDetails), func(b rules.Blocker) bool {
		return b.Kind == rules.BlockEvidenceAwaiting || slices.ContainsFunc(r.Records.Services, func(s rules.Service) bool { return s.Name == b.About && r.Status.Open() })
	}), r.AsOf)
	c.Add("Accepted", card.Lines(r.Records.Standing, func(s review.Submission) card.Line {
		accepted := review.DrawSubmission(l, s)
		if decides {
			accepted.Actions = append(accepted.Actions, d.ReviewEvidence("Withdraw", "withdraw", s).WithForm("reject", s.Title))
			accepted.Actions = append(accepted.Actions, d.RetireScope(s)...)
		}
		return accepted
	})...)
	c.Add("Scopes that need a new SBOM", card.Lines(r.Records.Owed, func(s review.Submission) card.Line {
		owed := review.DrawSubmission(l, s)
		owed.Mark = card.Missing
		if decides {
			owed.Actions = append(owed.Actions, d.RetireScope(s)...)
		}
		return owed
	})...)
	c.Add(readiness.TestingHeading(r.Progress), card.Lines(r.Records.Services, func(s rules.Service) card.Line { return serviceLine(d, r, s) })...)
	c.Actions = closingActions(d, r)
	return c
}

func serviceLine(d review.Buttons, r Assessment, s rules.Service) card.Line {
	waived := slices.ContainsFunc(r.Waivers, func(w readiness.WaiverLine) bool { return w.Requirement == s.Name })
	stalled := slices.ContainsFunc(r.BlockerDetails, func(b rules.Blocker) bool { return b.About == s.Name && b.Kind == rules.BlockServiceStalled })
	l := readiness.DrawService(readiness.ServiceLine{Service: s.Name, Status: s.Status, Waived: waived})
	l.Note = ""
	var remarks []string
	if s.Status != rules.ServiceNotStarted {
		remarks = append(remarks, s.Changed.By.Label()+", "+d.Date(s.Changed.At), s.Changed.Reason)
	}
	if s.WaitingOn != "" {
		remarks = append(remarks, readiness.WaitingHeadings[s.WaitingOn])
	}
	if !s.FailedAt.IsZero() && s.Status != rules.ServiceFailed {
		remarks = append(remarks, "failed on "+d.Date(s.FailedAt))
	}
	if stalled {
		l.Mark, remarks = card.Waiting, append(remarks, "stalled")
	}
	l.Text = append(l.Text, card.Plain("  "), card.Faint(card.Join(remarks...)))
	if r.Records.IsReviewer && r.Status.Open() {
		l.Actions = slices.DeleteFunc(d.ServiceActions(s.Name, s.Status, stalled), func(a card.Action) bool {
			return !r.Records.MayApprove && slices.Contains(approvingMoves, a.Label)
		})
	}
	return l
}

func closingActions(d review.Buttons, r Assessment) (actions []card.Action) {
	switch {
	case r.Records.MayApprove && r.SignOff != nil:
		actions = append(actions, d.RevokeSignOff())
	case r.Records.MayApprove && r.Status.Open() && len(r.Outstanding) == 0:
		actions = append(actions, d.SignOff(r.Coverage))
	}
	ref := tools.ProductRef{ProductID: r.AssessmentID}
	actions = append(actions, card.Button("Readiness", "check_assessment_readiness", ref), card.Button("History", "get_history", ref))
	if r.Records.IsReviewer {
		actions = append(actions, review.BundleButton(r.AssessmentID))
	}
	if r.Records.IsReviewer && r.Status.Open() {
		actions = append(actions, d.Cancel())
	}
	return actions
}

// approvingMoves are the labels of the moves that pass a service or take its blocker away.
var approvingMoves = []string{"Complete", "Resume", "Still running"}
