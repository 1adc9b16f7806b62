package store

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"prodsec/rules"
	"prodsec/rules/redact"
)

// ErasedEvidence lists the ids of all the evidence that a redaction has made useless, oldest first.
func (tx *Tx) ErasedEvidence() ([]string, error) { return tx.erasedEvidence(`TRUE`, nil) }

// ErasedIn lists the ids of an assessment's evidence that is erased now.
// Under a sign-off, [rules.Evidence.Erased] says whether it was erased when that was signed.
func (tx *Tx) ErasedIn(assessmentID string) ([]string, error) {
	if ids, isKnown := tx.known.erased.get(assessmentID); isKnown {
		return slices.Clone(ids), nil
	}
	return tx.erasedEvidence(`e.assessment_id = $1`, list(assessmentID))
}

const markPattern = `'%` + redact.Mark + `%'`

// isDamaged holds if a redaction has taken anything from the evidence e, or from its file f.
const isDamaged = `(length(f.content) = 0 OR e.url LIKE ` + markPattern + ` OR e.text LIKE ` + markPattern + `)`

// isErased reports whether a redaction has made the evidence useless. A link, or a reference to credentials, is
// useless once it has lost any part. A text that has lost a name can still be read.
func (e *evidenceRow) isErased() bool {
	if !e.isDamaged {
		return false
	}
	rest := strings.ReplaceAll(e.Text, redact.Mark, "")
	return e.Type == rules.CredentialsType || !hasWords(rest)
}

func erasedAmong(rows []evidenceRow) []string {
	var ids []string
	for i := range rows {
		if rows[i].isErased() {
			ids = append(ids, rows[i].ID)
		}
	}
	return ids
}

func (tx *Tx) erasedEvidence(where string, args []any) ([]string, error) {
	query := `
		SELECT e.id, e.type, e.text, TRUE
		FROM evidence e LEFT JOIN files f ON f.id = e.file_id
		WHERE ` + where + ` AND ` + isDamaged + `
		ORDER BY e.number`
	columns := func(e *evidenceRow) []any { return list(&e.ID, &e.Type, &e.Text, &e.isDamaged) }
	damaged, err := queryRows(tx, columns, query, args...)
	if err != nil {
		return nil, fmt.Errorf("find erased evidence: %w", err)
	}
	return erasedAmong(damaged), nil
}

func hasWords(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) })
}

// keepSignedEvidence unmarks the evidence that was erased after a sign-off that is in force, because the signer saw it.
func (tx *Tx) keepSignedEvidence(batch []rules.Facts) error {
	isErased := func(e rules.Evidence) bool { return e.Erased }
	var affected []*rules.Assessment
	for i := range batch {
		a := batch[i].Assessment
		if a != nil && a.SignOff != nil && slices.ContainsFunc(a.Evidence, isErased) {
			affected = append(affected, a)
		}
	}
	return Together(tx, affected, func(a *rules.Assessment) error {
		signed, err := tx.intactAtSignOff(a.SignOff.ID)
		if err != nil {
			return err
		}
		for i := range a.Evidence {
			e := &a.Evidence[i]
			e.Erased = e.Erased && !slices.Contains(signed, e.ID)
		}
		return nil
	})
}

// intactAtSignOff lists the ids of the evidence that the sign-off was given, and that was not erased then.
func (tx *Tx) intactAtSignOff(id string) ([]string, error) {
	facts, err := queryValue[string](tx, `SELECT facts FROM sign_offs WHERE id = $1`, id)
	if err != nil {
		return nil, fmt.Errorf("load %s: %w", id, err)
	}

	var intact []string
	for _, e := range frozenEvidence([]byte(facts)) {
		if !e.Erased {
			intact = append(intact, e.ID)
		}
	}
	return intact, nil
}
