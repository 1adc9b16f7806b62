package controls

import (
	"cmp"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/rules/search"
	"prodsec/store"
	"prodsec/tools"
)

// Query is the arguments of search_controls.
type Query struct {
	Query string `json:"query" max:"4000" jsonschema:"The topic or the finding, in any words"`
	tools.Paging
}

// Matches are the controls that bear on a query, the most relevant first.
type Matches struct {
	tools.Paged
	tools.Found
	Controls []Match `json:"controls"`
}

// A Match is one of them.
type Match struct {
	rules.Control
	// Via is the better match that this one maps to, if that is why it is here.
	Via string `json:"via,omitempty"`
}

const (
	// mappedShare is how much of a match's score goes to the controls that ask for the same.
	mappedShare = 0.85
	// spreading is how many of the best matches pass it on.
	spreading = 3
	// knownGapBoost favours what is known to be lacking, since that is what people search for.
	knownGapBoost = 1.25
	relevantShare = 0.5
)

// framing is how people ask about controls. It is in too many of them, or in none, to tell them apart.
var framing = search.Terms(`control gap missing flagged finding auditor asked cover covered address relate related relevant apply map framework
	implemented status lack compliance requirement stand deal weak says customer questionnaire nist cis soc soc2 800 53 2 v8 own owner`)

var searchControls = tools.Define(tools.Tool[Query, Matches]{
	Name:        "search_controls",
	Description: "Find the security controls that bear on a topic or an audit finding, with the status and owner of each.",
	Class:       tools.Read,
	Needs:       tools.Reviewer,
	Run:         runSearchControls,
	Card:        matchesCard,
	Cues:        searchCues,
})

func runSearchControls(c *tools.Context, in Query) (Matches, error) {
	all, err := load(c)
	if err != nil {
		return Matches{}, err
	}
	query := search.NewQuery(in.Query, framing)
	ranked, err := c.SearchControls(query.Terms, len(all))
	if err != nil {
		return Matches{}, err
	}
	out := Matches{Found: tools.Found{Query: in.Query, Close: query.IsClose(ranked)}}
	matches := all.relevant(ranked)
	in.Limit = cmp.Or(in.Limit, 10)
	out.Paged, out.Controls = tools.Paged{Total: len(matches), Offset: in.Offset}, tools.Window(matches, in.Page())
	return out, nil
}

// relevant adds to the ranking what the words cannot know: the statuses, and the mappings.
func (all inventory) relevant(ranked []search.Hit) []Match {
	scores, via := map[int]float64{}, map[int]string{}
	for i, hit := range ranked {
		if status := all.numbered(hit.Item).Status; status == rules.NotImplemented || status == rules.Partial {
			ranked[i].Score *= knownGapBoost
		}
		scores[hit.Item] = ranked[i].Score
	}
	search.Sort(ranked)
	for _, hit := range ranked[:min(len(ranked), spreading)] {
		best := all.numbered(hit.Item)
		for _, other := range all {
			if scores[other.Number] < mappedShare*hit.Score && best.MapsTo(other.Control) {
				scores[other.Number], via[other.Number] = mappedShare*hit.Score, best.ID
			}
		}
	}
	ranked = nil
	for item, score := range scores {
		ranked = append(ranked, search.Hit{Item: item, Score: score})
	}
	search.Sort(ranked)
	return tools.Convert(search.Relevant(ranked, relevantShare), func(hit search.Hit) Match { return Match{brief(all.numbered(hit.Item)), via[hit.Item]} })
}

func (all inventory) numbered(number int) store.StoredControl {
	i, _ := slices.BinarySearchFunc(all, number, func(c store.StoredControl, number int) int { return c.Number - number })
	return all[i]
}

// GapQuery is the arguments of list_gaps.
type GapQuery struct {
	Framework string `json:"framework,omitempty" jsonschema:"Part of its name, such as NIST"`
	tools.Paging
}

// Gaps are the controls that are not known to be in place, the widest gap first.
type Gaps struct {
	tools.Paged
	Framework string `json:"framework,omitempty"`
	// ByStatus counts all of the framework's controls.
	ByStatus map[rules.ControlStatus]int `json:"by_status"`
	Controls []rules.Control             `json:"controls"`
}

var listGaps = tools.Define(tools.Tool[GapQuery, Gaps]{
	Name:        "list_gaps",
	Description: "The security controls that are not implemented, partly implemented or not yet assessed.",
	Class:       tools.Read,
	Needs:       tools.Reviewer,
	Run:         runListGaps,
	Card:        gapsCard,
	Cues:        gapCues,
	Help:        []tools.Help{{Ask: "gaps", Gives: "for reviewers: the controls that are not in place"}},
})

func runListGaps(c *tools.Context, in GapQuery) (Gaps, error) {
	all, err := load(c)
	if err != nil {
		return Gaps{}, err
	}
	squeezed := func(name string) string { return strings.NewReplacer(" ", "", "-", "").Replace(rules.Fold(name)) }
	out := Gaps{Framework: in.Framework, ByStatus: map[rules.ControlStatus]int{}}
	var frameworks []string
	for _, control := range all {
		if frameworks = append(frameworks, control.Framework); !strings.Contains(squeezed(control.Framework), squeezed(in.Framework)) {
			continue
		}
		if out.ByStatus[control.Status]++; control.IsGap() {
			out.Controls = append(out.Controls, brief(control))
		}
	}
	if len(out.ByStatus) == 0 {
		return out, tools.BadArgument("framework", "No control is of a framework “%s”; there are %s.", in.Framework, strings.Join(slices.Compact(slices.Sorted(slices.Values(frameworks))), ", "))
	}
	slices.SortStableFunc(out.Controls, func(a, b rules.Control) int {
		return slices.Index(rules.ControlStatuses, a.Status) - slices.Index(rules.ControlStatuses, b.Status)
	})
	out.Paged, out.Controls = tools.Paged{Total: len(out.Controls), Offset: in.Offset}, tools.Window(out.Controls, in.Page())
	return out, nil
}
