package store

import (
	"errors"
	"fmt"
	"slices"

	"prodsec/rules/sbom"
)

func (tx *Tx) addComponents(inventory int, components []sbom.Component) error {
	const into = `components (
		inventory_id, position, short_name, ecosystem, name, version, ordinal,
		source, source_version, module, exemption, gap)`
	rows := tx.insertInto(into, "")
	for position, c := range components {
		rows.add(
			inventory, position, sbom.ShortName(c.Name), c.Ecosystem, c.Name, c.Version, c.Ordinal,
			c.Source, c.SourceVersion, c.Module, c.Exemption, c.Gap)
	}
	if err := rows.finish(); err != nil {
		return err
	}
	return tx.replan(len(components), "components")
}

// SetDoubt stores the [sbom.Component.Doubt] of the component at a position in an inventory.
func (tx *Tx) SetDoubt(inventory, position int, doubt sbom.Gap) error {
	const update = `UPDATE components SET doubt = $3 WHERE inventory_id = $1 AND position = $2`
	if err := tx.exec(update, inventory, position, doubt); err != nil {
		return fmt.Errorf("store doubt: %w", err)
	}
	return nil
}

const componentFields = `ecosystem, name, version, ordinal, source, source_version, module, exemption, gap, doubt`

// componentColumns returns the destinations of componentFields.
func componentColumns(c *sbom.Component) []any {
	return list(
		&c.Ecosystem, &c.Name, &c.Version, &c.Ordinal,
		&c.Source, &c.SourceVersion, &c.Module, &c.Exemption, &c.Gap, &c.Doubt)
}

// Components returns an inventory's components, in order.
func (tx *Tx) Components(inventory int) ([]sbom.Component, error) {
	const query = `SELECT ` + componentFields + ` FROM components WHERE inventory_id = $1 ORDER BY position`
	all, err := queryRows(tx, componentColumns, query, inventory)
	if err != nil {
		return nil, fmt.Errorf("load components: %w", err)
	}
	return all, nil
}

// ComponentsByName returns the components that have this [sbom.ShortName], by inventory.
func (tx *Tx) ComponentsByName(shortName string) (map[int][]sbom.Component, error) {
	const query = `SELECT ` + componentFields + `, inventory_id FROM components WHERE short_name = $1`
	var (
		inventory int
		c         sbom.Component
	)
	columns := append(componentColumns(&c), &inventory)
	found := map[int][]sbom.Component{}
	err := tx.each(query, list(shortName), columns, func() { found[inventory] = append(found[inventory], c) })
	if err != nil {
		return nil, fmt.Errorf("find components: %w", err)
	}
	return found, nil
}

// ShortNamesFrom returns up to limit short names that begin with prefix.
// It returns only names that are in an inventory that keep allows.
func (tx *Tx) ShortNamesFrom(prefix string, limit int, keep func(inventory int) bool) ([]string, error) {
	// It steps from name to name, since a common prefix may match a great many rows.
	const (
		nextName = `
			SELECT short_name FROM components
			WHERE short_name > $1 AND short_name < $2
			ORDER BY short_name LIMIT 1`
		inventoriesWithName = `SELECT inventory_id FROM components WHERE short_name = $1`
	)
	var names []string
	previous := prefix
	end := prefix + "\U0010ffff"
	for range 10 * limit {
		name, err := queryValue[string](tx, nextName, previous, end)
		if errors.Is(err, ErrNotFound) {
			break
		}
		if err != nil {
			return nil, fmt.Errorf("find like names: %w", err)
		}
		previous = name

		inventories, err := queryColumn[int](tx, inventoriesWithName, name)
		if err != nil {
			return nil, fmt.Errorf("find like names: %w", err)
		}
		if slices.ContainsFunc(inventories, keep) {
			names = append(names, name)
		}
		if len(names) == limit {
			break
		}
	}
	return names, nil
}
