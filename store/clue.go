package store

import (
	"errors"
	"fmt"
	"slices"

	"prodsec/rules"
	"prodsec/rules/sbom"
)

// A storedClue has the excerpt, which a clue's own JSON leaves out.
type storedClue struct {
	Field   string        `json:"field"`
	Signals []string      `json:"signals"`
	Excerpt rules.Excerpt `json:"excerpt"`
}

func (s storedClue) of(evidenceID string) rules.Clue {
	return rules.Clue{Field: s.Field, EvidenceID: evidenceID, Signals: s.Signals, Excerpt: s.Excerpt}
}

// SaveClues replaces the clues of a piece of evidence. readWith names the signals that were looked for.
func (tx *Tx) SaveClues(evidenceID, readWith string, clues []rules.Clue) error {
	var stored []storedClue
	for _, c := range clues {
		stored = append(stored, storedClue{Field: c.Field, Signals: c.Signals, Excerpt: c.Excerpt})
	}
	var column any = ""
	if len(stored) > 0 {
		column = asJSON(&stored)
	}
	const update = `UPDATE evidence SET clues = $2, read_with = $3 WHERE id = $1`
	if err := tx.exec(update, evidenceID, column, readWith); err != nil {
		return fmt.Errorf("store the clues of %s: %w", evidenceID, err)
	}
	return nil
}

// outdateClues has a document read again, now that its text has changed. If it has none left, its clues go at once.
func (tx *Tx) outdateClues(d Document, text string) error {
	if d.EvidenceID == "" || d.EvidenceType == rules.SBOMType {
		return nil
	}
	if text == "" {
		return tx.SaveClues(d.EvidenceID, "", nil)
	}
	return tx.exec(`UPDATE evidence SET read_with = '' WHERE id = $1`, d.EvidenceID)
}

// isUnread selects the evidence e that can hold a clue, and was not read with the signals $1.
const isUnread = `e.read_with <> $1 AND e.url = '' AND e.review IN ('submitted', 'accepted')
	AND e.type NOT IN ('` + rules.CredentialsType + `', '` + rules.VEXType + `')`

// UnreadEvidence lists the ids of an assessment's evidence that has yet to be read with these signals.
func (tx *Tx) UnreadEvidence(assessmentID, readWith string) ([]string, error) {
	const query = `SELECT e.id FROM evidence e WHERE e.assessment_id = $2 AND ` + isUnread
	ids, err := queryColumn[string](tx, query, readWith, assessmentID)
	if err != nil {
		return nil, fmt.Errorf("find unread evidence: %w", err)
	}
	return ids, nil
}

// AssessmentsWithUnread lists the ids of those that have such evidence, of one product or, for "", of all.
// It lists the open ones, and the live ones, whose evidence a patch release can take.
func (tx *Tx) AssessmentsWithUnread(productID, readWith string) ([]string, error) {
	query := `
		SELECT a.id FROM assessments a
		WHERE (` + isOpen + ` OR ` + isLive + `)
			AND EXISTS (SELECT 1 FROM evidence e WHERE e.assessment_id = a.id AND ` + isUnread + `)`
	args := list(readWith)
	if productID != "" {
		query += ` AND a.product_id = $2`
		args = append(args, productID)
	}
	ids, err := queryColumn[string](tx, query, args...)
	if err != nil {
		return nil, fmt.Errorf("find unread evidence: %w", err)
	}
	return ids, nil
}

const allReadWith = "read with "

// IsAllReadWith reports whether readWith is that of the last [Tx.MarkAllReadWith].
func (tx *Tx) IsAllReadWith(readWith string) (bool, error) {
	return tx.hasCounter(allReadWith + readWith)
}

// MarkAllReadWith notes that no assessment is left to read with these signals.
func (tx *Tx) MarkAllReadWith(readWith string) error {
	if err := tx.exec(`DELETE FROM counters WHERE name LIKE $1`, allReadWith+"%"); err != nil {
		return err
	}
	return tx.exec(`INSERT INTO counters (name, value) VALUES ($1, 1)`, allReadWith+readWith)
}

// OpenWithClues loads the open assessments that have any clue, of one product in service or, for "", of all.
func (tx *Tx) OpenWithClues(productID string) ([]rules.Facts, error) {
	where := isOpen + ` AND ` + inService + `
		AND EXISTS (SELECT 1 FROM evidence e WHERE e.assessment_id = a.id AND e.clues <> '')`
	if productID == "" {
		return tx.assessmentsWhere(where)
	}
	return tx.assessmentsWhere(where+` AND a.product_id = $1`, productID)
}

// StoredSBOM returns what a stored file lists, or [ErrNotFound] if it was not read as an SBOM.
func (tx *Tx) StoredSBOM(fileID string) (sbom.Document, error) {
	const query = `SELECT inventory_id, subject, nullif(development, '') FROM sbom_files WHERE file_id = $1`
	var (
		inventory   int
		d           sbom.Document
		development *[]int
	)
	if err := tx.one(query, list(fileID), &inventory, asJSON(&d.Subject), asJSON(&development)); err != nil {
		return sbom.Document{}, fmt.Errorf("load SBOM: %w", err)
	}
	if development == nil { // an earlier release did not note them
		content, err := tx.FileContent(fileID)
		if err != nil && !errors.Is(err, ErrErased) {
			return sbom.Document{}, err
		}
		if again, err := sbom.Read(content); err == nil {
			return again, nil
		}
		development = new([]int)
	}

	components, err := tx.Components(inventory)
	if err != nil {
		return sbom.Document{}, err
	}
	for _, position := range *development {
		components[position].Development = true
	}
	d.Components = components
	return d, nil
}

func developmentPositions(components []sbom.Component) *[]int {
	positions := []int{}
	for position, c := range components {
		if c.Development {
			positions = append(positions, position)
		}
	}
	return &positions
}

// AddDismissal stores a dismissal, and adds it to f.
func (tx *Tx) AddDismissal(f *rules.Facts, d rules.Dismissal) error {
	f.Dismissals = append(slices.Clip(f.Dismissals), d)
	const update = `UPDATE products SET dismissals = $2 WHERE id = $1`
	if err := tx.exec(update, f.Product.ID, asJSON(&f.Dismissals)); err != nil {
		return fmt.Errorf("dismiss a contradiction: %w", err)
	}
	return nil
}

// MarkAsked notes that a team is asked about a contradicted answer. It reports false if the team has been asked
// before, for any version, unless a dismissal has settled that time.
func (tx *Tx) MarkAsked(f rules.Facts, field string) (isFirst bool, err error) {
	const insert = `
		INSERT INTO contradictions_asked (product_id, field, dismissals) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`
	isFirst, err = tx.change(insert, askedKey(f, field)...)
	if err != nil {
		return false, fmt.Errorf("note a contradiction: %w", err)
	}
	return isFirst, nil
}

// WasAsked reports whether [Tx.MarkAsked] would change nothing.
func (tx *Tx) WasAsked(f rules.Facts, field string) (bool, error) {
	const query = `
		SELECT EXISTS (SELECT 1 FROM contradictions_asked WHERE product_id = $1 AND field = $2 AND dismissals = $3)`
	return queryValue[bool](tx, query, askedKey(f, field)...)
}

func askedKey(f rules.Facts, field string) []any {
	dismissals := 0
	for _, d := range f.Dismissals {
		if d.Field == field {
			dismissals++
		}
	}
	return list(f.Product.ID, field, dismissals)
}
