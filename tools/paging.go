package tools

import (
	"cmp"

	"prodsec/store"
	"prodsec/tools/card"
)

// Paging is the optional arguments of a list.
type Paging struct {
	Offset int `json:"offset,omitempty" jsonschema:"How many to skip"`
	Limit  int `json:"limit,omitempty" max:"500" jsonschema:"How many to return; 25 by default"`
}

// Page is the window that is asked for.
func (p Paging) Page() store.Page { return store.Page{Offset: p.Offset, Limit: cmp.Or(p.Limit, 25)} }

// Window cuts a page from a whole list.
func Window[T any](all []T, page store.Page) []T {
	start := min(page.Offset, len(all))
	return OrEmpty(all[start:min(start+page.Limit, len(all))])
}

// Paged says where a page lies in its list.
type Paged struct {
	Total  int `json:"total"`
	Offset int `json:"offset"`
}

// OrEmpty makes a nil list encode as [] rather than null.
func OrEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// Convert maps a list, and never returns nil.
func Convert[From, To any](list []From, f func(From) To) []To {
	out := make([]To, len(list))
	for i, item := range list {
		out[i] = f(item)
	}
	return out
}

// Paginate says which part of a list is shown, and offers the next.
func Paginate(c *card.Card, page Paged, shown int, tool string, query any) {
	end := page.Offset + shown
	if shown > 0 && shown < page.Total {
		c.Subtitle = card.Text{card.Plainf("%s to %s of %s", card.Number(page.Offset+1), card.Number(end), card.Number(page.Total))}
	}
	if end < page.Total {
		next := card.Button("Next page", tool, query)
		next.Intent.Calls[0], next.Intent.NextPage = next.Intent.Calls[0].With("offset", end), true
		c.Actions = append(c.Actions, next)
	}
}

// MaxRepeatedQuery is how much of a query a Next page button carries. Slack limits the size of a button.
const MaxRepeatedQuery = 300
