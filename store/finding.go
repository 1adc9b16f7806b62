package store

import (
	"fmt"
	"slices"

	"prodsec/rules"
	"prodsec/rules/sbom"
)

// exploitedLevel is the level of a finding that is known to be exploited. Any other has its severity's rank.
const exploitedLevel = 5

func levelOf(f rules.Finding) int {
	if f.Exploited {
		return exploitedLevel
	}
	return f.Severity.Rank()
}

// A findingFilter selects findings. The zero value selects all.
type findingFilter struct {
	minLevel int
	// unratedWithFix also selects the findings of level 0 that have a fix.
	unratedWithFix bool
}

// NarrowTo lets the loader skip the findings that none of the rules blocks on, which are most of them.
func (tx *Tx) NarrowTo(findingRules ...rules.FindingRule) {
	filter := findingFilter{minLevel: exploitedLevel}
	for _, rule := range findingRules {
		if rule.Unrated {
			filter.minLevel = 0
		} else if rule.From != "" {
			filter.minLevel = min(filter.minLevel, rule.From.Rank())
		}
		if rule.UnratedWithFix {
			filter.unratedWithFix = true
		}
	}
	tx.findingFilter = filter
}

// SetFindings replaces an inventory's findings, and stores how it was matched.
func (tx *Tx) SetFindings(i Inventory, findings []rules.Finding) error {
	const update = `UPDATE inventories SET assessed = $2, sync = $3, feeds = $4, uncovered = $5 WHERE id = $1`
	if err := tx.exec(update, i.ID, i.Assessed, i.Sync, asJSON(&i.Feeds), asJSON(&i.Uncovered)); err != nil {
		return fmt.Errorf("store findings: %w", err)
	}
	if err := tx.exec(`DELETE FROM findings WHERE inventory_id = $1`, i.ID); err != nil {
		return fmt.Errorf("store findings: %w", err)
	}

	rows := tx.insertInto(`findings (inventory_id, level, package, content)`, "")
	for n := range findings {
		f := &findings[n]
		rows.add(i.ID, levelOf(*f), findingKey(f.Package), asJSON(f))
	}
	if err := rows.finish(); err != nil {
		return fmt.Errorf("store findings: %w", err)
	}
	return nil
}

// findingKey is the key under which a package's findings are stored, so that an advisory can find them.
// A distribution's advisories name a source package, which a finding lacks, so all its findings share one key.
func findingKey(p rules.Package) string {
	if sbom.IsDistro(p.Ecosystem) {
		return p.Ecosystem
	}
	if p.Ecosystem == "Maven" { // an SBOM's group may be a guess
		p.Name = sbom.ShortName(p.Name)
	}
	return sbom.PackageKey(p.Ecosystem, p.Name)
}

// Findings returns all of an inventory's findings.
func (tx *Tx) Findings(inventory int) ([]rules.Finding, error) {
	return tx.findings(inventory, findingFilter{})
}

func (tx *Tx) findings(inventory int, filter findingFilter) ([]rules.Finding, error) {
	query := `SELECT content FROM findings WHERE inventory_id = $1 AND level >= $2`
	if filter.unratedWithFix && filter.minLevel > 0 {
		query += `
			UNION ALL
			SELECT content FROM findings WHERE inventory_id = $1 AND level = 0 AND content LIKE '%"fixed":%'`
	}
	all, err := queryJSONColumn[rules.Finding](tx, query, inventory, filter.minLevel)
	if err != nil {
		return nil, fmt.Errorf("load findings: %w", err)
	}
	return all, nil
}

// FindingsFrom returns the findings that come from the advisories, by inventory.
func (tx *Tx) FindingsFrom(advisories []sbom.Advisory) (map[int][]rules.Finding, error) {
	const query = `
		SELECT inventory_id, content FROM findings
		WHERE package IN ($1, $2) AND content LIKE $3 ESCAPE '\'`
	var (
		inventory int
		f         rules.Finding
	)
	found := map[int][]rules.Finding{}
	for _, a := range advisories {
		id := a.IDs[0]
		key := findingKey(rules.Package{Ecosystem: a.Ecosystem, Name: a.Name})
		// An earlier release stored Maven findings under the advisory's own key.
		// They stay there until they are matched again.
		earlierKey := a.Key()
		hasID := `%"` + likeEscaper.Replace(id) + `"%`

		err := tx.each(query, list(key, earlierKey, hasID), list(&inventory, asJSON(&f)), func() {
			if f.Concerns(id) && !slices.ContainsFunc(found[inventory], f.Is) {
				found[inventory] = append(found[inventory], f)
			}
		})
		if err != nil {
			return nil, fmt.Errorf("find findings: %w", err)
		}
	}
	return found, nil
}

// NoteAlert records that the owners are being told of a finding in f's version.
// It reports whether this is the first time, under any of the finding's ids.
func (tx *Tx) NoteAlert(f rules.Facts, found rules.Finding) (bool, error) {
	const (
		wasSent = `SELECT EXISTS (SELECT 1 FROM alerts WHERE product_id = $1 AND package IN ($2, $3) AND id = $4)`
		insert  = `INSERT INTO alerts (product_id, package, id) VALUES ($1, $2, $3)`
	)
	// An earlier release stored alerts without a version. Those count for every version.
	anyVersion := found.Ecosystem + " " + found.Label()
	thisVersion := anyVersion + " in " + f.Version.Name

	first := true
	for _, id := range found.IDs {
		sent, err := queryValue[bool](tx, wasSent, f.Product.ID, anyVersion, thisVersion, id)
		if err != nil {
			return false, fmt.Errorf("find alert: %w", err)
		}
		if sent {
			first = false
			continue
		}
		if err := tx.exec(insert, f.Product.ID, thisVersion, id); err != nil {
			return false, fmt.Errorf("note alert: %w", err)
		}
	}
	return first, nil
}
