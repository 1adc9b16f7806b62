package evidence

import (
	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
	"prodsec/tools/review"
)

// Status is how an assessment's evidence stands.
type Status struct {
	tools.ProductVersion
	readiness.EvidenceLists
	// Submissions, newest first, are given only to owners and reviewers.
	Submissions []review.Submission `json:"submissions"`
	tools.Basis
}

var getEvidenceStatus = tools.Define(tools.Tool[tools.AssessmentRef, Status]{
	Name:        "get_evidence_status",
	Description: "Which evidence an assessment requires, and whether each is accepted, awaiting review, rejected, expired, waived or missing.",
	Class:       tools.Read,
	Audience:    tools.Members,
	Run:         runGetEvidenceStatus,
	Card:        statusCard,
	Cues:        evidenceCues,
	Help:        []tools.Help{{Ask: "evidence for PRODUCT", Gives: "what has been sent and accepted"}},
})

func runGetEvidenceStatus(c *tools.Context, in tools.AssessmentRef) (Status, error) {
	f, err := in.Load(c, tools.View)
	if err != nil {
		return Status{}, err
	}
	out := Status{
		ProductVersion: tools.ProductVersionOf(f), EvidenceLists: readiness.EvidenceListsOf(c.Policy, c.Policy.Evaluate(f, c.Now)),
		Submissions: submissions(c, f), Basis: tools.BasisOf(c),
	}
	return out, review.AddFlags(c, out.Submissions)
}

func submissions(c *tools.Context, f rules.Facts) []review.Submission {
	all := []review.Submission{}
	if f.Assessment == nil || len(f.Assessment.Evidence) == 0 || !c.Reveal(f.Product) {
		return all
	}
	for i := len(f.Assessment.Evidence) - 1; i >= 0; i-- {
		all = append(all, review.SubmissionOf(c.Policy, f.Assessment.Evidence[i]))
	}
	return all
}

const (
	maxSubmissions = 12
)

func statusCard(l card.Layout, r Status) card.Card {
	c := card.Card{Title: card.Join("Evidence", r.Title()), Subtitle: readiness.Subtitle(r.ProductVersion), Footer: tools.Footer(l, r.Basis)}
	c.Add("Required", card.Lines(r.Evidence, func(item readiness.EvidenceLine) card.Line { return readiness.DrawEvidence(l, item) })...)
	shown := r.Submissions[:min(len(r.Submissions), maxSubmissions)]
	lines := card.Lines(shown, func(item review.Submission) card.Line { return review.DrawSubmission(l, item) })
	if more := len(r.Submissions) - len(shown); more > 0 {
		lines = append(lines, card.NewLine(card.None, card.Faint("And "+card.Count(more, "older submission")+".")))
	}
	c.Add("Submissions", lines...)
	return c
}
