// Package nameindex finds products, owners and labels by name without reading them all. It does no I/O.
//
// The index decides nothing. A [Ranking] has a score, which is the rule, and a ceiling for each row's score, which
// comes from the index. Rows are scored in the order of their ceilings, until no other can be among the best. So the
// result is that of scoring every row.
//
// An index is a set of numbered parts, and a search loads only those that it needs. [Build] makes them all. After
// that, [Index.Update] keeps the rows that have changed in a short list, which every search scores whole.
//
// The parts are stored. So a change to their format, or to a function that [Build] applies to a name, needs a migration
// that builds the index again.
package nameindex

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
)

// A Part is one piece of an index.
type Part struct {
	Number  int64
	Content []byte
}

// A partKind is in the upper half of a part's number.
type partKind int64

const (
	// gramPart lists the cells that have a run of one to three bytes, and keyPart those that have half of a key.
	gramPart partKind = iota
	keyPart
	// lengthsPart has a byte for each cell of a column.
	lengthsPart
	// blockPart has some rows of a table.
	blockPart
	// orderPart has the rows' numbers in a table's other order, if that differs.
	orderPart
	// stalePart has the identities of a table's rows that no longer count, and changedPart the rows in their place.
	stalePart
	changedPart
)

func (k partKind) number(n uint32) int64 { return int64(k)<<32 | int64(n) }

// An Index reads a stored index. It keeps the parts that it has loaded, so it must not outlive a transaction.
type Index struct {
	load  func(numbers []int64) ([]Part, error)
	parts map[int64][]byte
	lists map[int64]*roaring.Bitmap
	// holders has the results of [Index.containing].
	holders map[string]*roaring.Bitmap
	// columns has the results of [Index.cells].
	columns map[Column]*roaring.Bitmap
	// found is the memory of the last [Rows].
	found Rows
	// wanted are the parts that were asked for since the last load, and were not there.
	wanted []int64
	err    error
}

// Open returns an index that gets its parts from load. A part that load leaves out is empty.
func Open(load func(numbers []int64) ([]Part, error)) *Index {
	return &Index{
		load:    load,
		parts:   map[int64][]byte{},
		lists:   map[int64]*roaring.Bitmap{},
		columns: map[Column]*roaring.Bitmap{},
		holders: map[string]*roaring.Bitmap{},
	}
}

// A Search is work that needs parts of an index.
type Search interface {
	// advance goes as far as the loaded parts allow.
	advance(*Index)
}

// Run completes the searches. They share each load.
func (ix *Index) Run(searches ...Search) error {
	for {
		for _, s := range searches {
			s.advance(ix)
		}
		if ix.err != nil {
			return fmt.Errorf("read the index of names: %w", ix.err)
		}
		if len(ix.wanted) == 0 {
			return nil
		}
		if err := ix.loadWanted(); err != nil {
			return fmt.Errorf("read the index of names: %w", err)
		}
	}
}

func (ix *Index) loadWanted() error {
	slices.Sort(ix.wanted)
	numbers := slices.Compact(ix.wanted)
	ix.wanted = nil
	parts, err := ix.load(numbers)
	if err != nil {
		return err
	}
	for _, number := range numbers {
		ix.parts[number] = nil
	}
	for _, p := range parts {
		ix.parts[p.Number] = p.Content
	}
	return nil
}

// fail keeps the first error that is not nil, for [Index.Run] to return.
func (ix *Index) fail(err error) { ix.err = cmp.Or(ix.err, err) }

// part returns a part's content. If that has not been loaded, it asks for it and returns nothing.
func (ix *Index) part(number int64) []byte {
	content, isLoaded := ix.parts[number]
	if !isLoaded {
		ix.wanted = append(ix.wanted, number)
	}
	return content
}

// try runs fn, and reports whether it had every part that it asked for. If not, its results mean nothing.
func (ix *Index) try(fn func()) bool {
	before := len(ix.wanted)
	fn()
	return len(ix.wanted) == before
}

// list returns the cells that a part lists. The caller must not change them.
func (ix *Index) list(number int64) *roaring.Bitmap {
	if cells, ok := ix.lists[number]; ok {
		return cells
	}
	cells := roaring.New()
	content := ix.part(number)
	if len(content) == 0 {
		return cells
	}
	if _, err := cells.FromBuffer(content); err != nil {
		ix.fail(err)
		return roaring.New()
	}
	ix.lists[number] = cells
	return cells
}
