package store

import (
	"fmt"
	"slices"
	"strconv"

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
	all, err := tx.findingsOf(idSet{test: ` = $1`, args: list(inventory)}, findingFilter{})
	if err != nil {
		return nil, err
	}
	return all.of(inventory)
}

// findingsByInventory has an entry for each inventory that was asked about, even if that has no findings.
type findingsByInventory map[int]*storedFindings

// storedFindings are decoded only if they are needed, and only once.
type storedFindings struct {
	encoded []string
	decoded []rules.Finding
}

// of returns a list of the caller's own.
func (all findingsByInventory) of(inventory int) ([]rules.Finding, error) {
	stored := all[inventory]
	if stored == nil || len(stored.encoded) == 0 {
		return nil, nil
	}
	if stored.decoded != nil {
		return slices.Clone(stored.decoded), nil
	}
	decoded := make([]rules.Finding, len(stored.encoded))
	for i, text := range stored.encoded {
		if err := asJSON(&decoded[i]).Scan(text); err != nil {
			return nil, fmt.Errorf("load findings: %w", err)
		}
	}
	stored.decoded = decoded
	return decoded, nil
}

func (tx *Tx) findingsOf(inventories idSet, filter findingFilter) (findingsByInventory, error) {
	// The level is not an argument, so that PostgreSQL can keep one plan. It has few values.
	minLevel := strconv.Itoa(filter.minLevel)
	query := `
		SELECT i.id, coalesce(f.content, '')
		FROM inventories i LEFT JOIN findings f ON f.inventory_id = i.id AND f.level >= ` + minLevel + `
		WHERE ` + inventories.has("i.id")
	if filter.unratedWithFix && filter.minLevel > 0 {
		query += `
			UNION ALL
			SELECT inventory_id, content FROM findings
			WHERE ` + inventories.has("inventory_id") + ` AND level = 0 AND content LIKE '%"fixed":%'`
	}
	var (
		inventory int
		content   string
	)
	all := findingsByInventory{}
	err := tx.each(query, inventories.args, list(&inventory, &content), func() {
		if all[inventory] == nil {
			all[inventory] = &storedFindings{}
		}
		if content != "" {
			all[inventory].encoded = append(all[inventory].encoded, content)
		}
	})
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
