package store

// The index of names changes in the transaction that changes a name, just before the commit. So it is never behind.

import (
	"errors"
	"fmt"
	"slices"

	"prodsec/rules"
	"prodsec/store/nameindex"
)

// unindexed says which products a transaction may have changed. It does no harm to include one that it has not.
type unindexed struct {
	ids   []string
	isAll bool
}

// noteNames must be called for a product whose row, owners or labels are written.
func (tx *Tx) noteNames(productID string) {
	u := &tx.unindexed
	if u.isAll || slices.Contains(u.ids, productID) {
		return
	}
	u.ids = append(u.ids, productID)
	u.isAll = len(u.ids) > nameindex.MaxChanges
}

func (tx *Tx) noteAllNames() error {
	tx.unindexed.isAll = true
	return nil
}

// indexNames brings the index up to date with the transaction's writes.
// It forgets none of the products, since another step of [Tx.Together] may have noted one and not yet written it.
func (tx *Tx) indexNames() error {
	var err error
	if !tx.unindexed.isAll {
		err = tx.updateNameIndex(tx.unindexed.ids)
	}
	if tx.unindexed.isAll || errors.Is(err, nameindex.ErrFull) {
		err = tx.buildNameIndex()
	}
	if err != nil {
		return fmt.Errorf("index names: %w", err)
	}
	return nil
}

func (tx *Tx) buildNameIndex() error {
	var all nameindex.Contents
	err := tx.Together(
		func() error { return tx.addNamedProducts(&all, `TRUE`) },
		func() error { return tx.addCurrentOwners(&all, `TRUE`) },
		func() error { return tx.addLabels(&all, `l.until = 0`) },
	)
	if err != nil {
		return err
	}

	parts, err := nameindex.Build(all)
	if err != nil {
		return err
	}
	if err := tx.exec(`DELETE FROM name_index`); err != nil {
		return err
	}
	return tx.saveNameParts(parts)
}

func (tx *Tx) updateNameIndex(productIDs []string) error {
	if len(productIDs) == 0 {
		return nil
	}
	var former, current nameindex.Contents
	index := nameindex.Open(tx.loadNameParts)
	err := tx.Together(index.LoadChanges, func() error { return tx.addNamesOf(productIDs, &former, &current) })
	if err != nil {
		return err
	}
	parts, err := index.Update(former, current)
	if err != nil {
		return err
	}
	return tx.saveNameParts(parts)
}

// addNamesOf adds to former each owner and label that the products have had during this transaction.
// It adds to current the products, and those of former that any product has now.
func (tx *Tx) addNamesOf(productIDs []string, former, current *nameindex.Contents) error {
	const isInUse = `(SELECT 1 FROM labels u WHERE u.name = l.name AND u.value = l.value AND u.until = 0 LIMIT 1) = 1`
	ids := tx.asList(productIDs)
	args := list(ids, at(tx.Now))
	wasHeld := tx.isOneOf("product_id", "$1") + ` AND (until = 0 OR until >= $2)`
	formerOwners := `SELECT email, slack_id FROM owners WHERE ` + wasHeld
	addFormerOwners := func() error {
		var p rules.Person
		add := func() { former.Owners = append(former.Owners, p) }
		return tx.each(formerOwners, args, list(&p.Email, &p.SlackID), add)
	}
	return tx.Together(
		addFormerOwners,
		func() error { return tx.addLabels(former, wasHeld, args...) },
		func() error { return tx.addNamedProducts(current, tx.isOneOf("id", "$1"), ids) },
		func() error { return tx.addCurrentOwners(current, `(email, slack_id) IN (`+formerOwners+`)`, args...) },
		func() error { return tx.addLabels(current, wasHeld+` AND `+isInUse, args...) },
	)
}

func (tx *Tx) addNamedProducts(to *nameindex.Contents, where string, args ...any) error {
	var (
		p nameindex.Product
		k nameindex.Kind
	)
	query := `SELECT id, name, version, type, environment FROM products WHERE ` + where
	return tx.each(query, args, list(&p.ID, &p.Name, &p.Version, &k.Type, &k.Environment), func() {
		k.ProductID = p.ID
		to.Products = append(to.Products, p)
		to.Kinds = append(to.Kinds, k)
	})
}

// addCurrentOwners adds those who own a product in service, and whose rows meet a condition.
func (tx *Tx) addCurrentOwners(to *nameindex.Contents, where string, args ...any) error {
	query := `
		SELECT max(name), email, slack_id
		FROM owners
		WHERE until = 0 AND (email <> '' OR slack_id <> '') AND product_id NOT IN ` + retiredIDs + ` AND ` + where + `
		GROUP BY email, slack_id`
	var p rules.Person
	return tx.each(query, args, list(&p.Name, &p.Email, &p.SlackID), func() { to.Owners = append(to.Owners, p) })
}

func (tx *Tx) addLabels(to *nameindex.Contents, where string, args ...any) error {
	labels, err := tx.distinctLabels(where, args...)
	if err != nil {
		return err
	}
	to.Labels = append(to.Labels, labels...)
	return nil
}

func (tx *Tx) saveNameParts(parts []nameindex.Part) error {
	rows := tx.insertInto(`name_index (part, content)`, `ON CONFLICT (part) DO UPDATE SET content = excluded.content`)
	for _, p := range parts {
		rows.add(p.Number, p.Content)
	}
	return rows.finish()
}

func (tx *Tx) loadNameParts(numbers []int64) ([]nameindex.Part, error) {
	query := `SELECT n.part, n.content FROM json_each($1) wanted CROSS JOIN name_index n ON n.part = wanted.value`
	if tx.db.postgres { // the subquery makes it use the key, whatever its statistics say
		query = `
			SELECT CAST(wanted AS BIGINT), (SELECT content FROM name_index WHERE part = CAST(wanted AS BIGINT))
			FROM json_array_elements_text(CAST(CAST($1 AS TEXT) AS json)) wanted`
	}
	columns := func(p *nameindex.Part) []any { return list(&p.Number, &p.Content) }
	return queryRows(tx, columns, query, asJSON(&numbers))
}
