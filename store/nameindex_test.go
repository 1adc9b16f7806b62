package store

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"time"

	"prodsec/rules"
	"prodsec/rules/redact"
	"prodsec/store/nameindex"
)

func storedNameParts(t *testing.T, db *DB) [][]byte {
	t.Helper()
	return readColumn[[]byte](t, db, `SELECT content FROM name_index ORDER BY part`)
}

func (f *fixture) changeProduct(t *testing.T, before, after rules.Product) {
	t.Helper()
	change := &ProductChange{Product: after, StoredOwners: before.Owners, StoredLabels: before.Labels}
	must(t, f.Write(t.Context(), func(tx *Tx) error { return tx.SaveProducts(change) }))
}

func TestEarlierReleasesProductsAreFoundByName(t *testing.T) {
	for _, schema := range releasedSchemas(t) {
		t.Run(fmt.Sprint(schema), func(t *testing.T) {
			t.Parallel()
			path := unpackReleased(t, schema)
			restored := open(t)
			must(t, restored.restore(t.Context(), path, AuditRecord{}))

			for _, f := range []*fixture{restored, openAt(t, path)} {
				products := read(t, f.DB, (*Tx).ListingsWithRetired)
				if len(products) == 0 {
					t.Fatal("it has no products")
				}
				for _, p := range products {
					names := read(t, f.DB, func(tx *Tx) (*Names, error) { return tx.NamesLike(p.Name) })
					if got := names.ProductID(p.Name); got != p.ID {
						t.Errorf("%s is %q, want %s", p.Name, got, p.ID)
					}
				}
			}
		})
	}
}

func TestRedactionErasesAFormerOwnerFromTheIndexOfNames(t *testing.T) {
	f := open(t)
	before := rules.Product{ID: "PROD-001", Name: "Atlas", Owners: []rules.Person{{Email: "kraken@example.com"}}}
	after := rules.Product{ID: "PROD-001", Name: "Atlas"}
	f.changeProduct(t, rules.Product{}, before)
	must(t, f.Write(t.Context(), (*Tx).noteAllNames))
	f.changeProduct(t, before, after)

	hasText := func(part []byte) bool { return bytes.Contains(part, []byte("kraken")) }
	if !slices.ContainsFunc(storedNameParts(t, f.DB), hasText) {
		t.Fatal("the index has nothing to erase")
	}
	text, err := redact.New("kraken@example.com")
	must(t, err)
	must(t, f.Write(t.Context(), func(tx *Tx) error {
		_, err := tx.Redact(text)
		return err
	}))
	if slices.ContainsFunc(storedNameParts(t, f.DB), hasText) {
		t.Error("the index still has the address")
	}
}

// A label that changes with each build gives a product more past labels than the list of changes can hold.
func TestALongPastDoesNotRebuildTheIndexOfNames(t *testing.T) {
	f := open(t)
	atBuild := func(n int) rules.Product {
		return rules.Product{
			ID:     "PROD-001",
			Name:   "Atlas",
			Owners: []rules.Person{{Email: fmt.Sprintf("u%d@example.com", n)}},
			Labels: rules.Labels{{Name: "Build", Value: fmt.Sprint(n)}},
		}
	}
	const builds = nameindex.MaxChanges + 1
	must(t, f.Write(t.Context(), func(tx *Tx) error {
		var before rules.Product
		for n := 1; n <= builds; n++ {
			after := atBuild(n)
			change := &ProductChange{Product: after, StoredOwners: before.Owners, StoredLabels: before.Labels}
			if err := tx.SaveProducts(change); err != nil {
				return err
			}
			before = after
		}
		return nil
	}))

	f.exec(t, `INSERT INTO name_index (part, content) VALUES (-1, $1)`, []byte("a rebuild deletes this"))
	f.advance(time.Minute)
	last := atBuild(builds + 1)
	f.changeProduct(t, atBuild(builds), last)

	if len(readColumn[int](t, f.DB, `SELECT part FROM name_index WHERE part = -1`)) == 0 {
		t.Error("one change has rebuilt the index")
	}
	if got := read(t, f.DB, (*Tx).Labels); !slices.Equal(got, last.Labels) {
		t.Errorf("the labels are %v, want %v", got, last.Labels)
	}
	if got := read(t, f.DB, (*Tx).Owners); !slices.Equal(got, last.Owners) {
		t.Errorf("the owners are %v, want %v", got, last.Owners)
	}
}
