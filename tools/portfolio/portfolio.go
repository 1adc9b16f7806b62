// Package portfolio looks across all products. It filters their lists, and computes their counts and ages.
package portfolio

import (
	"cmp"
	"slices"
	"strings"

	"prodsec/rules"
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

const groupsPerPage = 15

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

// Summarize counts every product that meets the filter, and returns one page of groups.
func Summarize(c *tools.Context, in Query) (Summary, error) {
	in.Limit = cmp.Or(in.Limit, groupsPerPage)
	selector, err := NewSelector(c, Filter{Label: in.Label, Not: in.Not})
	if err != nil {
		return Summary{}, err
	}
	s := &summarizer{
		c:       c,
		groupBy: cmp.Or(in.GroupBy, ByState),
		all:     &tally{Group: Group{Name: "all"}},
		groups:  map[string]*tally{},
	}
	grouping := groupings[s.groupBy]
	if err := selector.prepare(grouping); err != nil {
		return Summary{}, err
	}
	err = grouping.Each(c, func(productID string, versions []figures) {
		if selector.decide(productID, nil) == rules.True { // a label's test needs no standing
			s.add(productID, versions)
		}
	})
	if err != nil {
		return Summary{}, err
	}

	groups := newRanking(in.Page(), s.compare)
	for _, t := range s.groups {
		groups.add(t)
	}
	return Summary{
		GroupBy: s.groupBy,
		Label:   selector.filter.Label,
		Not:     in.Not,
		Words:   card.Describe(s.all.Products, selector.phrases),
		All:     s.all.group(),
		Groups:  tools.Convert(groups.onPage(), (*tally).group),
		Paged:   tools.Paged{Total: groups.total, Offset: in.Offset},
		Basis:   tools.BasisOf(c),
	}, nil
}

// A summarizer adds each product to the total and to its groups.
type summarizer struct {
	c       *tools.Context
	groupBy string
	all     *tally
	groups  map[string]*tally
}

// add adds a product's current version, and then the live ones that it has moved on from.
func (s *summarizer) add(productID string, versions []figures) {
	current := &versions[0]
	s.all.addCurrent(productID, current, s.c.Now)
	for _, group := range current.groups {
		s.tally(group, current.order).addCurrent(productID, current, s.c.Now)
	}

	for i := 1; i < len(versions); i++ {
		earlier := &versions[i]
		s.all.addEarlierSignOff(productID, earlier)
		for _, group := range earlier.groups {
			t := s.tally(group, earlier.order)
			if s.groupBy == ByState && t.lastSignedOff != productID {
				t.addProduct(earlier)
			}
			t.addEarlierSignOff(productID, earlier)
		}
	}
}

// tally returns the tally of a group, and creates it on first use. order is that of the product that is in it.
func (s *summarizer) tally(group groupName, order string) *tally {
	t := s.groups[group.key]
	if t == nil {
		t = &tally{Group: Group{Name: s.nameOf(group)}, key: group.key, namedBy: order}
		s.groups[group.key] = t
	}
	if order < t.namedBy {
		t.Name, t.namedBy = s.nameOf(group), order
	}
	return t
}

func (s *summarizer) nameOf(group groupName) string {
	if s.groupBy == ByMissingEvidence {
		return s.c.Policy.Title(group.key)
	}
	return cmp.Or(group.name, group.key)
}

func (s *summarizer) compare(a, b *tally) int {
	if s.groupBy == ByState {
		return slices.Index(states, a.Name) - slices.Index(states, b.Name)
	}
	return cmp.Or(b.Products-a.Products, strings.Compare(a.Name, b.Name), strings.Compare(a.key, b.key))
}
