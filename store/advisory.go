package store

import (
	"fmt"
	"slices"
	"strings"

	"prodsec/rules/sbom"
)

// AddAdvisory stages a under a load.
func (tx *Tx) AddAdvisory(load int, a sbom.Advisory) error {
	const (
		insertAdvisory = `
			INSERT INTO advisories (load_id, package, id, content) VALUES ($1, $2, $3, $4)
			ON CONFLICT DO NOTHING`
		insertAlias = `INSERT INTO advisory_aliases (load_id, alias, package, id) VALUES ($1, $2, $3, $4)`
		raiseRating = `
			INSERT INTO ratings (load_id, cve, value) VALUES ($1, $2, $3)
			ON CONFLICT (load_id, cve) DO UPDATE SET value = $3 WHERE ratings.value < $3`
	)
	key := a.Key()
	id := a.IDs[0]
	if err := tx.exec(insertAdvisory, load, key, id, asJSON(&a)); err != nil {
		return fmt.Errorf("add %s: %w", id, err)
	}
	for _, alias := range aliasesOf(a) {
		if err := tx.exec(insertAlias, load, alias, key, id); err != nil {
			return fmt.Errorf("add %s: %w", id, err)
		}
	}
	for _, r := range a.FallbackRatings {
		if err := tx.exec(raiseRating, load, r.CVE, r.Value); err != nil {
			return fmt.Errorf("add %s: %w", id, err)
		}
	}
	return nil
}

// artifactAliasPrefix starts the alias by which a Maven package is found without its group.
// Ids are stored in upper case, so no id starts like this.
const artifactAliasPrefix = "artifact "

// aliasesOf lists what an advisory can be found by, besides its package.
func aliasesOf(a sbom.Advisory) []string {
	var aliases []string
	for _, id := range slices.Concat(a.IDs, a.Upstream) {
		aliases = append(aliases, strings.ToUpper(id))
	}
	if artifact := a.Artifact(); artifact != "" {
		aliases = append(aliases, artifactAliasPrefix+artifact)
	}
	slices.Sort(aliases)
	return slices.Compact(aliases)
}

// AddRating stages r under a load. It replaces an earlier rating of the same CVE.
func (tx *Tx) AddRating(load int, r sbom.Rating) error {
	const upsert = `
		INSERT INTO ratings (load_id, cve, value) VALUES ($1, $2, $3)
		ON CONFLICT (load_id, cve) DO UPDATE SET value = $3`
	if err := tx.exec(upsert, load, r.CVE, r.Value); err != nil {
		return fmt.Errorf("add %s: %w", r.CVE, err)
	}
	return nil
}
