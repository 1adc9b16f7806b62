package portfolio

import (
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
)

// Filtered says where a page lies in its list, and what narrowed the list. Results embed it.
type Filtered struct {
	tools.Paged
	// Filters has each value as the portfolio or the policy spells it. The owner is an address or a Slack id.
	Filters Filter `json:"filters"`
	// Words says the filters. It follows a count, as in "3 products".
	Words string `json:"filters_in_words,omitempty"`
	// Undecided counts the products that were left out because their facts do not decide a filter.
	Undecided int `json:"undecided,omitempty"`
	// LateReviews is set only beside a list of all that is past its target date. "What is overdue?" can mean either.
	LateReviews *LateReviews `json:"late_reviews,omitempty"`
	// Repeat selects the same list for any caller.
	Repeat Filter `json:"-"`
}

// A Match is a product or an assessment that meets a filter.
type Match struct {
	readiness.Summary
	// Details say how it meets the filter, as in "DAST: running".
	Details []string `json:"details,omitempty"`
}

// Draw draws the match as one line. The small print has the given details, the stage, and the match's own details.
func (m Match) Draw(details ...string) card.Line {
	if m.Stage != rules.StageSignedOff { // the verdict says so already
		details = append(details, m.Stage.Words())
	}
	return readiness.DrawSummary(m.Summary, append(details, m.Details...)...)
}

// Summaries returns the summary of each match.
func Summaries(matches []Match) []readiness.Summary {
	return tools.Convert(matches, func(m Match) readiness.Summary { return m.Summary })
}

// Page returns one page of the source's rows that meet the filter.
func (s *Selector) Page(source Source, page store.Page) ([]Match, Filtered, error) {
	rows, filtered, err := s.page(source, page)
	if err != nil {
		return nil, Filtered{}, err
	}
	filtered.LateReviews, err = s.lateReviews()
	if err != nil {
		return nil, Filtered{}, err
	}
	return tools.Convert(rows, func(f rules.Facts) Match { return s.match(s.evaluate(f)) }), filtered, nil
}

// Unassessed counts the products that meet the filter and whose current version has never had an assessment.
// It also names the first few.
func (s *Selector) Unassessed(count int) (names []string, total int, err error) {
	narrower := *s
	narrower.tests = append([]test{whether(hasStatus(""))}, s.tests...)
	first, filtered, err := narrower.page(Products, store.Page{Limit: count})
	if err != nil {
		return nil, 0, err
	}
	return tools.Convert(first, func(f rules.Facts) string { return f.Product.Name }), filtered.Total, nil
}

func (s *Selector) page(source Source, page store.Page) ([]rules.Facts, Filtered, error) {
	if s.IsEmpty() {
		rows, total, err := s.c.LoadPage(source.whole(), page)
		if err != nil {
			return nil, Filtered{}, err
		}
		return rows, s.filtered(tools.Paged{Total: total, Offset: page.Offset}, 0), nil
	}

	found := newRanking(page, compareRows)
	undecided := 0
	err := s.eachStanding(func(productID string, version *standing) {
		r, isListed := source.rowOf(productID, version)
		if !isListed {
			return
		}
		switch s.decide(productID, version) {
		case rules.Unknown:
			undecided++
		case rules.True:
			found.add(r)
		}
	})
	if err != nil {
		return nil, Filtered{}, err
	}

	rows, err := source.load(s.c.Tx, tools.Convert(found.onPage(), func(r row) string { return r.id }))
	if err != nil {
		return nil, Filtered{}, err
	}
	return rows, s.filtered(tools.Paged{Total: found.total, Offset: page.Offset}, undecided), nil
}

func (s *Selector) match(p *product) Match {
	m := Match{Summary: readiness.SummaryOf(p.Facts, p.verdict)}
	for _, describe := range s.details {
		if detail := describe(p); detail != "" && !slices.Contains(m.Details, detail) {
			m.Details = append(m.Details, detail)
		}
	}
	return m
}

func (s *Selector) filtered(page tools.Paged, undecided int) Filtered {
	out := Filtered{
		Paged:     page,
		Filters:   s.filter,
		Words:     card.Describe(page.Total, s.phrases),
		Undecided: undecided,
		Repeat:    s.filter,
	}
	// Anyone else would be refused an owner whom no product has. Inverted, that filter leaves nothing out.
	if s.ownsNothing && slices.Contains(s.filter.Not, "owner") {
		out.Repeat = s.filter.without("owner")
		out.Repeat.Owner = ""
	}
	return out
}

// without returns f with the named filters no longer inverted.
func (f Filter) without(names ...string) Filter {
	f.Not = slices.DeleteFunc(slices.Clone(f.Not), func(name string) bool { return slices.Contains(names, name) })
	return f
}

// AddUndecided says what the list leaves out and the asker may have meant: the products that are undecided, and the
// assessments on which security is late.
func (f Filtered) AddUndecided(c *card.Card, noun string) {
	if f.LateReviews != nil {
		c.Add("", f.LateReviews.line())
	}
	if f.Undecided == 0 {
		return
	}
	reason := "an unanswered question could go either way."
	if f.Filters.Vulnerable != nil {
		reason = "no assessed SBOM, findings that only owners and reviewers may see, or an unanswered question."
	}
	text := card.Plain(card.Count(f.Undecided, noun) + " left out as undecided: " + reason)
	c.Add("", card.NewLine(card.Question, text))
}
