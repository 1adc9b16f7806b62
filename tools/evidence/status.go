package evidence

import (
	"slices"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
	"prodsec/tools/review"
)

// Status is the result of get_evidence_status.
type Status struct {
	readiness.Standing
	readiness.EvidenceLists
	// Submissions, newest first, are given only to owners and reviewers.
	Submissions []review.Submission `json:"submissions"`

	// party is the one for which the caller speaks, if they are given the submissions.
	party rules.Party
}

var getEvidenceStatus = tools.Define(tools.Tool[tools.AssessmentVersionRef, Status]{
	Name: "get_evidence_status",
	Description: "Which evidence an assessment requires, and whether each is accepted, awaiting review, rejected, " +
		"expired, waived or missing.",
	Class:     tools.Read,
	Audience:  tools.Members,
	Run:       readStatus,
	Card:      statusCard,
	Help:      []tools.Help{{Ask: "evidence for PRODUCT", Gives: "what has been sent and accepted"}},
	Questions: statusQuestions,
})

func readStatus(c *tools.Context, in tools.AssessmentVersionRef) (Status, error) {
	f, err := in.View(c)
	if err != nil {
		return Status{}, err
	}
	submissions := visibleSubmissions(c, f)
	if err := review.AddFlags(c, submissions); err != nil {
		return Status{}, err
	}
	v := c.Policy.Evaluate(f, c.Now)
	standing, err := readiness.StandingOf(c, f, v)
	if err != nil {
		return Status{}, err
	}
	return Status{
		Standing:      standing,
		EvidenceLists: readiness.EvidenceListsOf(c.Policy, v),
		Submissions:   submissions,
		party:         c.PartyIn(f.Product),
	}, nil
}

// visibleSubmissions returns the submissions that the caller may see, newest first.
func visibleSubmissions(c *tools.Context, f rules.Facts) []review.Submission {
	submissions := []review.Submission{}
	if f.Assessment == nil || len(f.Assessment.Evidence) == 0 {
		return submissions
	}
	if !c.Reveal(f.Product) {
		return submissions
	}
	for _, item := range slices.Backward(f.Assessment.Evidence) {
		s := review.SubmissionOf(c.Policy, item)
		s.Retractable = mayRetract(c, f, item)
		submissions = append(submissions, s)
	}
	return submissions
}

const maxSubmissionsShown = 12

func statusCard(l card.Layout, r Status) card.Card {
	var required []card.Line
	for _, e := range r.Evidence {
		required = append(required, readiness.DrawEvidence(l, e))
	}
	if len(required) == 0 {
		required = append(required, card.PlainLine("None."))
	}

	var submissions []card.Line
	for _, s := range r.Submissions[:min(len(r.Submissions), maxSubmissionsShown)] {
		line := review.DrawSubmission(l, s)
		line.Actions = append(line.Actions, readiness.AskButtons(r.party, r.ProductVersion, s.ID)...)
		if s.Retractable {
			line.Actions = append(line.Actions, retractButton(s.ID))
		}
		submissions = append(submissions, line)
	}
	if older := len(r.Submissions) - len(submissions); older > 0 {
		text := "And " + card.Count(older, "older submission") + "."
		submissions = append(submissions, card.FaintLine(text))
	}

	var part card.Card
	part.Add("Required evidence", required...)
	part.Add("Submissions", submissions...)
	if readiness.TakesChanges(r.ProductVersion) {
		part.Actions = []card.Action{readiness.SubmitButton(r.ProductVersion)}
	}
	return readiness.ProductCard(l, r.Standing, readiness.LeadEvidence, part)
}
