package store

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"prodsec/rules"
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

// Advisories returns a load's advisories for the package with this [sbom.PackageKey].
func (tx *Tx) Advisories(load int, key string) ([]sbom.Advisory, error) {
	return tx.advisories(`SELECT content FROM advisories WHERE load_id = $1 AND package = $2 ORDER BY id`, load, key)
}

// AdvisoriesByID returns a load's advisories that have this id, as their own, as an alias or upstream.
func (tx *Tx) AdvisoriesByID(load int, id string) ([]sbom.Advisory, error) {
	return tx.advisories(selectAdvisoriesByAlias, load, strings.ToUpper(id))
}

// AdvisoriesOfArtifact returns a load's advisories with this [sbom.Advisory.Artifact].
func (tx *Tx) AdvisoriesOfArtifact(load int, artifact string) ([]sbom.Advisory, error) {
	return tx.advisories(selectAdvisoriesByAlias, load, artifactAliasPrefix+artifact)
}

const selectAdvisoriesByAlias = `
	SELECT a.content
	FROM advisory_aliases n
	JOIN advisories a ON a.load_id = n.load_id AND a.package = n.package AND a.id = n.id
	WHERE n.load_id = $1 AND n.alias = $2`

func (tx *Tx) advisories(query string, args ...any) ([]sbom.Advisory, error) {
	all, err := queryJSONColumn[sbom.Advisory](tx, query, args...)
	if err != nil {
		return nil, fmt.Errorf("load advisories: %w", err)
	}
	return all, nil
}

// Rating returns a load's rating of a CVE, or nil if it has none.
func (tx *Tx) Rating(load int, cve string) (*float64, error) {
	var value float64
	err := tx.one(`SELECT value FROM ratings WHERE load_id = $1 AND cve = $2`, list(load, cve), &value)
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("load rating: %w", err)
	}
	return &value, nil
}

// Severity returns the worst rating that a record in any feed in force gives a CVE.
// See [sbom.Advisory.FallbackRatings].
func (tx *Tx) Severity(cve string) (rules.Severity, error) {
	const query = `
		SELECT coalesce(max(r.value), 0)
		FROM feeds f CROSS JOIN ratings r
		WHERE r.load_id = f.load_id AND r.cve = $1 AND f.name NOT IN ($2, $3)`
	rank, err := queryValue[float64](tx, query, cve, sbom.KEV, sbom.EPSS)
	if err != nil {
		return rules.Unrated, fmt.Errorf("load severity: %w", err)
	}
	return rules.SeverityOfRank(int(rank)), nil
}
