package store

import (
	"errors"
	"fmt"

	"prodsec/rules"
	"prodsec/rules/document"
)

// AddGuide makes a stored file the latest revision of the guide with its name.
// The file must be text, or of a [document.Format].
func (tx *Tx) AddGuide(f rules.File) (Document, error) {
	if _, err := tx.addFileText(f.ID); err != nil {
		return Document{}, fmt.Errorf("add %s: %w", f.Name, err)
	}
	return tx.addDocument(Document{Name: f.Name, FileID: f.ID, AddedAt: tx.Now})
}

// PreloadDocument gives the transaction a document that was read before it began.
// Adding that document then does not scan it while the write lock is held.
func (tx *Tx) PreloadDocument(r document.Reading) { tx.reading = r }

// addEvidenceDocument makes a document of stored evidence, even of an unread file of a [document.Format].
// It skips other evidence that is not text or is too large, and evidence that is erased or holds credentials.
func (tx *Tx) addEvidenceDocument(evidenceID string) error {
	const query = `
		SELECT a.product_id, e.type, e.submitted_at, coalesce(f.name, e.type || '.md'), coalesce(f.id, ''),
			coalesce(f.size, 0)
		FROM evidence e
		JOIN assessments a ON a.id = e.assessment_id
		LEFT JOIN files f ON f.id = e.file_id
		WHERE e.id = $1 AND (e.text <> '' OR f.size > 0) AND e.type <> $2`
	d := Document{EvidenceID: evidenceID}
	var size int
	args := list(evidenceID, rules.CredentialsType)
	err := tx.one(query, args, &d.ProductID, &d.EvidenceType, millis{&d.AddedAt}, &d.Name, &d.FileID, &size)
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}

	if d.FileID != "" {
		hasFormat, err := tx.addFileText(d.FileID)
		if err != nil {
			return err
		}
		if !hasFormat && size > document.MaxSize {
			return nil
		}
	}

	_, err = tx.addDocument(d)
	if errors.Is(err, ErrNotFound) || errors.Is(err, ErrErased) || errors.Is(err, document.ErrNotText) {
		return nil
	}
	return err
}

// addDocument stores d as the latest revision with its name, and indexes it.
func (tx *Tx) addDocument(d Document) (Document, error) {
	source, err := tx.DocumentSource(d)
	if err != nil {
		return Document{}, err
	}
	if err := tx.insertRevision(&d); err != nil {
		return Document{}, fmt.Errorf("add %s: %w", d.FullName(), err)
	}
	if err := tx.scanDocument(&d, source); err != nil {
		return Document{}, fmt.Errorf("add %s: %w", d.FullName(), err)
	}
	return tx.Document(d.Number)
}

// insertRevision stores d without its text, and gives it its number and revision.
func (tx *Tx) insertRevision(d *Document) error {
	previous, err := tx.retireLatestRevision(*d)
	if err != nil {
		return err
	}
	d.Number, err = tx.nextItem()
	if err != nil {
		return err
	}
	d.Revision = previous + 1
	d.Latest = true

	const insert = `
		INSERT INTO documents (
			number, product_id, name, name_key, revision, latest,
			evidence_id, file_id, added_at, findings, text)
		VALUES ($1, $2, $3, $4, $5, TRUE, nullif($6, ''), nullif($7, ''), $8, '{}', '')`
	return tx.exec(insert,
		d.Number, d.ProductID, d.Name, rules.Fold(d.Name), d.Revision,
		d.EvidenceID, d.FileID, at(d.AddedAt))
}

// retireLatestRevision takes the revision that d replaces out of the index.
// It returns that revision's number, or 0 if there is none.
func (tx *Tx) retireLatestRevision(d Document) (int, error) {
	const where = `d.name_key = $1 AND d.product_id = $2 AND d.latest AND coalesce(e.type, '') = $3`
	latest, err := tx.document(where, rules.Fold(d.Name), d.ProductID, d.EvidenceType)
	if errors.Is(err, ErrNotFound) {
		return 0, nil
	}
	if err != nil {
		return 0, err
	}

	if err := tx.exec(`UPDATE documents SET latest = FALSE WHERE number = $1`, latest.Number); err != nil {
		return 0, err
	}
	if err := tx.index(latest.Number, latest.shelf(), nil); err != nil {
		return 0, err
	}
	return latest.Revision, nil
}

// scanDocument stores what is derived from a document's source: its findings, its safe text and its search terms.
func (tx *Tx) scanDocument(d *Document, source string) error {
	reading := tx.reading
	if reading.Name != d.Name || reading.Source != source {
		reading = document.Read(d.Name, source)
	}
	d.Findings = reading.Counts()
	const update = `UPDATE documents SET findings = $2, text = $3 WHERE number = $1`
	if err := tx.exec(update, d.Number, asJSON(&d.Findings), reading.Text); err != nil {
		return err
	}
	if err := tx.outdateClues(*d, reading.Text); err != nil {
		return err
	}

	// SBOMs and VEX files have tools of their own, and would flood a search.
	machineWritten := d.EvidenceType == rules.SBOMType || d.EvidenceType == rules.VEXType
	if !d.Latest || machineWritten {
		return nil
	}
	return tx.index(d.Number, d.shelf(), reading.Weights)
}

// rescanDocuments scans the selected documents again, as after their source or name has been redacted.
func (tx *Tx) rescanDocuments(where string, args ...any) error {
	selected, err := tx.documents(where, args...)
	if err != nil {
		return err
	}
	for _, d := range selected {
		source, err := tx.DocumentSource(d)
		if err != nil && !errors.Is(err, ErrErased) { // an erased file is scanned as empty text
			return err
		}
		if err := tx.scanDocument(&d, source); err != nil {
			return err
		}
	}
	return nil
}
