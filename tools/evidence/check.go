package evidence

import (
	"slices"

	"prodsec/rules"
	"prodsec/rules/document"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/edit"
	"prodsec/tools/review"
)

// CheckRequest is the arguments of check_evidence.
type CheckRequest struct {
	EvidenceID string `json:"evidence_id,omitempty" jsonschema:"Such as EVD-001"`
	ProductID  string `json:"product_id,omitempty" jsonschema:"In place of evidence_id: the product whose newest submission to check"`
	Type       string `json:"evidence_type,omitempty" jsonschema:"With product_id, such as threat_model"`
}

// Checked is the result of check_evidence.
type Checked struct {
	tools.ProductVersion
	EvidenceID string `json:"evidence_id"`
	review.Examination
	// Fit is set for an SBOM that is a file.
	Fit *review.Fit `json:"fit,omitempty"`

	submission review.Submission
	seen       tools.Seen
	// These say which buttons the caller gets.
	mayDecide, mayReplace bool
}

var checkEvidence = tools.Define(tools.Tool[CheckRequest, Checked]{
	Name: "check_evidence",
	Description: "Quote the passage of a submitted document for each thing that a reviewer looks for, and say what " +
		"was not found and what changed since the last accepted revision. It accepts nothing.",
	Class:     tools.Read,
	Run:       check,
	Card:      checkedCard,
	Questions: checkQuestions,
})

func check(c *tools.Context, in CheckRequest) (Checked, error) {
	f, item, err := in.load(c)
	if err != nil {
		return Checked{}, err
	}
	examination, err := review.Examine(c, f, *item)
	if err != nil {
		return Checked{}, err
	}
	fit, err := review.FitOf(c, f, *item)
	if err != nil {
		return Checked{}, err
	}
	submissions := []review.Submission{review.SubmissionOf(c.Policy, *item)}
	if err := review.AddPreviews(c, f, submissions); err != nil {
		return Checked{}, err
	}
	mayApprove, err := c.MayApprove(f)
	if err != nil {
		return Checked{}, err
	}

	isWaiting := slices.Contains(f.Assessment.Unreviewed(), *item) && takesRetractions(f.Assessment, *item)
	return Checked{
		ProductVersion: tools.ProductVersionOf(f),
		EvidenceID:     item.ID,
		Examination:    examination,
		Fit:            fit,
		submission:     submissions[0],
		seen:           tools.SeenOf(c, f.Product),
		mayDecide:      mayApprove && isWaiting && !f.Product.IsRetired(),
		mayReplace:     mayRetract(c, f, *item) && isReplaceable(item.Type),
	}, nil
}

func (in CheckRequest) load(c *tools.Context) (rules.Facts, *rules.Evidence, error) {
	if in.EvidenceID != "" {
		ref := edit.EvidenceRef{EvidenceID: in.EvidenceID}
		return RetractRequest{EvidenceRef: ref, ProductID: in.ProductID}.load(c)
	}
	if in.ProductID == "" {
		const message = "Say which evidence to check: its id, such as EVD-001, or its product and its type."
		return rules.Facts{}, nil, tools.BadArgument("evidence_id", message)
	}
	f, err := c.Load(tools.Contribute, "product_id", in.ProductID)
	if err != nil {
		return rules.Facts{}, nil, err
	}
	item, err := newestToCheck(c, f, in.Type)
	return f, item, err
}

// newestToCheck finds the newest submission of a type. With no type, it finds the newest one that has checks.
func newestToCheck(c *tools.Context, f rules.Facts, typed string) (*rules.Evidence, error) {
	name, isKnown := FindType(c.Policy, typed)
	if typed != "" && !isKnown {
		return nil, tools.BadArgument("evidence_type", "There is no evidence type %q.", typed)
	}
	if f.Assessment != nil {
		for _, item := range slices.Backward(f.Assessment.Evidence) {
			isWanted := item.Type == name || typed == "" && len(c.Policy.Checks(item.Type)) > 0
			if isWanted && !item.Review.IsSetAside() {
				return &item, nil
			}
		}
	}
	return nil, tools.Refuse(tools.NotFound, "%s has no such evidence to check.", tools.ProductVersionOf(f).Title())
}

func checkedCard(l card.Layout, r Checked) card.Card {
	s := r.submission
	s.Fit = nil // it has a line of its own
	s.HasChecks = false
	s.Text = tools.OneLine(document.Scan(s.Text).Text)
	line := review.DrawSubmission(l, s)
	if r.mayDecide {
		line = review.Buttons{Layout: l, ProductVersion: r.ProductVersion, Seen: r.seen}.SubmissionLine(s)
	}

	c := card.Card{Title: card.Join(s.Title, r.Title()), Actions: line.Actions}
	if r.mayReplace {
		c.Actions = append(c.Actions, replaceButton(r.ProductVersion, s.ID))
	}
	line.Actions = nil
	c.Add("", line)
	review.AddExamination(&c, r.Examination, r.Fit)
	if len(r.Checks) > 0 {
		c.Footer = card.Text{card.Plain("Passages are found by their words, and pictures are not read. " +
			"Only a reviewer decides whether they are good enough.")}
	}
	return c
}
