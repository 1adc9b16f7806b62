package nameindex

import "slices"

// All is the [Search] for every row of a table.
type All[T any] struct {
	Table Table[T]
	// Rows are the result, in no order.
	Rows []T
}

func (a *All[T]) advance(ix *Index) {
	count := len(ix.Lengths(a.Table.first))
	a.Rows = a.Table.readAll(ix, (count+blockSize-1)/blockSize)
}

// readAll returns the present rows of a table that has so many blocks.
func (t Table[T]) readAll(ix *Index, blocks int) []T {
	changes := t.readChanges(ix)
	var rows []T
	for n := range blocks {
		rows = t.read(ix, t.block(n), rows)
	}
	rows = slices.DeleteFunc(rows, func(row T) bool { return changes.stale[t.identity(row)] })
	return append(rows, changes.rows...)
}
