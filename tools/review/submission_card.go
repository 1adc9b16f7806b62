package review

import (
	"prodsec/rules"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
	"prodsec/tools/scan"
)

// maxTextShown is how many characters of a submitted text a card shows.
const maxTextShown = 500

// DrawSubmission draws a submission, with no button that decides on it.
func DrawSubmission(l card.Layout, s Submission) card.Line {
	if s.Erased {
		return card.Line{
			Mark: card.Missing,
			Text: card.Text{card.Strong(s.Title), card.Plain("  erased by an admin, so it does not count")},
			Note: card.Join(scan.InScope(s.Scope), s.ID, "from "+whoAndWhen(l, s.Submitted)),
		}
	}
	if s.Review == rules.ReviewRetracted {
		return card.Line{
			Mark: card.Idle,
			Text: card.Text{card.Strong(s.Title), card.Plain("  taken back, so it does not count")},
			Note: card.Join(s.ID, "by "+whoAndWhen(l, s.Reviewed), s.Reviewed.Reason),
		}
	}
	return card.Line{
		Mark:    reviewMark(s.Review),
		Text:    submissionText(s),
		Note:    submissionNote(l, s),
		Actions: readingActions(s),
	}
}

// SubmissionLine draws a submission that awaits review, with the buttons that decide on it.
func (b Buttons) SubmissionLine(s Submission) card.Line {
	line := DrawSubmission(b.Layout, s)
	accept := b.ReviewEvidence("Accept", "accept", s).AsPrimary()
	reject := b.ReviewEvidence("Reject", "reject", s).WithForm("reject", s.Title)
	ask := readiness.AskButton(rules.Security, b.AssessmentID, s.ID)
	line.Actions = append([]card.Action{accept, reject, ask}, line.Actions...)

	switch {
	case s.Decides != nil:
		line.Actions = append(line.Actions, scan.FindingsButton("What it would decide", b.AssessmentID, "proposed"))
	case s.Type == rules.SBOMType && s.File.ID != "":
		line.Actions = append(line.Actions, scan.FindingsButton("Findings", b.AssessmentID, ""))
	}
	return line
}

func reviewMark(review rules.Review) card.Mark {
	switch review {
	case rules.ReviewPending:
		return card.Waiting
	case rules.ReviewRejected:
		return card.Missing
	case rules.ReviewRetired:
		return card.Idle
	default:
		return card.Done
	}
}

// submissionText gives the content, and under it whatever a reviewer must know.
func submissionText(s Submission) card.Text {
	text := card.Text{
		card.Strong(s.Title),
		card.Plain("  "),
		{Text: s.URL, Style: card.LinkStyle},
		card.Plain(card.Clip(s.Text, maxTextShown)),
	}
	if s.File.ID != "" {
		text = append(text, card.Plain(s.File.Name))
	}
	if s.SBOM != nil {
		if sbom := SBOMText(s.Scope, *s.SBOM); len(sbom) > 0 {
			text = append(text, card.Plain("\n"))
			text = append(text, sbom...)
		}
	}
	if s.Decides != nil {
		text = append(text, card.Plain("\n"+VEXText(*s.Decides)))
	}
	if len(s.Flagged) > 0 {
		text = append(text, card.Plain("\n"), card.Strong(flagsText(s.Flagged)))
	}
	isSaidBelow := SaysUnread(s.Checks) || s.Examination != nil && len(s.Examination.NotChecked) > 0
	if s.Unread != "" && !isSaidBelow {
		text = append(text, card.Plain("\n"), card.Strong(s.Unread))
	}
	if warning := s.Fit.Warning(); warning != "" {
		text = append(text, card.Plain("\n"), card.Strong(warning))
	}
	return append(text, examinationText(s)...)
}

func submissionNote(l card.Layout, s Submission) string {
	var parts []string
	if s.SBOM == nil { // otherwise the text names the scope
		parts = append(parts, scan.InScope(s.Scope))
	}
	parts = append(parts, s.ID, "from "+whoAndWhen(l, s.Submitted), reviewOutcome(l, s))
	if s.Unnamed {
		parts = append(parts, "its build named no version, so it may be of other code")
	}
	if s.CarriedFrom != "" {
		parts = append(parts, "first submitted on "+l.Date(s.DatedAt)+", for an earlier version")
	}
	return card.Join(append(parts, secretsNote(s))...)
}

func reviewOutcome(l card.Layout, s Submission) string {
	if s.Review == rules.ReviewPending {
		return "awaiting review"
	}
	if s.Trusted {
		return "a trusted upload, in effect with no review"
	}
	outcome := string(s.Review) + " by " + whoAndWhen(l, s.Reviewed)
	if s.Review == rules.ReviewRejected {
		outcome += ": " + s.Reviewed.Reason
	}
	return outcome
}

// secretsNote says whether a submission that has no flags was checked for secrets.
func secretsNote(s Submission) string {
	switch {
	case len(s.Flagged) > 0:
		return ""
	case s.Unread != "":
		return "what is unread was not checked for secrets"
	case s.Scanned:
		return "no secret was found in its text"
	case s.File.ID != "":
		return "not checked for secrets: not PDF, Word, draw.io, or UTF-8 text of up to 1 MB"
	default:
		return ""
	}
}

// readingActions returns the buttons that show more of a submission.
func readingActions(s Submission) []card.Action {
	var actions []card.Action
	if s.HasChecks && s.Review == rules.ReviewPending {
		actions = append(actions, ChecksButton(s.ID))
	}
	if len(s.Flagged) > 0 {
		actions = append(actions, scanButton(s.ID))
	}

	arguments := card.Args{"evidence_id": s.ID}
	isTextClipped := card.Clip(s.Text, maxTextShown) != s.Text
	switch {
	case s.File.ID != "":
		actions = append(actions, downloadButton("Get the file", "get_evidence_file", arguments))
	case isTextClipped:
		actions = append(actions, downloadButton("Get the full text", "get_evidence_file", arguments))
	}
	return actions
}

func whoAndWhen(l card.Layout, act rules.Act) string {
	return act.By.Label() + " on " + l.Date(act.At)
}
