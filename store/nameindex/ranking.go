package nameindex

import (
	"cmp"
	"slices"

	"prodsec/store/codec"
)

// A Ranking is the [Search] for the rows of a table with the highest scores. It can be run once.
type Ranking[T any] struct {
	Table Table[T]
	// Limit is the most rows to keep, or 0 for all that have a score.
	Limit int
	// Score is 0 for a row that is not wanted.
	Score func(T) int
	// Bound raises each row's ceiling, which begins at 0, to at least its score. The closer it comes, the fewer rows
	// are read. It is called again if the index lacked a part, so it must ask the same of the index whatever it is
	// told.
	Bound func(ix *Index, ceilings Ceilings)

	hasBegun bool
	changes  changes[T]
	// ceilings are by place in the table's order, and 0 for a row that has been taken. rows has the row in each place.
	ceilings, rows []int
	// batch has the places that are scored next, best first.
	batch []scored[int]
	best  []scored[T]
	// isFull is set once best has begun with Limit rows, in their order.
	isFull bool
}

// Ceilings have, for each row, a number that its score does not exceed.
type Ceilings []int

// Raise lets these rows have at least this score.
func (c Ceilings) Raise(rows Rows, score int) {
	for _, row := range rows {
		c[row] = max(c[row], score)
	}
}

type scored[T any] struct {
	item  T
	score int
}

// Best returns the rows that were found, best first. Those with the same score are in the table's order.
func (r *Ranking[T]) Best() []T {
	rows := make([]T, 0, len(r.best))
	for _, s := range r.best {
		rows = append(rows, s.item)
	}
	return rows
}

// InOrder returns the rows that were found, in the table's order.
func (r *Ranking[T]) InOrder() []T {
	rows := r.Best()
	slices.SortFunc(rows, r.Table.Compare)
	return rows
}

// IsTableEmpty reports whether the table has never had a row.
func (r *Ranking[T]) IsTableEmpty() bool { return len(r.ceilings) == 0 && len(r.changes.rows) == 0 }

func (r *Ranking[T]) advance(ix *Index) {
	if !r.hasBegun && !r.begin(ix) {
		return
	}
	for len(r.batch) > 0 {
		isLoaded := ix.try(func() {
			for _, place := range r.batch {
				ix.part(r.Table.block(r.row(place.item) / blockSize))
			}
		})
		if !isLoaded {
			return
		}
		r.scoreBatch(ix)
	}
}

// begin finds the ceilings and scores the changed rows. It reports whether it had the parts for that.
func (r *Ranking[T]) begin(ix *Index) bool {
	r.hasBegun = ix.try(func() {
		r.changes = r.Table.readChanges(ix)
		if r.Table.order != 0 {
			r.rows = decode(ix, r.Table.order, nil, (*codec.Coder).Int)
		}
		r.ceilings = make([]int, len(ix.Lengths(r.Table.first)))
		r.Bound(ix, r.ceilings)
	})
	if !r.hasBegun {
		return false
	}
	r.reorder(ix)

	for _, row := range r.changes.rows {
		r.add(row)
	}
	r.trim()
	const spare = 32 // for rows that are stale, or below their ceilings
	r.takeBatch(cmp.Or(r.Limit, len(r.ceilings)) + spare)
	return true
}

// reorder puts the ceilings in the order of the rows' places.
func (r *Ranking[T]) reorder(ix *Index) {
	if r.rows == nil {
		return
	}
	byRow := r.ceilings
	r.ceilings = make([]int, len(r.rows))
	for place, row := range r.rows {
		if row < 0 || row >= len(byRow) {
			ix.fail(codec.ErrDamaged)
			return
		}
		r.ceilings[place] = byRow[row]
	}
}

func (r *Ranking[T]) row(place int) int {
	if r.rows == nil {
		return place
	}
	return r.rows[place]
}

// takeBatch takes the places with the highest ceilings. It leaves those that cannot reach the worst of the best.
func (r *Ranking[T]) takeBatch(size int) {
	floor := 0
	if r.isFull {
		floor = r.best[r.Limit-1].score - 1
	}
	r.batch = nil
	cut := func() {
		slices.SortFunc(r.batch, func(a, b scored[int]) int { return cmp.Or(b.score-a.score, a.item-b.item) })
		r.batch = r.batch[:min(len(r.batch), size)]
	}
	for place, ceiling := range r.ceilings {
		if ceiling <= floor {
			continue
		}
		r.batch = append(r.batch, scored[int]{place, ceiling})
		if len(r.batch) == 2*size {
			cut()
			floor = r.batch[size-1].score
		}
	}
	cut()
	for _, place := range r.batch {
		r.ceilings[place.item] = 0
	}
}

// scoreBatch scores the batch's rows, and takes the next batch if a row of it could be among the best.
func (r *Ranking[T]) scoreBatch(ix *Index) {
	// No row that is left can be better than the last of the batch would be, if it reached its ceiling.
	last := r.batch[len(r.batch)-1]
	bound := scored[T]{score: last.score}

	slices.SortFunc(r.batch, func(a, b scored[int]) int { return r.row(a.item) - r.row(b.item) })
	var block []T
	blockNumber := -1
	for _, place := range r.batch {
		row := r.row(place.item)
		if row/blockSize != blockNumber {
			blockNumber = row / blockSize
			block = r.Table.read(ix, r.Table.block(blockNumber), block[:0])
		}
		if row%blockSize >= len(block) {
			ix.fail(codec.ErrDamaged)
			r.batch = nil
			return
		}
		item := block[row%blockSize]
		if place == last {
			bound.item = item
		}
		if !r.changes.stale[r.Table.identity(item)] {
			r.add(item)
		}
	}
	r.trim()

	if r.isFull && r.compare(r.best[r.Limit-1], bound) <= 0 {
		r.batch = nil
		return
	}
	const growth = 6
	r.takeBatch(growth * len(r.batch))
}

func (r *Ranking[T]) add(item T) {
	s := scored[T]{item, r.Score(item)}
	if s.score > 0 && (!r.isFull || s.score >= r.best[r.Limit-1].score) {
		r.best = append(r.best, s)
	}
}

func (r *Ranking[T]) trim() {
	slices.SortFunc(r.best, r.compare)
	if r.Limit > 0 && len(r.best) >= r.Limit {
		r.best = r.best[:r.Limit]
		r.isFull = true
	}
}

func (r *Ranking[T]) compare(a, b scored[T]) int {
	if a.score != b.score {
		return b.score - a.score
	}
	return r.Table.Compare(a.item, b.item)
}
