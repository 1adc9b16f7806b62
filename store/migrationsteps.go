package store

import (
	"crypto/rand"
	"slices"

	"prodsec/rules"
	"prodsec/rules/sarif"
	"prodsec/rules/sbom"
)

// chainEarlierRecords hashes the audit records that were stored before the log had a chain.
// It then seals every file, policy and sign-off as it is now.
func (tx *Tx) chainEarlierRecords() error {
	if err := tx.hashAllRecords(); err != nil {
		return err
	}
	if err := tx.sealEverything(); err != nil {
		return err
	}
	return tx.Audit(AuditRecord{Door: "migration", Tool: "chain_audit_log", Outcome: OutcomeOK})
}

func (tx *Tx) hashAllRecords() error {
	const update = `UPDATE audit SET salt = $2, seals = '', hash = $3 WHERE seq = $1`
	var head Head
	for {
		page, err := tx.AuditPage(AuditQuery{After: head.Seq, Limit: 1000})
		if err != nil {
			return err
		}
		if len(page) == 0 {
			return nil
		}
		for _, r := range page {
			r.Salt = rand.Text()
			r.Seals = ""
			head = Head{Seq: r.Seq, Hash: r.HashAfter(head.Hash)}
			if err := tx.exec(update, r.Seq, r.Salt, head.Hash); err != nil {
				return err
			}
		}
	}
}

func (tx *Tx) sealEverything() error {
	files, err := tx.Files()
	if err != nil {
		return err
	}
	for _, f := range files {
		tx.seal(FileSeal(f.ID), f.SHA256)
	}

	policies, err := tx.PolicySeals()
	if err != nil {
		return err
	}
	for name, value := range policies {
		tx.seal(name, value)
	}

	signOffs, err := tx.SignOffIDs("")
	if err != nil {
		return err
	}
	for _, id := range signOffs {
		if err := tx.sealSignOff(id); err != nil {
			return err
		}
	}
	return nil
}

// indexEarlierEvidence makes documents of the evidence that was stored before there were documents.
func (tx *Tx) indexEarlierEvidence() error {
	ids, err := queryColumn[string](tx, `SELECT id FROM evidence WHERE url = '' ORDER BY number`)
	if err != nil {
		return err
	}
	for _, id := range ids {
		if err := tx.addEvidenceDocument(id); err != nil {
			return err
		}
	}
	return nil
}

// An unscopedSBOM is an SBOM file that was submitted when each SBOM replaced all earlier ones.
type unscopedSBOM struct {
	evidenceID string
	review     rules.Review
	subject    sbom.Subject
}

// scopeEarlierSBOMs gives each [unscopedSBOM] a scope, so that the same findings count as before.
func (tx *Tx) scopeEarlierSBOMs() error {
	const query = `
		SELECT e.assessment_id, e.id, e.review, s.subject
		FROM evidence e JOIN sbom_files s ON s.file_id = e.file_id
		WHERE e.type = 'sbom' AND e.scope = ''
		ORDER BY e.number`
	var (
		assessmentID string
		s            unscopedSBOM
	)
	byAssessment := map[string][]unscopedSBOM{}
	err := tx.each(query, nil, list(&assessmentID, &s.evidenceID, &s.review, asJSON(&s.subject)), func() {
		byAssessment[assessmentID] = append(byAssessment[assessmentID], s)
	})
	if err != nil {
		return err
	}

	for _, sboms := range byAssessment {
		if err := tx.setScopes(sboms); err != nil {
			return err
		}
	}
	return nil
}

// setScopes is given one assessment's SBOMs, oldest first.
func (tx *Tx) setScopes(sboms []unscopedSBOM) error {
	current := indexOfCurrent(sboms)
	for i, s := range sboms {
		// A replaced or rejected SBOM gets the scope of the current one, so that it still does not count.
		subject := sboms[current].subject
		if i > current && s.review == rules.ReviewPending {
			subject = s.subject
		}
		scope := rules.Fold(subject.Scope())
		if err := tx.exec(`UPDATE evidence SET scope = $2 WHERE id = $1`, s.evidenceID, scope); err != nil {
			return err
		}
	}
	return nil
}

// indexOfCurrent finds the newest accepted SBOM, or else the first that waits for review, or else the last.
func indexOfCurrent(sboms []unscopedSBOM) int {
	for i, s := range slices.Backward(sboms) {
		if s.review == rules.ReviewAccepted {
			return i
		}
	}
	for i, s := range sboms {
		if s.review == rules.ReviewPending {
			return i
		}
	}
	return len(sboms) - 1
}

// rescanFlaggedSBOMs removes the false positives that an earlier release's scan for secrets stored.
func (tx *Tx) rescanFlaggedSBOMs() error {
	return tx.rescanDocuments(`e.type IN ('sbom', 'vex') AND d.findings <> '{}'`)
}

// shortenMatchKeys cuts the findings' hashes to the length of a [sarif.Key].
// There can be very many, so it holds one range of numbers at a time.
func (tx *Tx) shortenMatchKeys() error {
	const (
		step  = 1000
		query = `
			SELECT number, version, match_keys FROM test_findings WHERE number > $1 AND number <= $2 AND tool <> ''`
		update = `UPDATE test_findings SET match_keys = $3 WHERE number = $1 AND version = $2`
	)
	columns := func(f *rules.TestFinding) []any { return list(&f.Number, &f.Version, &f.MatchKeys) }
	last, err := queryValue[int](tx, `SELECT coalesce(max(number), 0) FROM test_findings`)
	if err != nil {
		return err
	}
	for after := 0; after < last; after += step {
		findings, err := queryRows(tx, columns, query, after, after+step)
		if err != nil {
			return err
		}
		for _, f := range findings {
			short := sarif.ParseKeys(f.MatchKeys).String()
			if err := tx.exec(update, f.Number, f.Version, short); err != nil {
				return err
			}
		}
	}
	return nil
}
