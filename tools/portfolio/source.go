package portfolio

import (
	"cmp"
	"fmt"
	"strings"

	"prodsec/rules"
	"prodsec/store"
)

// A Source is a list that a [Selector] can narrow.
type Source struct {
	// whole is the list with no filter, which needs no index.
	whole func() store.List
	// rowOf returns false for a version that is not in the list.
	rowOf func(productID string, s *standing) (row, bool)
	// loadByID and idOf use the ids of rows.
	loadByID func(*store.Tx, []string) ([]rules.Facts, error)
	idOf     func(rules.Facts) string
}

// A row names a version in a list. The other fields give its place.
type row struct {
	id     string
	order  string
	isOver bool
	number int
}

func compareRows(a, b row) int {
	switch {
	case a.isOver == b.isOver:
		return cmp.Or(strings.Compare(a.order, b.order), b.number-a.number)
	case a.isOver:
		return 1
	default:
		return -1
	}
}

// Products is the current version of each product, ordered by id.
var Products = Source{
	whole: store.ProductList,
	rowOf: func(productID string, s *standing) (row, bool) {
		return row{id: productID, order: s.order}, s.isCurrent
	},
	loadByID: (*store.Tx).ProductsByID,
	idOf:     func(f rules.Facts) string { return f.Product.ID },
}

// Assessments is every assessment. Open ones come first, and then the newest.
var Assessments = Source{
	whole: store.AssessmentList,
	rowOf: func(_ string, s *standing) (row, bool) {
		a := &s.assessment
		return row{id: a.id, isOver: !a.isOpen(), number: a.number}, a.id != ""
	},
	loadByID: (*store.Tx).AssessmentsByID,
	idOf:     func(f rules.Facts) string { return f.Assessment.ID },
}

// load loads the rows that have these ids, in the same order.
func (s Source) load(tx *store.Tx, ids []string) ([]rules.Facts, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	loaded, err := s.loadByID(tx, ids)
	if err != nil {
		return nil, err
	}
	if len(loaded) != len(ids) {
		return nil, fmt.Errorf("the index of standings names %d rows, of which %d exist", len(ids), len(loaded))
	}

	places := make(map[string]int, len(ids))
	for place, id := range ids {
		places[id] = place
	}
	inOrder := make([]rules.Facts, len(ids))
	for _, f := range loaded {
		inOrder[places[s.idOf(f)]] = f
	}
	return inOrder, nil
}
