package store

import (
	"errors"
	"fmt"

	"prodsec/rules"
	"prodsec/rules/document"
)

// FileText returns the text that was taken out of a file, with its secrets.
// It returns [ErrNotFound] if the file is of no [document.Format], and [ErrErased] if it has been erased.
func (tx *Tx) FileText(fileID string) (string, error) {
	var (
		gap    document.Gap
		source string
	)
	if err := tx.one(`SELECT gap, source FROM file_texts WHERE file_id = $1`, list(fileID), &gap, &source); err != nil {
		return "", fmt.Errorf("load a file's text: %w", err)
	}
	if gap == document.Erased {
		return "", fmt.Errorf("load a file's text: %w", ErrErased)
	}
	return source, nil
}

// WaitingFiles lists the files whose text has yet to be taken out, newest first.
func (tx *Tx) WaitingFiles() ([]rules.File, error) {
	const query = `
		SELECT f.id, f.name FROM file_texts t JOIN files f ON f.id = t.file_id
		WHERE t.gap = 'waiting'
		ORDER BY f.uploaded_at DESC, f.id`
	files, err := queryRows(tx, func(f *rules.File) []any { return list(&f.ID, &f.Name) }, query)
	if err != nil {
		return nil, fmt.Errorf("list the files to read: %w", err)
	}
	return files, nil
}

// SaveReading stores what was read from a waiting file, and brings its documents up to date.
// It does nothing if the file has been read, erased or pruned meanwhile.
func (tx *Tx) SaveReading(fileID string, r document.Reading) error {
	const update = `
		UPDATE file_texts SET gap = $2, partly = $3, unread_pages = $4, pages = $5, source = $6
		WHERE file_id = $1 AND gap = 'waiting'`
	saved, err := tx.change(update, fileID, string(r.Gap), r.Partly, asJSON(&r.UnreadPages), asJSON(&r.Pages), r.Source)
	if err != nil {
		return fmt.Errorf("save a file's text: %w", err)
	}
	if !saved {
		return nil
	}
	tx.PreloadDocument(r)
	return tx.rescanDocuments(`d.file_id = $1`, fileID)
}

// addFileText gives a file of a [document.Format] its text: the preloaded one, or else a place in line.
// It reports whether the file has such a format.
func (tx *Tx) addFileText(fileID string) (bool, error) {
	var (
		name string
		head []byte
	)
	query := fmt.Sprintf(`SELECT name, substr(content, 1, %d) FROM files WHERE id = $1`, document.HeadSize)
	if err := tx.one(query, list(fileID), &name, &head); err != nil {
		return false, err
	}
	format := document.FormatOf(name, head)
	if format == "" || len(head) == 0 {
		return false, nil
	}

	const insert = `
		INSERT INTO file_texts (file_id, format, gap, partly, unread_pages, pages, source)
		VALUES ($1, $2, 'waiting', FALSE, 'null', 'null', '')
		ON CONFLICT DO NOTHING`
	if err := tx.exec(insert, fileID, string(format)); err != nil {
		return false, err
	}
	if tx.reading.Name != name || tx.reading.Format != format {
		return true, nil
	}
	return true, tx.SaveReading(fileID, tx.reading)
}

// UnreadDocuments lists the documents on a shelf, of any revision, whose files are unread in whole or in part.
func (tx *Tx) UnreadDocuments(shelf Shelf) ([]Document, error) {
	const where = `t.gap NOT IN ('', 'erased') AND d.product_id BETWEEN $1 AND $2 ORDER BY d.number`
	return tx.documents(where, shelf.productIDRange()...)
}

// queueEarlierFiles puts in line the files that were stored before they could be read. It reads none.
func (tx *Tx) queueEarlierFiles() error {
	ofDocuments, err := queryColumn[string](tx, `SELECT DISTINCT file_id FROM documents WHERE file_id IS NOT NULL`)
	if err != nil {
		return err
	}
	for _, id := range ofDocuments {
		if _, err := tx.addFileText(id); err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
	}

	const withoutDocument = `
		SELECT e.id FROM evidence e
		WHERE e.file_id IS NOT NULL AND e.type NOT IN ('sbom', 'vex')
			AND NOT EXISTS (SELECT 1 FROM documents d WHERE d.evidence_id = e.id)
		ORDER BY e.number`
	evidenceIDs, err := queryColumn[string](tx, withoutDocument)
	if err != nil {
		return err
	}
	for _, id := range evidenceIDs {
		if err := tx.addEvidenceDocument(id); err != nil {
			return err
		}
	}
	return nil
}

// pdfReaderFailed is the counter that says that the last try at the waiting PDFs found no working reader.
const pdfReaderFailed = "pdf reader failed"

// SetPDFReaderFailed notes whether the waiting PDFs have been tried in vain.
func (tx *Tx) SetPDFReaderFailed(failed bool) error {
	if !failed {
		return tx.exec(`DELETE FROM counters WHERE name = $1`, pdfReaderFailed)
	}
	return tx.exec(`INSERT INTO counters (name, value) VALUES ($1, 1) ON CONFLICT DO NOTHING`, pdfReaderFailed)
}

// EvidenceAboutToBeRead lists the ids of an assessment's accepted evidence whose files are in line.
// It leaves out PDFs while their reader fails, since those may wait for ever.
func (tx *Tx) EvidenceAboutToBeRead(assessmentID string) ([]string, error) {
	const query = `
		SELECT e.id FROM evidence e JOIN file_texts t ON t.file_id = e.file_id
		WHERE e.assessment_id = $1 AND e.review = 'accepted' AND t.gap = 'waiting'
			AND NOT (t.format = $2 AND EXISTS (SELECT 1 FROM counters WHERE name = $3))`
	ids, err := queryColumn[string](tx, query, assessmentID, string(document.PDF), pdfReaderFailed)
	if err != nil {
		return nil, fmt.Errorf("find evidence that waits to be read: %w", err)
	}
	return ids, nil
}
