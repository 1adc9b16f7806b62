package store

// This file keeps counts of test findings for reports. They outlast the findings, and hold no text.

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"prodsec/rules"
)

// A FindingCount is what one write did to a product's test findings.
type FindingCount struct {
	ProductID string
	At        time.Time
	Opened    int
	// Fixed has the numbers of those that were marked as fixed, in any version.
	Fixed []int
}

// addFindingCount does nothing if the changes open and fix nothing.
func (tx *Tx) addFindingCount(productID string, changes TestFindingChanges) error {
	var fixed []int
	for i := range changes.Changed {
		if changes.Changed[i].State == rules.FindingFixed {
			fixed = append(fixed, changes.Changed[i].Number)
		}
	}
	if len(changes.Added)+len(fixed) == 0 {
		return nil
	}
	const insert = `INSERT INTO finding_counts (product_id, at, opened, fixed) VALUES ($1, $2, $3, $4)`
	return tx.exec(insert, productID, at(changes.Act.At), len(changes.Added), asJSON(&fixed))
}

// FindingCounts returns the counts of the writes in a span that has an end.
func (tx *Tx) FindingCounts(s Span) ([]FindingCount, error) {
	const query = `SELECT product_id, at, opened, fixed FROM finding_counts WHERE at >= $1 AND at < $2`
	columns := func(c *FindingCount) []any { return list(&c.ProductID, millis{&c.At}, &c.Opened, asJSON(&c.Fixed)) }
	counts, err := queryRows(tx, columns, query, at(s.Since), at(s.Until))
	if err != nil {
		return nil, fmt.Errorf("load counts of findings: %w", err)
	}
	return counts, nil
}

// A Backlog counts the unsettled findings of a product's versions in use. One that is in several counts once.
type Backlog []BacklogTally

// A BacklogTally counts findings that fall due together.
type BacklogTally struct {
	Severity rules.Severity `json:"severity"`
	// FoundOn is the start of the day, in UTC.
	FoundOn time.Time `json:"found_on"`
	// AcceptedUntil is zero for findings that are open.
	AcceptedUntil time.Time `json:"accepted_until,omitzero"`
	Count         int       `json:"count"`
}

func compareTallies(a, b BacklogTally) int {
	return cmp.Or(
		a.AcceptedUntil.Compare(b.AcceptedUntil),
		b.Severity.Rank()-a.Severity.Rank(),
		cmp.Compare(a.Severity, b.Severity),
		a.FoundOn.Compare(b.FoundOn))
}

// BacklogsAt returns the backlog of each product that had had a finding by a moment.
// It is nil for a product whose backlog was not kept then, because that was before an upgrade.
func (tx *Tx) BacklogsAt(moment time.Time) (map[string]Backlog, error) {
	const query = `
		SELECT id, (
			SELECT b.tallies FROM finding_backlogs b WHERE b.product_id = p.id AND b.at <= $1
			ORDER BY b.at DESC, b.number DESC LIMIT 1)
		FROM (
			SELECT product_id AS id FROM finding_counts WHERE at <= $1
			UNION SELECT product_id FROM finding_backlogs WHERE at <= $1) p`
	var (
		id      string
		backlog Backlog
	)
	all := map[string]Backlog{}
	if err := tx.each(query, list(at(moment)), list(&id, asJSON(&backlog)), func() { all[id] = backlog }); err != nil {
		return nil, fmt.Errorf("load backlogs: %w", err)
	}
	return all, nil
}

// NoteBacklog keeps the product's backlog, if it has changed. The gate calls it after every write to a product.
func (tx *Tx) NoteBacklog(productID string) error {
	if err := tx.noteBacklog(productID); err != nil {
		return fmt.Errorf("note the backlog of %s: %w", productID, err)
	}
	return nil
}

func (tx *Tx) noteBacklog(productID string) error {
	last, err := tx.lastBacklog(productID)
	if err != nil {
		return err
	}
	versions, digest, err := tx.versionsInBacklog(productID)
	if err != nil {
		return err
	}
	if digest == last.digest {
		return nil
	}

	backlog, err := tx.countBacklog(productID, versions)
	if err != nil {
		return err
	}
	isSame := func(a, b BacklogTally) bool { return compareTallies(a, b) == 0 && a.Count == b.Count }
	if last.number > 0 && slices.EqualFunc(backlog, last.backlog, isSame) {
		const update = `UPDATE finding_backlogs SET digest = $3 WHERE product_id = $1 AND number = $2`
		return tx.exec(update, productID, last.number, digest)
	}
	const insert = `INSERT INTO finding_backlogs (product_id, number, at, digest, tallies) VALUES ($1, $2, $3, $4, $5)`
	return tx.exec(insert, productID, last.number+1, at(tx.Now), digest, asJSON(&backlog))
}

// A keptBacklog is a row of finding_backlogs. They are numbered from 1.
type keptBacklog struct {
	number  int
	digest  string
	backlog Backlog
}

// lastBacklog returns the zero value if the product has none.
func (tx *Tx) lastBacklog(productID string) (keptBacklog, error) {
	const query = `
		SELECT number, digest, tallies FROM finding_backlogs WHERE product_id = $1 ORDER BY number DESC LIMIT 1`
	var last keptBacklog
	err := tx.one(query, list(productID), &last.number, &last.digest, asJSON(&last.backlog))
	if err != nil && !errors.Is(err, ErrNotFound) {
		return keptBacklog{}, err
	}
	return last, nil
}

// versionsInBacklog names the versions in use that have had a finding. The digest changes when they or their
// findings do, and is empty if there are none.
func (tx *Tx) versionsInBacklog(productID string) (names []string, digest string, err error) {
	const query = `
		SELECT v.name, v.test_tallies FROM ` + allVersions + `
		WHERE p.id = $1 AND ` + hasTestFindings + ` AND ` + isInUse + ` ORDER BY v.name`
	var name, tallies string
	err = tx.each(query, list(productID), list(&name, &tallies), func() {
		names = append(names, name)
		digest = sha256Hex([]byte(digest + name + tallies))
	})
	return names, digest, err
}

// countBacklog never returns nil. A finding counts as it stands in the version where it is most pressing.
func (tx *Tx) countBacklog(productID string, versions []string) (Backlog, error) {
	const query = `
		SELECT number, severity, found_at, until FROM ` + findingsOfVersion + ` f
		WHERE state NOT IN ('fixed', 'false_positive')`
	var (
		number int
		row    BacklogTally
	)
	columns := list(&number, (*string)(&row.Severity), millis{&row.FoundOn}, millis{&row.AcceptedUntil})
	byNumber := map[int]BacklogTally{}
	for _, version := range versions {
		err := tx.each(query, list(productID, version), columns, func() {
			row.FoundOn = row.FoundOn.Truncate(rules.Day)
			if other, found := byNumber[number]; !found || compareTallies(row, other) < 0 {
				byNumber[number] = row
			}
		})
		if err != nil {
			return nil, err
		}
	}

	counts := map[BacklogTally]int{}
	for _, tally := range byNumber {
		counts[tally]++
	}
	backlog := Backlog{}
	for _, tally := range slices.SortedFunc(maps.Keys(counts), compareTallies) {
		tally.Count = counts[tally]
		backlog = append(backlog, tally)
	}
	return backlog, nil
}

// noteFirstBacklogs is for the findings that were stored before backlogs were kept.
func (tx *Tx) noteFirstBacklogs() error {
	ids, err := queryColumn[string](tx, `SELECT DISTINCT product_id FROM finding_counts`)
	if err != nil {
		return err
	}
	for _, id := range ids {
		if err := tx.NoteBacklog(id); err != nil {
			return err
		}
	}
	return nil
}
