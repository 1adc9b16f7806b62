package response

import (
	"cmp"
	"slices"
	"time"

	"prodsec/store"
	"prodsec/tools"
)

// productsPerPage keeps a page, with a button for each product, within one message.
const productsPerPage = 12

// Query is the arguments of get_response.
type Query struct {
	VulnerabilityRef
	State State `json:"state,omitempty" enum:"overdue,unanswered,not_told,answered,unknown,not_live,accepted,fixed,ended" jsonschema:"Only the products in this state"`
	tools.Paging
}

// Progress is how far the products have come with one vulnerability.
type Progress struct {
	ID      string `json:"id"`
	Summary string `json:"summary,omitempty"`
	// Response is for reviewers. It is nil until one has told the owners.
	Response *store.Response `json:"response,omitempty"`
	// OwnOnly is set if the result has only the caller's own products.
	OwnOnly bool `json:"own_only,omitempty"`
	// Counts are of all products, whatever State is.
	Counts map[State]int `json:"counts"`
	State  State         `json:"state,omitempty"`
	tools.Paged
	Products []Standing `json:"products"`
	AsOf     time.Time  `json:"as_of"`
}

var getResponse = tools.Define(tools.Tool[Query, Progress]{
	Name: "get_response",
	Description: "After owners were told of a vulnerability: who has fixed it, who has answered, " +
		"who is overdue, and who is unknown. An owner sees only their own products.",
	Class:     tools.Read,
	Run:       follow,
	Card:      progressCard,
	Questions: followQuestions,
})

func follow(c *tools.Context, in Query) (Progress, error) {
	v, err := in.load(c)
	if err != nil {
		return Progress{}, err
	}
	if c.Caller.Role < tools.Reviewer {
		own, err := surveyOwn(c, v)
		if err != nil {
			return Progress{}, err
		}
		return progressOf(c, v, own, in), nil
	}

	var unknowns store.Page
	if in.lists(Unknown) {
		unknowns = in.page()
	}
	all, err := surveyAll(c, v, unknowns)
	if err != nil {
		return Progress{}, err
	}

	rest := in
	rest.Offset -= all.skipped
	p := progressOf(c, v, all.standings, rest)
	p.Offset = in.Offset
	p.Response = v.response
	p.OwnOnly = false
	if all.omitted > 0 {
		p.Counts[Unknown] += all.omitted
	}
	if in.lists(Unknown) {
		p.Total += all.omitted
	}
	return p, nil
}

func (q Query) page() store.Page {
	return store.Page{Offset: q.Offset, Limit: cmp.Or(q.Limit, productsPerPage)}
}

// lists reports whether the query asks for the products in a state.
func (q Query) lists(state State) bool {
	return state != Unaffected && (q.State == "" || q.State == state)
}

// progressOf counts the standings, and keeps the page that the query asks for. Its result is fit for an owner.
func progressOf(c *tools.Context, v vulnerability, all []Standing, q Query) Progress {
	counts := map[State]int{}
	for _, s := range all {
		counts[s.State]++
	}
	listed := slices.DeleteFunc(slices.Clone(all), func(s Standing) bool { return !q.lists(s.State) })
	return Progress{
		ID:       v.id,
		Summary:  v.summary(),
		OwnOnly:  true,
		Counts:   counts,
		State:    q.State,
		Paged:    tools.Paged{Total: len(listed), Offset: q.Offset},
		Products: tools.PageOf(listed, q.page()),
		AsOf:     c.Now,
	}
}
