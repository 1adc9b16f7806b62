package store

import (
	"cmp"
	"slices"

	"prodsec/rules"
	"prodsec/store/nameindex"
)

// SearchNames runs searches on the index of names. They share their queries.
func (tx *Tx) SearchNames(searches ...nameindex.Search) error {
	if err := tx.indexNames(); err != nil {
		return err
	}
	return nameindex.Open(tx.loadNameParts).Run(searches...)
}

// Owners returns everyone who owns a product in service now, ordered by address.
func (tx *Tx) Owners() ([]rules.Person, error) {
	all := nameindex.All[rules.Person]{Table: nameindex.Owners}
	if err := tx.SearchNames(&all); err != nil {
		return nil, err
	}
	slices.SortFunc(all.Rows, func(a, b rules.Person) int {
		return cmp.Or(cmp.Compare(a.Email, b.Email), cmp.Compare(a.SlackID, b.SlackID))
	})
	return all.Rows, nil
}

// Labels lists each spelling of each label that a product has now, sorted.
func (tx *Tx) Labels() ([]rules.Label, error) {
	all := nameindex.All[rules.Label]{Table: nameindex.Labels}
	if err := tx.SearchNames(&all); err != nil {
		return nil, err
	}
	rules.Labels(all.Rows).Sort()
	return all.Rows, nil
}

// Types lists the types that products have, sorted.
func (tx *Tx) Types() ([]string, error) {
	var kinds nameindex.Kinds
	if err := tx.SearchNames(&kinds); err != nil {
		return nil, err
	}
	return kinds.Types, nil
}

// Environments lists the environments that products have, sorted.
func (tx *Tx) Environments() ([]string, error) {
	var kinds nameindex.Kinds
	if err := tx.SearchNames(&kinds); err != nil {
		return nil, err
	}
	return kinds.Environments, nil
}
