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

// A Source is a list that the store can narrow, such as [store.ProductList].
type Source func(...store.Condition) store.List

// Page returns one page of the source's rows that meet the filter, and any more conditions.
func (s *Selector) Page(source Source, page store.Page, more ...store.Condition) ([]Match, Filtered, error) {
	matches, filtered, err := s.page(source(slices.Concat(s.conditions, more)...), page)
	if err != nil {
		return nil, Filtered{}, err
	}
	filtered.LateReviews, err = s.lateReviews()
	if err != nil {
		return nil, Filtered{}, err
	}
	return matches, filtered, nil
}

func (s *Selector) page(list store.List, page store.Page) ([]Match, Filtered, error) {
	if len(s.tests) == 0 {
		rows, total, err := s.c.LoadPage(list, page)
		if err != nil {
			return nil, Filtered{}, err
		}
		matches := tools.Convert(rows, func(f rules.Facts) Match { return s.match(s.evaluate(f)) })
		return matches, s.filtered(tools.Paged{Total: total, Offset: page.Offset}, 0), nil
	}

	matches := []Match{}
	var total, undecided int
	err := s.c.LoadEach(list, func(f rules.Facts) {
		p := s.evaluate(f)
		switch s.decide(p) {
		case rules.Unknown:
			undecided++
		case rules.True:
			total++
			if total > page.Offset && len(matches) < page.Limit {
				matches = append(matches, s.match(p))
			}
		}
	})
	if err != nil {
		return nil, Filtered{}, err
	}
	return matches, s.filtered(tools.Paged{Total: total, Offset: page.Offset}, undecided), nil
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
