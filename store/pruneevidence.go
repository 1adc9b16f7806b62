package store

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"prodsec/rules"
)

// PruneEvidence deletes a submission, and its file if nothing else uses that. The history keeps its entries, and the
// audit log the file's hash. It reports false, and deletes nothing, if a sign-off has frozen the submission, if it was
// carried to another version, or if a triage rests on it.
func (tx *Tx) PruneEvidence(assessmentID string, e rules.Evidence) (bool, error) {
	const isNeededQuery = `
		SELECT EXISTS (SELECT 1 FROM sign_offs WHERE assessment_id = $1 AND facts LIKE $4)
			OR EXISTS (SELECT 1 FROM evidence WHERE file_id = $3 AND carried_from = $2)
			OR EXISTS (SELECT 1 FROM triages WHERE evidence_id = $2)`
	isNeeded, err := queryValue[bool](tx, isNeededQuery, assessmentID, e.ID, e.File.ID, `%"id":"`+e.ID+`"%`)
	if err != nil {
		return false, fmt.Errorf("prune %s: %w", e.ID, err)
	}
	if isNeeded {
		return false, nil
	}

	statements := []string{
		`DELETE FROM postings WHERE item IN (SELECT number FROM documents WHERE evidence_id = $1)`,
		`DELETE FROM documents WHERE evidence_id = $1`,
		`DELETE FROM evidence WHERE id = $1`,
	}
	for _, statement := range statements {
		if err := tx.exec(statement, e.ID); err != nil {
			return false, fmt.Errorf("prune %s: %w", e.ID, err)
		}
	}
	if err := tx.pruneFile(e.File.ID); err != nil {
		return false, fmt.Errorf("prune the file of %s: %w", e.ID, err)
	}
	return true, nil
}

// pruneFile deletes a file that nothing uses. An erased file stays, so that it cannot be stored again.
func (tx *Tx) pruneFile(id string) error {
	const isUnusedQuery = `
		SELECT EXISTS (SELECT 1 FROM files WHERE id = $1 AND length(content) > 0)
			AND NOT EXISTS (SELECT 1 FROM evidence WHERE file_id = $1)
			AND NOT EXISTS (SELECT 1 FROM documents WHERE file_id = $1)`
	isUnused, err := queryValue[bool](tx, isUnusedQuery, id)
	if err != nil || !isUnused {
		return err
	}

	if err := tx.pruneSBOMFile(id); err != nil {
		return err
	}
	statements := []string{
		`DELETE FROM vex_files WHERE file_id = $1`,
		`DELETE FROM file_texts WHERE file_id = $1`,
		`DELETE FROM file_parts WHERE file_id = $1`,
		`DELETE FROM files WHERE id = $1`,
	}
	for _, statement := range statements {
		if err := tx.exec(statement, id); err != nil {
			return err
		}
	}
	tx.seal(FileSeal(id), Pruned)
	return nil
}

// pruneSBOMFile deletes what was read from an SBOM, and its inventory if no other file has that.
func (tx *Tx) pruneSBOMFile(fileID string) error {
	file, err := tx.SBOMFile(fileID)
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := tx.exec(`DELETE FROM sbom_files WHERE file_id = $1`, fileID); err != nil {
		return err
	}
	others, err := tx.FilesOf(file.Inventory)
	if err != nil || len(others) > 0 {
		return err
	}
	return tx.DeleteInventory(file.Inventory)
}

// WasEvidenceID reports whether id was ever given to evidence. If that is not stored, it has been pruned.
func (tx *Tx) WasEvidenceID(id string) (bool, error) {
	id = canonicalID(id)
	number, err := strconv.Atoi(strings.TrimPrefix(id, "EVD-"))
	if err != nil || number < 1 || id != formatID("EVD", number) {
		return false, nil
	}
	const query = `SELECT EXISTS (SELECT 1 FROM counters WHERE name = 'EVD' AND value >= $1)`
	wasGiven, err := queryValue[bool](tx, query, number)
	if err != nil {
		return false, fmt.Errorf("look up %s: %w", id, err)
	}
	return wasGiven, nil
}
