package tools

import (
	"cmp"

	"prodsec/store"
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
