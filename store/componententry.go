package store

import (
	"fmt"

	"prodsec/rules"
	"prodsec/rules/sbom"
)

// EntriesOf returns the components by which an SBOM, named by its evidence's id, lists a package.
func (tx *Tx) EntriesOf(evidenceID string, p rules.Package) ([]sbom.Component, error) {
	const query = `
		SELECT ` + componentFields + ` FROM components
		WHERE short_name = $2 AND ecosystem = $3 AND name = $4 AND version = $5 AND inventory_id = (
			SELECT s.inventory_id FROM evidence e JOIN sbom_files s ON s.file_id = e.file_id WHERE e.id = $1)
		ORDER BY position`
	all, err := queryRows(
		tx,
		componentColumns,
		query,
		evidenceID,
		sbom.ShortName(p.Name),
		p.Ecosystem,
		p.Name,
		p.Version,
	)
	if err != nil {
		return nil, fmt.Errorf("find a package's components: %w", err)
	}
	return all, nil
}
