// Package portfolio looks across all products. It filters their lists, and computes their counts and ages.
package portfolio

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// The values of [Query.GroupBy].
const (
	ByState           = "state"
	ByOwner           = "owner"
	ByService         = "service"
	ByMissingEvidence = "missing_evidence"
)

const (
	groupsPerPage = 15
	// productsPerRead keeps memory from growing with the portfolio.
	productsPerRead = 5000
)

// Query is the arguments of summarize_portfolio.
type Query struct {
	GroupBy string   `json:"group_by,omitempty" enum:"state,owner,service,missing_evidence" jsonschema:"state by default; service counts testing still to do"`
	Label   string   `json:"label,omitempty" max:"500" jsonschema:"As NAME=VALUE"`
	Not     []string `json:"not,omitempty" jsonschema:"label, to invert it"`
	tools.Paging
}

// A Summary has figures on the current version of every product, and on its live versions, which customers
// run. So by state, a product that has started a new version since its sign-off is in two groups.
type Summary struct {
	GroupBy string `json:"group_by"`
	// Label and Not repeat the filter, and Words says it.
	Label string   `json:"label,omitempty"`
	Not   []string `json:"not,omitempty"`
	Words string   `json:"filters_in_words,omitempty"`
	All   Group    `json:"all"`
	// Groups by state are in the order of the process. Other groups are sorted largest first.
	Groups []Group `json:"groups"`
	tools.Paged
	tools.Basis
}

// Summarize evaluates every product that meets the filter, and returns one page of groups.
func Summarize(c *tools.Context, in Query) (Summary, error) {
	in.Limit = cmp.Or(in.Limit, groupsPerPage)
	selector, err := NewSelector(c, Filter{Label: in.Label, Not: in.Not})
	if err != nil {
		return Summary{}, err
	}
	s := &summarizer{
		c:       c,
		groupBy: cmp.Or(in.GroupBy, ByState),
		all:     newTally("all"),
		groups:  map[string]*tally{},
	}

	currentVersions := func(page store.Page) ([]rules.Facts, int, error) {
		return c.LoadPage(store.ProductList(selector.conditions...), page)
	}
	if err := forEach(currentVersions, s.addCurrent); err != nil {
		return Summary{}, err
	}
	earlierSignOffs := func(page store.Page) ([]rules.Facts, int, error) {
		return c.EarlierSignOffs(page, selector.conditions...)
	}
	if err := forEach(earlierSignOffs, s.addEarlierSignOff); err != nil {
		return Summary{}, err
	}

	sorted := slices.SortedFunc(maps.Values(s.groups), s.compare)
	return Summary{
		GroupBy: s.groupBy,
		Label:   selector.filter.Label,
		Not:     in.Not,
		Words:   card.Describe(s.all.Products, selector.phrases),
		All:     s.all.group(),
		Groups:  tools.Convert(tools.PageOf(sorted, in.Page()), (*tally).group),
		Paged:   tools.Paged{Total: len(sorted), Offset: in.Offset},
		Basis:   tools.BasisOf(c),
	}, nil
}

// forEach reads a list page by page, and visits each product in it.
func forEach(list func(store.Page) ([]rules.Facts, int, error), visit func(rules.Facts)) error {
	for page := (store.Page{Limit: productsPerRead}); ; page.Offset += page.Limit {
		products, _, err := list(page)
		if err != nil {
			return err
		}
		for _, f := range products {
			visit(f)
		}
		if len(products) < page.Limit {
			return nil
		}
	}
}

// A summarizer adds each product to the total and to its groups.
type summarizer struct {
	c       *tools.Context
	groupBy string
	all     *tally
	groups  map[string]*tally
}

func (s *summarizer) addCurrent(f rules.Facts) {
	v := s.c.Policy.Evaluate(f, s.c.Now)
	s.all.addCurrent(f, v, s.c.Now)
	for key, name := range groupsOf(s.c.Policy, s.groupBy, f, v) {
		s.tally(key, name).addCurrent(f, v, s.c.Now)
	}
}

// addEarlierSignOff adds a live version of a product that has started a new version.
func (s *summarizer) addEarlierSignOff(f rules.Facts) {
	v := s.c.Policy.Evaluate(f, s.c.Now)
	s.all.addEarlierSignOff(f, v)
	if s.groupBy != ByState && s.groupBy != ByOwner {
		return // the other groups count work that is still to do
	}
	for key, name := range groupsOf(s.c.Policy, s.groupBy, f, v) {
		t := s.tally(key, name)
		if s.groupBy == ByState && !t.signedOff[f.Product.ID] {
			t.addProduct(v)
		}
		t.addEarlierSignOff(f, v)
	}
}

// tally returns the tally of a group, and creates it on first use.
func (s *summarizer) tally(key, name string) *tally {
	if s.groups[key] == nil {
		s.groups[key] = newTally(name)
	}
	return s.groups[key]
}

func (s *summarizer) compare(a, b *tally) int {
	if s.groupBy == ByState {
		return slices.Index(states, a.Name) - slices.Index(states, b.Name)
	}
	return cmp.Or(b.Products-a.Products, strings.Compare(a.Name, b.Name))
}
