package store

// This file stores the index of standings. To the store it is pages of bytes, in named parts, which are good for one
// basis. Package tools fills them. They only select, count and order: whatever is shown is loaded and evaluated.

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

var (
	// ErrOvertaken is returned when someone else has changed the index of standings since it was read.
	ErrOvertaken = errors.New("the index of standings has changed")
	// ErrOtherBasis is returned when the index of standings has another basis, or has not been begun.
	ErrOtherBasis = errors.New("the index of standings has another basis")
	// ErrNotFree is returned by [DB.WriteIfFree] when another write is under way.
	ErrNotFree = errors.New("another write is under way")
)

// WriteIfFree is [DB.Write] for work that can be left undone, as a refresh can. It does not wait for the lock.
func (db *DB) WriteIfFree(ctx context.Context, fn func(*Tx) error) error {
	defer db.shrinkJournal(ctx, db.journalSize())
	err := db.write(ctx, db.writer.tryTransact, fn)
	if errors.Is(err, errBusy) {
		return ErrNotFree
	}
	return err
}

// standingTables hold the index. No copy of a database has their rows.
var standingTables = []string{"standing_basis", "standing_pages", "stale_products"}

func (t table) isDerived() bool { return slices.Contains(standingTables, t.name) }

const (
	hasBasis = `EXISTS (SELECT 1 FROM standing_basis WHERE basis = $1)`
	// staleAt selects the products that are stale at $2, some of them twice.
	staleAt = `
		SELECT product_id FROM stale_products WHERE valid_until <= $2
		UNION ALL SELECT product_id FROM stale_products WHERE valid_from > $2 AND valid_from > 0`
)

// Standings are some parts of the index.
type Standings struct {
	// Pages are by part, in no order.
	Pages map[string][]string
	// Stale has the ids of the products whose entries are missing or not to be used, sorted.
	Stale []string
}

// Standings reads parts of the index, in one query. If the index has another basis, every product is stale.
func (tx *Tx) Standings(basis string, parts ...string) (Standings, error) {
	query := `
		SELECT part, '', content FROM standing_pages WHERE ` + tx.isOneOf("part", "$3") + ` AND ` + hasBasis + `
		UNION ALL SELECT '', product_id, NULL FROM (` + staleAt + `) s WHERE ` + hasBasis + `
		UNION ALL SELECT '', id, NULL FROM products WHERE NOT ` + hasBasis
	var (
		part, productID string
		content         []byte
	)
	s := Standings{Pages: map[string][]string{}}
	err := tx.each(query, list(basis, at(tx.Now), tx.asList(parts)), list(&part, &productID, &content), func() {
		if part == "" {
			s.Stale = append(s.Stale, productID)
			return
		}
		s.Pages[part] = append(s.Pages[part], string(content))
	})
	if err != nil {
		return Standings{}, fmt.Errorf("read the standings: %w", err)
	}
	slices.Sort(s.Stale)
	s.Stale = slices.Compact(s.Stale)
	return s, nil
}

// StaleProducts lists the products whose entries must be built again. It may return [ErrOtherBasis].
func (tx *Tx) StaleProducts(basis string) ([]string, error) {
	query := `
		SELECT product_id FROM (` + staleAt + `) s WHERE ` + hasBasis + `
		UNION SELECT '' WHERE NOT ` + hasBasis
	ids, err := queryColumn[string](tx, query, basis, at(tx.Now))
	if err != nil {
		return nil, fmt.Errorf("list the stale products: %w", err)
	}
	if slices.Contains(ids, "") {
		return nil, ErrOtherBasis
	}
	return ids, nil
}

// BeginStandings starts an empty index, in which every product is stale, unless the index has this basis already.
func (tx *Tx) BeginStandings(basis string) error {
	isBegun, err := queryValue[bool](tx, `SELECT `+hasBasis, basis)
	if err != nil || isBegun {
		return err
	}
	if err := tx.clearStandings(); err != nil {
		return err
	}
	if err := tx.createTriggers(); err != nil {
		return fmt.Errorf("create the triggers: %w", err)
	}
	if err := tx.exec(insertMark + `SELECT id, 1, 0, 0 FROM products`); err != nil {
		return fmt.Errorf("begin the standings: %w", err)
	}
	const insert = `INSERT INTO standing_basis (basis, generation) VALUES ($1, $2)`
	if err := tx.exec(insert, basis, newGeneration()); err != nil {
		return fmt.Errorf("begin the standings: %w", err)
	}
	return nil
}

// newGeneration is random, so that an index that was emptied and begun again does not repeat one.
func newGeneration() int64 { return rand.Int64() }

func (tx *Tx) clearStandings() error {
	for _, table := range standingTables {
		if err := tx.exec(`DELETE FROM ` + table); err != nil {
			return fmt.Errorf("empty the standings: %w", err)
		}
	}
	return nil
}

// A PageID names a page of the index.
type PageID struct {
	Part   string
	Number int
}

// A Validity is the time in which a product's entries are good. A zero time is no limit.
type Validity struct{ From, Until time.Time }

// A Refresh replaces the entries of some products. It is made on a snapshot, and saved in a short write.
type Refresh struct {
	// Pages has the stored pages at first, and then those to store.
	Pages map[PageID]string
	// Validities are by product id. A product that has none is good until it is changed.
	Validities map[string]Validity

	generation int64
	changes    map[string]int // of each product, as the snapshot has them
}

// BeginRefresh reads what is needed to refresh the products, which lie on the pages with these numbers.
// It returns [ErrOvertaken] if the index has another basis.
func (tx *Tx) BeginRefresh(basis string, productIDs []string, numbers []int) (*Refresh, error) {
	r := &Refresh{Pages: map[PageID]string{}, Validities: map[string]Validity{}}
	err := tx.one(`SELECT generation FROM standing_basis WHERE basis = $1`, list(basis), &r.generation)
	if errors.Is(err, ErrNotFound) {
		return nil, ErrOvertaken
	}
	if err != nil {
		return nil, fmt.Errorf("read the standings: %w", err)
	}
	r.changes, err = tx.countChanges(productIDs)
	if err != nil {
		return nil, err
	}

	texts := make([]string, len(numbers))
	for i, number := range numbers {
		texts[i] = fmt.Sprint(number)
	}
	query := `SELECT part, number, content FROM standing_pages WHERE ` + tx.isOneOf("CAST(number AS TEXT)", "$1")
	var (
		id      PageID
		content []byte
	)
	err = tx.each(query, list(tx.asList(texts)), list(&id.Part, &id.Number, &content), func() {
		r.Pages[id] = string(content)
	})
	if err != nil {
		return nil, fmt.Errorf("read the standings: %w", err)
	}
	return r, nil
}

func (tx *Tx) countChanges(productIDs []string) (map[string]int, error) {
	query := `SELECT product_id, changes FROM stale_products WHERE ` + tx.isOneOf("product_id", "$1")
	var (
		id    string
		count int
	)
	changes := make(map[string]int, len(productIDs))
	err := tx.each(query, list(tx.asList(productIDs)), list(&id, &count), func() { changes[id] = count })
	if err != nil {
		return nil, fmt.Errorf("read the stale products: %w", err)
	}
	return changes, nil
}

// SaveRefresh stores r, or returns [ErrOvertaken]. A product that has changed since r was begun stays stale.
func (tx *Tx) SaveRefresh(r *Refresh) error {
	const advance = `UPDATE standing_basis SET generation = $2 WHERE generation = $1`
	isNext, err := tx.change(advance, r.generation, newGeneration())
	if err != nil {
		return fmt.Errorf("save the standings: %w", err)
	}
	if !isNext {
		return ErrOvertaken
	}

	const save = `
		INSERT INTO standing_pages (part, number, content) VALUES ($1, $2, $3)
		ON CONFLICT (part, number) DO UPDATE SET content = excluded.content`
	for id, content := range r.Pages {
		if err := tx.exec(save, id.Part, id.Number, append([]byte{}, content...)); err != nil {
			return fmt.Errorf("save the standings: %w", err)
		}
	}
	return tx.markFresh(r)
}

func (tx *Tx) markFresh(r *Refresh) error {
	ids := slices.Sorted(maps.Keys(r.changes))
	changes, err := tx.countChanges(ids)
	if err != nil {
		return err
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return changes[id] != r.changes[id] })
	if len(ids) == 0 {
		return nil
	}
	if err := tx.exec(`DELETE FROM stale_products WHERE `+tx.isOneOf("product_id", "$1"), tx.asList(ids)); err != nil {
		return fmt.Errorf("mark products as fresh: %w", err)
	}

	rows := tx.insertInto(markColumns, "")
	for _, id := range ids {
		valid, isLimited := r.Validities[id]
		if !isLimited {
			continue
		}
		until := int64(math.MaxInt64)
		if !valid.Until.IsZero() {
			until = valid.Until.Add(time.Millisecond - 1).UnixMilli() // the clock is read in whole milliseconds
		}
		rows.add(id, 0, at(valid.From), until)
	}
	if err := rows.finish(); err != nil {
		return fmt.Errorf("mark products as fresh: %w", err)
	}
	return nil
}
