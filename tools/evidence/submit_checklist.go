package evidence

import (
	"prodsec/rules/checklist"
	"prodsec/rules/document"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/review"
)

// runChecks looks for what a reviewer will look for. It returns nil for a type that has no checks.
func (in preparedRequest) runChecks(s tools.Settings) *checklist.Summary {
	checks := s.Policy.Checks(in.Type)
	switch {
	case len(checks) == 0:
		return nil
	case in.URL != "":
		return new(review.CheckLink(checks).Summary())
	case in.Text != "":
		return new(checklist.Run(document.Text{Body: document.Scan(in.Text).Text}, checks).Summary())
	default:
		return new(checklist.Run(in.asDocument.Quotable(), checks).Summary())
	}
}

func howToReplace(evidenceID string) string {
	return "A reviewer will look for these. On the command line, send a better revision with --replaces " +
		evidenceID + "."
}

// addChecks tells the submitter what was not found, and offers to replace the submission.
func addChecks(done *card.Card, r Change) {
	if warning := r.Fit.Warning(); warning != "" {
		done.Add("", card.WarningLine(warning))
	}
	if r.Checks == nil {
		return
	}
	line := review.SummaryLine(*r.Checks)
	isLacking := len(r.Checks.NotFound)+len(r.Checks.NotChecked) > 0
	if isLacking && r.mayReplace {
		line.Actions = append(line.Actions, replaceButton(r.Report.ProductVersion, r.EvidenceID))
	}
	if len(r.Checks.NotFound) > 0 && r.mayReplace {
		line.Note = howToReplace(r.EvidenceID)
	}
	if len(r.Checks.Found) > 0 {
		line.Actions = append(line.Actions, review.ChecksButton(r.EvidenceID))
	}
	done.Add("", line)
}
