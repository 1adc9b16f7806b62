package store

// A product's lists are selected by ids that only its row gives. So that one round trip to PostgreSQL can fetch both,
// the row's query notes the ids in settings of the transaction, and the queries behind it read them there.

import (
	"prodsec/rules"
)

// noteIDs is two more columns for the query of a row.
const noteIDs = `, set_config('prodsec.product', p.id, TRUE),
	set_config('prodsec.assessment', coalesce(a.id, ''), TRUE)`

// The ids of the last row that was selected with [noteIDs].
var (
	notedProduct    = idSet{test: ` = current_setting('prodsec.product', TRUE)`}
	notedAssessment = idSet{test: ` = current_setting('prodsec.assessment', TRUE)`}
)

// likelySBOMs selects the files whose findings are worth fetching before it is known which count. If it misses one,
// that costs only a round trip.
var likelySBOMs = `
	SELECT e.file_id FROM evidence e
	WHERE ` + notedAssessment.has("e.assessment_id") + ` AND e.type = 'sbom' AND e.review IN ('submitted', 'accepted')
		AND NOT EXISTS (
			SELECT 1 FROM evidence later
			WHERE later.assessment_id = e.assessment_id AND later.number > e.number
				AND later.type = e.type AND later.scope = e.scope
				AND later.review = 'accepted' AND NOT later.unnamed AND later.file_id IS NOT NULL
			OFFSET 0)` // that keeps it a simple loop

// rowsAndLists loads the rows of s, and the lists of the last of them. It returns no lists on SQLite, where
// they cost less once the ids are known.
func (tx *Tx) rowsAndLists(s selection) (all []rules.Facts, _ *factLists, err error) {
	if !tx.db.postgres {
		all, err = tx.loadWithoutLists(s)
		return all, nil, err
	}

	var (
		lists factLists
		lines map[string][]assessmentLine
	)
	s.notesIDs = true
	steps := []func() error{
		loadInto(&all, tx.loadWithoutLists, s),
		func() error { return tx.queryLists(&lists, notedProduct, notedAssessment) },
		loadInto(&lists.triages, tx.triagesOf, notedProduct),
		loadInto(&lists.findings, tx.findingsInFiles, tx.selectedBy(likelySBOMs, notedAssessment)),
	}
	if tx.isRead {
		steps = append(steps, loadInto(&lines, tx.assessmentLinesOf, notedProduct))
	}
	if err := tx.Together(steps...); err != nil {
		return nil, nil, err
	}
	if len(all) != 1 {
		return all, nil, nil
	}
	if productID := all[0].Product.ID; tx.isRead {
		tx.known.assessments.keep(productID, lines[productID])
	}
	return all, &lists, nil
}
