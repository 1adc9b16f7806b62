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

// Page returns the part of the list that is asked for.
func (p Paging) Page() store.Page { return store.Page{Offset: p.Offset, Limit: cmp.Or(p.Limit, 25)} }

// PageOf returns one page of a whole list.
func PageOf[T any](all []T, page store.Page) []T {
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

// Paginate says on a card which part of a list is shown, and adds a button for the next page.
// query is the tool's arguments, without the offset.
func Paginate(c *card.Card, page Paged, shown int, tool string, query any) {
	end := page.Offset + shown
	if shown > 0 && shown < page.Total {
		first, last, total := card.Number(page.Offset+1), card.Number(end), card.Number(page.Total)
		c.Subtitle = card.Text{card.Plainf("%s to %s of %s", first, last, total)}
	}
	if end < page.Total {
		next := card.RequestButton("Next page", card.NewRequest(tool, query).With("offset", end))
		next.Intent.NextPage = true
		c.Actions = append(c.Actions, next)
	}
}

// MaxRepeatedQuery is how much of a query a Next page button carries. Slack limits the size of a button.
const MaxRepeatedQuery = 300
