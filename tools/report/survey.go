package report

import (
	"cmp"
	"slices"
	"strings"

	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/readiness"
)

// A Survey is every blocker that calls for action, oldest first, and the
// products whose current version has never had an assessment.
type Survey struct {
	Blockers   []PortfolioBlocker `json:"blockers"`
	Unassessed Unassessed         `json:"unassessed"`
	// UnassessedWithChannel is filled in only on request.
	UnassessedWithChannel []store.Listing `json:"-"`
	// AuditHead is for the digest to carry out of the database's reach.
	AuditHead string `json:"audit_head,omitempty"`
	tools.Basis
}

// SurveyRequest is the arguments of survey_blockers.
type SurveyRequest struct {
	ByChannel bool `json:"by_channel,omitempty"`
}

var surveyBlockers = tools.Define(tools.Tool[SurveyRequest, Survey]{
	Name:        "survey_blockers",
	Description: "Every blocker of the portfolio, unpaged, for the digest.",
	Class:       tools.Direct,
	Run:         runSurveyBlockers,
})

func runSurveyBlockers(c *tools.Context, in SurveyRequest) (Survey, error) {
	s, err := survey(c)
	if err == nil && in.ByChannel {
		s.UnassessedWithChannel, err = c.UnassessedWithChannel()
	}
	if err != nil {
		return s, err
	}
	head, err := c.Head()
	if head.Seq > 0 {
		s.AuditHead = head.String()
	}
	return s, err
}

func survey(c *tools.Context) (Survey, error) {
	active, err := c.Active()
	if err != nil {
		return Survey{}, err
	}
	snoozes, err := c.Snoozes()
	if err != nil {
		return Survey{}, err
	}
	s := Survey{Blockers: []PortfolioBlocker{}, Basis: tools.BasisOf(c)}
	for _, f := range active {
		subject := tools.ProductVersionOf(f)
		for _, b := range c.Policy.Evaluate(f, c.Now).Blockers {
			if readiness.NeedsAction(f, b) {
				s.Blockers = append(s.Blockers, PortfolioBlocker{ProductVersion: &subject, Blocker: b, SnoozedUntil: snoozes[snoozeOf(f, b)], Channel: f.Product.Channel})
			}
		}
	}
	slices.SortFunc(s.Blockers, func(a, b PortfolioBlocker) int {
		if order := a.Since.Compare(b.Since); order != 0 {
			return order
		}
		return cmp.Or(strings.Compare(a.AssessmentID, b.AssessmentID), strings.Compare(a.About, b.About))
	})
	first, total, err := c.Unassessed()
	s.Unassessed = Unassessed{Total: total, Names: tools.Convert(first, func(l store.Listing) string { return l.Name })}
	return s, err
}
