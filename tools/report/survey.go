package report

import (
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/portfolio"
	"prodsec/tools/task"
)

// SurveyRequest is the arguments of survey_blockers.
type SurveyRequest struct {
	ByChannel bool `json:"by_channel,omitempty"`
	// Label narrows the survey to the products that have it.
	Label string `json:"label,omitempty" max:"500"`
}

// A Survey is what the digests are made from.
type Survey struct {
	// Blockers are all that need action, oldest first.
	Blockers   []PortfolioBlocker `json:"blockers"`
	Unassessed Unassessed         `json:"unassessed"`
	// Overdue has the assessments in which security is late, longest overdue first.
	Overdue []task.Overdue `json:"overdue"`
	// UnassessedWithChannel is filled in only if [SurveyRequest.ByChannel] is set.
	UnassessedWithChannel []store.Listing `json:"-"`
	// AuditHead is the end of the audit log. The digest posts it, so that a copy exists outside the database.
	AuditHead string `json:"audit_head,omitempty"`
	// Scope asks for the list of the same blockers.
	Scope BlockerQuery `json:"-"`
	// Labeled has the ids of the products that have the scope's label, if it has one.
	Labeled map[string]bool `json:"-"`
	// Retired has the ids of the retired products.
	Retired map[string]bool `json:"-"`
	tools.Basis
}

// A PortfolioBlocker is a blocker together with the assessment that it is in.
type PortfolioBlocker struct {
	*tools.ProductVersion
	rules.Blocker
	SnoozedUntil time.Time `json:"snoozed_until,omitzero"`
	// Channel is the product's own channel.
	Channel string `json:"-"`
	// AwaitsTeam means that security's clock is stopped until the team has answered a question.
	AwaitsTeam bool `json:"-"`
	// Match is shared by the blockers of one assessment.
	Match *portfolio.Match `json:"-"`
}

// Key identifies a blocker within its assessment. A requirement has at most one blocker,
// so a blocker that changes its kind keeps its key, and is not reported as cleared.
func (b PortfolioBlocker) Key() string { return b.About }

// Snoozed reports whether digests leave the blocker out.
func (b PortfolioBlocker) Snoozed() bool { return !b.SnoozedUntil.IsZero() }

// Unassessed counts the products whose current version has never had an assessment, and names the first few.
type Unassessed struct {
	Total int      `json:"total"`
	Names []string `json:"names"`
}

var surveyBlockers = tools.Define(tools.Tool[SurveyRequest, Survey]{
	Name:        "survey_blockers",
	Description: "Every blocker of the portfolio, unpaged, for the digest.",
	Class:       tools.Direct,
	Run:         survey,
})

func survey(c *tools.Context, in SurveyRequest) (Survey, error) {
	selector, err := portfolio.NewBlockerSelector(c, portfolio.Filter{Label: in.Label})
	if err != nil {
		return Survey{}, err
	}
	blockers, _, err := findBlockers(c, selector, nil, store.Page{})
	if err != nil {
		return Survey{}, err
	}
	unassessed, err := findUnassessed(selector)
	if err != nil {
		return Survey{}, err
	}
	overdue, err := task.ListOverdueExcept(c, snoozedByAssessment(blockers))
	if err != nil {
		return Survey{}, err
	}
	head, err := c.Head()
	if err != nil {
		return Survey{}, err
	}

	out := Survey{Blockers: blockers, Unassessed: unassessed, Overdue: overdue, Basis: tools.BasisOf(c)}
	out.Retired, err = c.RetiredIDs()
	if err != nil {
		return Survey{}, err
	}
	if head.Seq > 0 {
		out.AuditHead = head.String()
	}
	if in.Label != "" {
		if err := out.narrowTo(c, in.Label); err != nil {
			return Survey{}, err
		}
	}
	if in.ByChannel {
		out.UnassessedWithChannel, err = c.UnassessedWithChannel()
		if err != nil {
			return Survey{}, err
		}
	}
	return out, nil
}

func snoozedByAssessment(blockers []PortfolioBlocker) map[string][]string {
	abouts := map[string][]string{}
	for _, b := range blockers {
		if b.Snoozed() {
			abouts[b.AssessmentID] = append(abouts[b.AssessmentID], b.About)
		}
	}
	return abouts
}

// findBlockers returns a page of the selector's blockers. See [portfolio.Blockers].
func findBlockers(
	c *tools.Context, selector *portfolio.BlockerSelector, channels []string, page store.Page,
) ([]PortfolioBlocker, portfolio.Filtered, error) {
	snoozes, err := c.Snoozes()
	if err != nil {
		return nil, portfolio.Filtered{}, err
	}
	describe := func(f rules.Facts, match *portfolio.Match, b rules.Blocker) PortfolioBlocker {
		return PortfolioBlocker{
			ProductVersion: &match.ProductVersion,
			Blocker:        b,
			SnoozedUntil:   snoozes[snoozeKey(f, b)],
			Channel:        f.Product.Channel,
			AwaitsTeam:     f.AwaitsAnswerFrom(rules.Team),
			Match:          match,
		}
	}
	return portfolio.Blockers(selector, channels, page, describe)
}

func findUnassessed(selector *portfolio.BlockerSelector) (Unassessed, error) {
	const named = 5
	names, total, err := selector.Products.Unassessed(named)
	if err != nil {
		return Unassessed{}, err
	}
	return Unassessed{Total: total, Names: names}, nil
}
