package store

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"prodsec/rules"
	"prodsec/store/nameindex"
)

// nameKey is what the unique index of names holds. PostgreSQL indexes at most about 2,700 bytes.
func nameKey(name string) string {
	key := rules.Fold(name)
	if len(key) <= 2500 {
		return key
	}
	return fmt.Sprintf("%.600s %x", key, sha256.Sum256([]byte(key)))
}

// Names has the products by [rules.NameKey], as they were when it was loaded.
type Names struct {
	byKey map[string][]Listing
	ids   map[string]string // by [rules.Fold]
}

// Names reads every product's name, for an import. A retired product keeps its own.
func (tx *Tx) Names() (*Names, error) {
	all, err := tx.ListingsWithRetired()
	if err != nil {
		return nil, err
	}
	return namesOf(all), nil
}

// NamesLike is [Tx.Names] with only the products that this id or name could be taken for.
func (tx *Tx) NamesLike(idOrName string) (*Names, error) {
	folded, key := rules.Fold(idOrName), rules.NameKey(idOrName)
	alike := nameindex.Ranking[nameindex.Product]{
		Table: nameindex.ListedProducts,
		Score: func(p nameindex.Product) int {
			if rules.Fold(p.ID) == folded || rules.NameKey(p.Name) == key {
				return 1
			}
			return 0
		},
		Bound: func(ix *nameindex.Index, ceilings nameindex.Ceilings) {
			ceilings.Raise(ix.Keyed(nameindex.ProductID, folded), 1)
			ceilings.Raise(ix.Keyed(nameindex.ProductName, key), 1)
		},
	}
	if err := tx.SearchNames(&alike); err != nil {
		return nil, err
	}
	var listings []Listing
	for _, p := range alike.Best() {
		listings = append(listings, Listing{ID: p.ID, Name: p.Name})
	}
	return namesOf(listings), nil
}

func namesOf(all []Listing) *Names {
	names := &Names{
		byKey: make(map[string][]Listing, len(all)),
		ids:   make(map[string]string, len(all)),
	}
	for _, l := range all {
		names.Put(l, "")
	}
	return names
}

// ProductID is [Tx.ProductID] without a query. It returns "" if there is no such product.
func (n *Names) ProductID(idOrName string) string {
	folded := rules.Fold(idOrName)
	if id, ok := n.ids[folded]; ok {
		return id
	}
	for _, l := range n.Like(idOrName) {
		if rules.Fold(l.Name) == folded {
			return l.ID
		}
	}
	return ""
}

// Like returns the products whose name differs from this one at most in case, spacing or
// punctuation. There can be several, since earlier releases let them be registered.
func (n *Names) Like(name string) []Listing { return n.byKey[rules.NameKey(name)] }

// Put notes that a product has a new name. The former one is empty for a new product.
func (n *Names) Put(l Listing, former string) {
	if former != "" {
		key := rules.NameKey(former)
		n.byKey[key] = slices.DeleteFunc(n.byKey[key], func(other Listing) bool { return other.ID == l.ID })
	}
	n.ids[rules.Fold(l.ID)] = l.ID
	key := rules.NameKey(l.Name)
	n.byKey[key] = append(n.byKey[key], l)
}
