package portfolio

import (
	"math"
	"slices"

	"prodsec/store"
	"prodsec/tools"
)

// A ranking counts items that come in any order, and keeps only those that it needs to give one page of them, sorted.
type ranking[T any] struct {
	compare func(a, b T) int
	page    store.Page
	total   int

	// kept may have more than the first end items. If isCut is set, none that follows kept[end-1] is needed.
	kept  []T
	end   int
	isCut bool
}

// newRanking takes a page whose Limit is zero for all the items.
func newRanking[T any](page store.Page, compare func(a, b T) int) *ranking[T] {
	page.Offset = min(page.Offset, math.MaxInt32/4)
	if page.Limit == 0 {
		page.Limit = math.MaxInt32 / 4
	}
	return &ranking[T]{compare: compare, page: page, end: page.Offset + page.Limit}
}

func (r *ranking[T]) add(item T) {
	r.total++
	if r.isCut && r.compare(item, r.kept[r.end-1]) > 0 {
		return
	}
	r.kept = append(r.kept, item)
	if len(r.kept) == 2*r.end {
		slices.SortFunc(r.kept, r.compare)
		r.kept = r.kept[:r.end]
		r.isCut = true
	}
}

// onPage returns the items of the page, in order.
func (r *ranking[T]) onPage() []T {
	slices.SortFunc(r.kept, r.compare)
	return tools.PageOf(r.kept, r.page)
}
