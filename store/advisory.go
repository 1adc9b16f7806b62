package store

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"prodsec/rules/sbom"
)

// AddAdvisories stages advisories under a load.
func (tx *Tx) AddAdvisories(load int, advisories ...sbom.Advisory) error {
	var (
		contents = tx.insertInto(`advisories (load_id, package, id, content)`, `ON CONFLICT DO NOTHING`)
		aliases  = tx.insertInto(`advisory_aliases (load_id, alias, package, id)`, "")
		worst    = map[string]float64{}
	)
	for i := range advisories {
		a := &advisories[i]
		key, id := a.Key(), a.IDs[0]
		contents.add(load, key, id, asJSON(a))
		for _, alias := range aliasesOf(*a) {
			aliases.add(load, alias, key, id)
		}
		for _, r := range a.FallbackRatings {
			worst[r.CVE] = max(worst[r.CVE], r.Value)
		}
	}
	if err := contents.finish(); err != nil {
		return fmt.Errorf("add advisories: %w", err)
	}
	if err := aliases.finish(); err != nil {
		return fmt.Errorf("add advisories: %w", err)
	}
	return tx.addRatings(load, worst, `ratings.value < excluded.value`)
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

// AddRatings stages ratings under a load. Each replaces an earlier rating of the same CVE.
func (tx *Tx) AddRatings(load int, ratings ...sbom.Rating) error {
	last := make(map[string]float64, len(ratings))
	for _, r := range ratings {
		last[r.CVE] = r.Value
	}
	return tx.addRatings(load, last, `TRUE`)
}

// addRatings stages values by CVE. One replaces a stored value if the condition holds.
func (tx *Tx) addRatings(load int, values map[string]float64, condition string) error {
	rows := tx.insertInto(
		`ratings (load_id, cve, value)`,
		`ON CONFLICT (load_id, cve) DO UPDATE SET value = excluded.value WHERE `+condition)
	for _, cve := range slices.Sorted(maps.Keys(values)) {
		rows.add(load, cve, values[cve])
	}
	if err := rows.finish(); err != nil {
		return fmt.Errorf("add ratings: %w", err)
	}
	return nil
}
