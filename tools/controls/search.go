package controls

import (
	"cmp"
	_ "embed" // for the examples
	"sync"

	"prodsec/rules"
	"prodsec/rules/search"
	"prodsec/tools"
	"prodsec/tools/card"
)

// Query is the arguments of search_controls.
type Query struct {
	Query string `json:"query" max:"4000" jsonschema:"The topic or the finding, in any words"`
	tools.Paging
}

// Matches are the controls that are relevant to a query, the most relevant first.
type Matches struct {
	tools.Paged
	tools.Found
	Controls []Match `json:"controls"`
}

// A Match is a control that a search has found.
type Match struct {
	rules.Control
	// Via is set when the control is listed because it maps to a better match. It is the id of that match.
	Via string `json:"via,omitempty"`
}

var searchControls = tools.Define(tools.Tool[Query, Matches]{
	Name: "search_controls",
	Description: "Find the security controls that bear on a topic or an audit finding, " +
		"with the status and owner of each.",
	Class:     tools.Read,
	Needs:     tools.Reviewer,
	Run:       findMatches,
	Card:      matchesCard,
	Questions: searchQuestions,
})

const (
	matchesPerPage = 10
	// knownGapBoost favours a control that is known to be a gap, because people search for gaps.
	knownGapBoost = 1.25
	// The best few matches pass a share of their score on to the controls that they map to.
	mappedMatches = 3
	mappedShare   = 0.85
	// relevantShare is the share of the best score that a match needs.
	relevantShare = 0.5
)

// stopTerms are the words that people use to ask about any control, so they do not tell controls apart.
var stopTerms = sync.OnceValue(func() []string {
	return search.Terms(`
		control gap missing flagged finding auditor asked cover covered address relate related relevant apply map
		framework implemented status lack compliance requirement stand deal weak says customer questionnaire
		nist cis soc soc2 800 53 2 v8 own owner`)
})

func findMatches(c *tools.Context, in Query) (Matches, error) {
	all, err := loadInventory(c)
	if err != nil {
		return Matches{}, err
	}
	query := search.NewQuery(in.Query, stopTerms())
	ranked, err := c.SearchControls(query.Terms, len(all))
	if err != nil {
		return Matches{}, err
	}
	isClose := query.IsClose(ranked) // by the words alone, before any boost

	all.boostKnownGaps(ranked)
	matches := all.withMapped(ranked)
	in.Limit = cmp.Or(in.Limit, matchesPerPage)
	return Matches{
		Paged:    tools.Paged{Total: len(matches), Offset: in.Offset},
		Found:    tools.Found{Query: in.Query, Close: isClose},
		Controls: tools.PageOf(matches, in.Page()),
	}, nil
}

// boostKnownGaps changes the scores and the order of ranked.
func (all inventory) boostKnownGaps(ranked []search.Hit) {
	for i, hit := range ranked {
		status := all.byNumber(hit.Item).Status
		if status == rules.NotImplemented || status == rules.Partial {
			ranked[i].Score *= knownGapBoost
		}
	}
	search.Sort(ranked)
}

// withMapped adds the controls that the best hits map to, and returns the relevant ones in order.
func (all inventory) withMapped(ranked []search.Hit) []Match {
	scores := map[int]float64{}
	for _, hit := range ranked {
		scores[hit.Item] = hit.Score
	}

	via := map[int]string{}
	for _, hit := range ranked[:min(len(ranked), mappedMatches)] {
		best := all.byNumber(hit.Item)
		passedOn := mappedShare * hit.Score
		for _, other := range all {
			if scores[other.Number] < passedOn && best.MapsTo(other.Control) {
				scores[other.Number] = passedOn
				via[other.Number] = best.ID
			}
		}
	}

	hits := make([]search.Hit, 0, len(scores))
	for item, score := range scores {
		hits = append(hits, search.Hit{Item: item, Score: score})
	}
	search.Sort(hits)
	return tools.Convert(search.Relevant(hits, relevantShare), func(hit search.Hit) Match {
		return Match{Control: brief(all.byNumber(hit.Item)), Via: via[hit.Item]}
	})
}

func matchesCard(_ card.Layout, r Matches) card.Card {
	if r.Total == 0 {
		const text = "No control has those words. That does not mean that there is no gap; " +
			"try others, or ask for the gaps."
		return card.Notice(card.Question, text)
	}

	var gaps, inPlace []card.Line
	for _, match := range r.Controls {
		line := controlLine(match.Control)
		if match.Via != "" {
			line.Note = card.Join(line.Note, "maps to "+match.Via)
		}
		if match.IsGap() {
			gaps = append(gaps, line)
		} else {
			inPlace = append(inPlace, line)
		}
	}

	c := card.Card{Title: card.Count(r.Total, "control") + " on that"}
	c.Add("Gaps", gaps...)
	c.Add("In place", inPlace...)
	next := Query{Query: card.Clip(r.Query, tools.MaxRepeatedQuery)}
	tools.Paginate(&c, r.Paged, len(r.Controls), "search_controls", next)
	return c
}
