package store

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"

	"prodsec/rules"
	"prodsec/rules/sbom"
)

// Advisories returns a load's advisories for the packages that have these keys, by [sbom.PackageKey].
func (tx *Tx) Advisories(load int, keys []string) (map[string][]sbom.Advisory, error) {
	query := `SELECT package, content FROM advisories WHERE load_id = $1 AND ` + tx.isOneOf("package", "$2") + `
		ORDER BY package, id`
	return tx.advisories(query, load, keys)
}

// AdvisoriesByID returns a load's advisories that have this id, as their own, as an alias or upstream.
func (tx *Tx) AdvisoriesByID(load int, id string) ([]sbom.Advisory, error) {
	alias := strings.ToUpper(id)
	found, err := tx.advisoriesByAlias(load, []string{alias})
	if err != nil {
		return nil, err
	}
	return found[alias], nil
}

// AdvisoriesOfArtifacts returns a load's advisories for these Maven artifacts, by [sbom.Advisory.Artifact].
func (tx *Tx) AdvisoriesOfArtifacts(load int, artifacts []string) (map[string][]sbom.Advisory, error) {
	aliases := make([]string, len(artifacts))
	for i, artifact := range artifacts {
		aliases[i] = artifactAliasPrefix + artifact
	}
	byAlias, err := tx.advisoriesByAlias(load, aliases)
	if err != nil {
		return nil, err
	}

	byArtifact := map[string][]sbom.Advisory{}
	for alias, advisories := range byAlias {
		byArtifact[strings.TrimPrefix(alias, artifactAliasPrefix)] = advisories
	}
	return byArtifact, nil
}

func (tx *Tx) advisoriesByAlias(load int, aliases []string) (map[string][]sbom.Advisory, error) {
	// With a join, a planner that has no statistics may read all of the load's advisories.
	query := `
		SELECT n.alias, (
			SELECT a.content FROM advisories a WHERE a.load_id = n.load_id AND a.package = n.package AND a.id = n.id)
		FROM advisory_aliases n
		WHERE n.load_id = $1 AND ` + tx.isOneOf("n.alias", "$2")
	return tx.advisories(query, load, aliases)
}

// advisories runs a query whose rows have one of the keys and an advisory.
func (tx *Tx) advisories(query string, load int, keys []string) (map[string][]sbom.Advisory, error) {
	var (
		key     string
		content []byte
	)
	found := map[string][]sbom.Advisory{}
	add := func() error {
		if content == nil { // the load is being deleted
			return nil
		}
		var a sbom.Advisory
		if err := json.Unmarshal(content, &a); err != nil {
			return err
		}
		found[key] = append(found[key], a)
		return nil
	}
	if err := tx.tryEach(query, list(load, tx.asList(keys)), list(&key, &content), add); err != nil {
		return nil, fmt.Errorf("load advisories: %w", err)
	}
	return found, nil
}

// Ratings returns a load's ratings of those of the CVEs that it has.
func (tx *Tx) Ratings(load int, cves []string) (map[string]float64, error) {
	query := `SELECT cve, value FROM ratings WHERE load_id = $1 AND ` + tx.isOneOf("cve", "$2")
	var (
		cve   string
		value float64
	)
	ratings := map[string]float64{}
	err := tx.each(query, list(load, tx.asList(cves)), list(&cve, &value), func() { ratings[cve] = value })
	if err != nil {
		return nil, fmt.Errorf("load ratings: %w", err)
	}
	return ratings, nil
}

// Severities returns, for each of the CVEs, the worst rating that a record in any feed in force gives it.
// See [sbom.Advisory.FallbackRatings].
func (tx *Tx) Severities(cves []string) (map[string]rules.Severity, error) {
	query := `
		SELECT cve, max(value) FROM ratings
		WHERE load_id IN (SELECT load_id FROM feeds WHERE name NOT IN ($2, $3)) AND ` + tx.isOneOf("cve", "$1") + `
		GROUP BY cve`
	severities := map[string]rules.Severity{}
	for _, cve := range cves {
		severities[cve] = rules.Unrated
	}

	var (
		cve  string
		rank float64
	)
	add := func() { severities[cve] = rules.SeverityOfRank(int(rank)) }
	if err := tx.each(query, list(tx.asList(cves), sbom.KEV, sbom.EPSS), list(&cve, &rank), add); err != nil {
		return nil, fmt.Errorf("load severities: %w", err)
	}
	return severities, nil
}
