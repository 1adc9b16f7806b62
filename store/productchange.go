package store

import (
	"fmt"
	"slices"

	"prodsec/rules"
)

// A ProductChange is a product and one of its versions as they are to be, and what is needed to get there.
// An import packs it with gob, which keeps only exported fields.
type ProductChange struct {
	// Product has the revision of the last of the Events.
	Product rules.Product
	Version rules.Version
	// StoredOwners and StoredLabels are those that the product had before.
	StoredOwners []rules.Person
	StoredLabels rules.Labels
	// Events are added to the history. They have their revisions already.
	Events []Event

	// IsNew promises that the product is not stored yet, and KeepsVersion that the version is. They save queries.
	IsNew, KeepsVersion bool
	// NamesVersion is set if Version is the unnamed one under a name. See [Tx.NameVersion].
	NamesVersion bool
}

// SaveProduct inserts or updates a product and one of its versions. storedOwners are the owners that it had before.
func (tx *Tx) SaveProduct(p rules.Product, v rules.Version, storedOwners []rules.Person) error {
	return tx.SaveProducts(&ProductChange{Product: p, Version: v, StoredOwners: storedOwners, StoredLabels: p.Labels})
}

// SaveProducts stores the changes, one table at a time. Each must be of another product. A name is free for any change
// after the one that gives it up.
// A new version begins with the test findings of the one that was current, and the unfixed ones of its own line.
func (tx *Tx) SaveProducts(changes ...*ProductChange) error {
	for _, c := range changes {
		tx.noteNames(c.Product.ID)
	}
	steps := []func([]*ProductChange) error{
		tx.beginVersions, tx.saveDetails, tx.saveVersions, tx.saveOwnersAndLabels, tx.saveEvents,
	}
	for _, save := range steps {
		if err := save(changes); err != nil {
			return fmt.Errorf("save products: %w", err)
		}
	}
	return tx.replan(len(changes), "versions", "owners", "labels", "history")
}

// beginVersions gives the versions that are new what they take over from earlier ones.
func (tx *Tx) beginVersions(changes []*ProductChange) error {
	moved := filter(changes, func(c *ProductChange) bool { return !c.IsNew && !c.KeepsVersion })
	return Together(tx, moved, func(c *ProductChange) error {
		if c.NamesVersion {
			return tx.NameVersion(c.Product.ID, c.Version)
		}
		return tx.inheritTestFindings(c.Product.ID, c.Version)
	})
}

func (tx *Tx) saveDetails(changes []*ProductChange) error {
	const (
		into = `products (
			id, id_key, name, name_key, version, type, environment,
			channel, repository_url, test_url, created_at, keeps_versions)`
		update = `ON CONFLICT (id) DO UPDATE SET
			name = excluded.name, name_key = excluded.name_key, version = excluded.version, type = excluded.type,
			environment = excluded.environment, channel = excluded.channel, repository_url = excluded.repository_url,
			test_url = excluded.test_url, keeps_versions = excluded.keeps_versions`
	)
	rows := tx.insertInto(into, update)
	for _, c := range changes {
		p := &c.Product
		rows.add(
			p.ID, rules.Fold(p.ID), p.Name, nameKey(p.Name), p.Version, p.Type, p.Environment,
			p.Channel, p.RepositoryURL, p.TestURL, at(p.CreatedAt), p.KeepsVersions)
	}
	if err := rows.finish(); err != nil {
		return err
	}
	added := len(filter(changes, func(c *ProductChange) bool { return c.IsNew }))
	return tx.replan(added, "products") // at once, since every other row's foreign key is looked up there
}

func (tx *Tx) saveVersions(changes []*ProductChange) error {
	rows := tx.insertInto(
		`versions (product_id, name, answers, created_at)`,
		`ON CONFLICT (product_id, name) DO UPDATE SET answers = excluded.answers`)
	for _, c := range changes {
		rows.add(c.Product.ID, c.Version.Name, asJSON(&c.Version.Answers), at(c.Version.CreatedAt))
	}
	return rows.finish()
}

func (tx *Tx) saveVersion(productID string, v rules.Version) error {
	return tx.saveVersions([]*ProductChange{{Product: rules.Product{ID: productID}, Version: v}})
}

func (tx *Tx) saveOwnersAndLabels(changes []*ProductChange) error {
	return tx.Together(
		func() error { return tx.saveOwners(changes) },
		func() error { return tx.saveLabels(changes) })
}

// saveOwners replaces the stored owners where they differ. A past owner's row is kept, with an end time.
func (tx *Tx) saveOwners(changes []*ProductChange) error {
	changes = filter(changes, func(c *ProductChange) bool { return !slices.Equal(c.StoredOwners, c.Product.Owners) })
	stored, err := tx.countRowsOf(changes, "owners")
	if err != nil {
		return err
	}

	const end = `UPDATE owners SET until = $2 WHERE product_id = $1 AND until = 0`
	for _, c := range changes {
		if len(c.StoredOwners) == 0 {
			continue
		}
		if err := tx.exec(end, c.Product.ID, at(tx.Now)); err != nil {
			return err
		}
	}

	rows := tx.insertInto(`owners (product_id, position, name, email, slack_id, since, until)`, "")
	for _, c := range changes {
		for i, o := range c.Product.Owners {
			rows.add(c.Product.ID, stored[c.Product.ID]+i, o.Name, o.Email, o.SlackID, at(tx.Now), 0)
		}
	}
	return rows.finish()
}

// SaveLabels replaces the stored labels with p's. The row of a label that p has lost is kept, with an end time.
func (tx *Tx) SaveLabels(p rules.Product, stored rules.Labels) error {
	tx.noteNames(p.ID)
	if err := tx.saveLabels([]*ProductChange{{Product: p, StoredLabels: stored}}); err != nil {
		return fmt.Errorf("save labels of %s: %w", p.ID, err)
	}
	return nil
}

func (tx *Tx) saveLabels(changes []*ProductChange) error {
	changes = filter(changes, func(c *ProductChange) bool { return !slices.Equal(c.StoredLabels, c.Product.Labels) })
	stored, err := tx.countRowsOf(changes, "labels")
	if err != nil {
		return err
	}

	const end = `UPDATE labels SET until = $4 WHERE product_id = $1 AND name = $2 AND value = $3 AND until = 0`
	for _, c := range changes {
		for _, l := range without(c.StoredLabels, c.Product.Labels) {
			if err := tx.exec(end, c.Product.ID, l.Name, l.Value, at(tx.Now)); err != nil {
				return err
			}
		}
	}

	rows := tx.insertInto(`labels (product_id, position, name, value, since, until)`, "")
	for _, c := range changes {
		for i, l := range without(c.Product.Labels, c.StoredLabels) {
			rows.add(c.Product.ID, stored[c.Product.ID]+i, l.Name, l.Value, at(tx.Now), 0)
		}
	}
	return rows.finish()
}

func (tx *Tx) saveEvents(changes []*ProductChange) error {
	rows := tx.insertEvents()
	for _, c := range changes {
		for i := range c.Events {
			rows.add(c.Events[i].row(c.Product.ID)...)
		}
	}
	return rows.finish()
}

// countRowsOf counts the rows that each of the products has in a table, by its id.
func (tx *Tx) countRowsOf(changes []*ProductChange, table string) (map[string]int, error) {
	var ids []string
	for _, c := range changes {
		if !c.IsNew {
			ids = append(ids, c.Product.ID)
		}
	}
	counts := map[string]int{}
	if len(ids) == 0 {
		return counts, nil
	}
	query := `SELECT product_id, count(*) FROM ` + table + ` WHERE ` + tx.isOneOf("product_id", "$1") + ` GROUP BY 1`
	var (
		id    string
		count int
	)
	err := tx.each(query, list(tx.asList(ids)), list(&id, &count), func() { counts[id] = count })
	return counts, err
}

// filter returns the items that keep accepts, in a new list.
func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func without(labels, others rules.Labels) []rules.Label {
	return filter(labels, func(l rules.Label) bool { return !slices.Contains(others, l) })
}
